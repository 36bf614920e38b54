package io.graphflux.transport.internal;

import io.graphflux.batch.Batch;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SampleSchema;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills one block with a response's body, an Arrow stream of one sample, and checks what came. */
final class SampleReceiver {
  private final Block block;
  private final ByteBuffer target;

  SampleReceiver(Block block) {
    this.block = block;
    target = block.region().buffer();
  }

  /** Copies the next piece, unless the block's owner has closed it. */
  void accept(ByteBuf piece) {
    if (block.lifetime().tryPin()) {
      try {
        piece.readBytes(target.limit(target.position() + piece.readableBytes()));
      } finally {
        block.lifetime().unpin();
      }
    }
  }

  /**
   * The sample, or null if its block was closed.
   *
   * @throws IllegalArgumentException if the body is not that whole batch
   */
  @Nullable SampleBlock finish(SampleSchema schema, long epoch, long number) {
    if (!block.lifetime().tryPin()) {
      return null;
    }
    try {
      Region stream = block.region();
      byte[] start = schema.message();
      byte[] end = IpcFraming.endOfStream();
      long size = stream.size() - start.length - end.length;
      if (target.position() != stream.size()
          || size < 0
          || !holds(stream, 0, start)
          || !holds(stream, start.length + size, end)) {
        throw new IllegalArgumentException("it is not a whole Arrow stream with the plan's schema");
      }
      SampleBlock sample =
          SampleBlock.read(schema, stream.slice(start.length, size), block.lifetime());
      Batch batch = new Batch(sample);
      if (batch.epoch() != epoch || batch.number() != number) {
        throw new IllegalArgumentException("it is another batch than was asked for");
      }
      return sample;
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a field is shorter than it must be", e);
    } finally {
      block.lifetime().unpin();
    }
  }

  private static boolean holds(Region stream, long offset, byte[] expected) {
    return Arrays.equals(stream.slice(offset, expected.length).toByteArray(), expected);
  }
}
