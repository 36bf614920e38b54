package io.graphflux.transport.internal.client;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleCheck;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.transport.internal.wire.Bodies;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Fills one block with a response's body, an Arrow stream of one sample, and checks what came. */
final class SampleReceiver {
  private final Block block;
  private final ByteBuffer target;
  private final long start = System.nanoTime();
  private long lastPiece = start;
  private boolean stopped;
  private boolean whole;

  SampleReceiver(Block block) {
    this.block = block;
    target = block.region().buffer();
  }

  /** Copies the next piece. */
  synchronized void accept(ByteBuf piece) {
    pin();
    try {
      piece.readBytes(target.limit(target.position() + piece.readableBytes()));
      lastPiece = System.nanoTime();
    } finally {
      block.lifetime().unpin();
    }
  }

  /** From now on it writes nothing, and what it received counts for nothing. */
  synchronized void stop() {
    stopped = true;
  }

  /** Stops, and gives true, unless it is likely to be done within so many nanoseconds. */
  synchronized boolean giveWay(long nanos) {
    long now = System.nanoTime();
    double left =
        (double) (now - start)
            * (target.capacity() - target.position())
            / Math.max(1, target.position());
    stopped |= !whole && (left > nanos || now - lastPiece > nanos);
    return stopped;
  }

  /**
   * The sample that came as the body.
   *
   * @throws IllegalArgumentException if the body is not that whole batch of that graph
   */
  synchronized SampleBlock finish(SampleSchema schema, GraphInfo graph, long epoch, long number) {
    return check(() -> messageInStream(schema), schema, sample -> graph, epoch, number);
  }

  /** As above, for a sample of epoch 0 whose schema and node counts were not known before. */
  synchronized SampleBlock finish(Function<byte[], SampleSchema> schemas, long number) {
    SampleSchema schema;
    pin();
    try {
      Region stream = block.region();
      long length =
          stream.size() < IpcFraming.PREFIX
              ? -1
              : stream.buffer().order(ByteOrder.LITTLE_ENDIAN).getInt(Integer.BYTES);
      if (length < 0 || length > Math.min(stream.size() - IpcFraming.PREFIX, Bodies.LARGEST)) {
        throw new IllegalArgumentException("it does not start with an Arrow schema");
      }
      schema = schemas.apply(stream.slice(0, IpcFraming.PREFIX + length).toByteArray());
    } finally {
      block.lifetime().unpin();
    }
    return check(() -> messageInStream(schema), schema, SampleReceiver::anyGraph, 0, number);
  }

  /** A growing graph's nodes, and those that a query brings, may have any id. */
  private static GraphInfo anyGraph(SampleBlock sample) {
    TypeInfo any = new TypeInfo(NodeSet.MOST_NODES, Map.of(), Map.of());
    Map<String, TypeInfo> types = new HashMap<>();
    sample.owners(Scope.NODE_TYPE).forEach(type -> types.put(type, any));
    return new GraphInfo("", types, Map.of(), any, Map.of(), Map.of());
  }

  /** As {@link #finish}, for a block that the worker has filled with the record batch itself. */
  synchronized SampleBlock finishShared(
      SampleSchema schema, GraphInfo graph, long epoch, long number) {
    return check(block::region, schema, sample -> graph, epoch, number);
  }

  private Region messageInStream(SampleSchema schema) {
    Region stream = block.region();
    byte[] first = schema.message();
    byte[] end = IpcFraming.endOfStream();
    long size = stream.size() - first.length - end.length;
    if (target.position() != stream.size()
        || size < 0
        || !holds(stream, 0, first)
        || !holds(stream, first.length + size, end)) {
      throw new IllegalArgumentException("it is not a whole Arrow stream with the plan's schema");
    }
    return stream.slice(first.length, size);
  }

  private SampleBlock check(
      Supplier<Region> message,
      SampleSchema schema,
      Function<SampleBlock, GraphInfo> graph,
      long epoch,
      long number) {
    pin();
    try {
      SampleBlock sample = SampleBlock.read(schema, message.get(), block.lifetime());
      if (sample.epoch() != epoch || sample.number() != number) {
        throw new IllegalArgumentException("it is another batch than was asked for");
      }
      SampleCheck.of(sample, graph.apply(sample));
      whole = true;
      return sample;
    } catch (IndexOutOfBoundsException | ArithmeticException e) {
      throw new IllegalArgumentException("a field is shorter than it must be", e);
    } finally {
      block.lifetime().unpin();
    }
  }

  private void pin() {
    if (stopped || !block.lifetime().tryPin()) {
      throw new NoBlock(stopped);
    }
  }

  private static boolean holds(Region stream, long offset, byte[] expected) {
    return Arrays.equals(stream.slice(offset, expected.length).toByteArray(), expected);
  }

  /** An attempt got no block: there is no room, or another attempt has it. */
  static final class NoBlock extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final boolean isTaken;

    NoBlock(boolean isTaken) {
      super(null, null, false, false);
      this.isTaken = isTaken;
    }
  }
}
