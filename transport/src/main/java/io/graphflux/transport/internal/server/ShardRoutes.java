package io.graphflux.transport.internal.server;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.MappedReads;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.window.Meters;
import io.graphflux.transport.internal.wire.Bodies;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Protocol.ShardList;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * What a worker answers for the shards that it holds. It has threads and a budget of its own and
 * calls nobody, so workers that wait for each other cannot deadlock.
 */
public final class ShardRoutes implements AutoCloseable {

  private static final int LARGEST_REQUEST = 256 << 20;
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);

  private final Meters meters;
  private final int threadCount;
  private final ThreadPoolExecutor threads;
  private final BlockPool answers;

  /** The bytes of the requests that are being read, or wait for a thread. */
  private final Semaphore requests = new Semaphore(2 * LARGEST_REQUEST);

  public ShardRoutes(Flow flow, Meters meters) {
    this.meters = meters;
    threadCount = flow.threads();
    threads =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Threads.named("shard"));
    answers = new BlockPool(flow.memory(), () -> {});
    meters.gauge("shard.memory.bytes", answers::held);
  }

  Mono<Void> route(Call call, HeldShards held) {
    String path = call.uri().path();
    if (path.equals(Protocol.SHARDS)) {
      ShardList list =
          new ShardList(held.layout().shardCount(), threadCount, List.copyOf(held.numbers()));
      return call.allow(HttpMethod.GET).sendJson(Json.write(list).toString());
    }
    long shard = Protocol.number("shard", path.substring(Protocol.SHARDS.length() + 1));
    long count =
        Protocol.number("number of shards", call.allow(HttpMethod.POST).parameter("of").orElse(""));
    if (count != held.layout().shardCount() || shard >= count || !held.holds((int) shard)) {
      throw Refusal.conflict("It does not hold shard " + shard + " of " + count + ".");
    }
    long length =
        Protocol.number(
            "Content-Length",
            call.request().requestHeaders().get(HttpHeaderNames.CONTENT_LENGTH, ""));
    if (length > LARGEST_REQUEST) {
      throw tooLarge();
    }
    if (!requests.tryAcquire((int) length)) {
      throw full();
    }
    return Bodies.read(call.request().receive(), length, (int) length, ShardRoutes::tooLarge)
        .flatMap(
            request -> Mono.<Void>create(sink -> enqueue(call, held, (int) shard, request, sink)))
        .doFinally(signal -> requests.release((int) length));
  }

  /** A request that is given up before its turn leaves the queue, and costs nothing. */
  private void enqueue(Call call, HeldShards held, int shard, byte[] request, MonoSink<Void> sink) {
    Runnable work = () -> answer(call, held, shard, request, sink);
    sink.onDispose(() -> threads.remove(work));
    threads.execute(work);
  }

  private void answer(Call call, HeldShards held, int shard, byte[] request, MonoSink<Void> sink) {
    List<Block> taken = new ArrayList<>();
    try {
      Block block =
          held.answer(
              shard,
              request,
              size -> {
                Block reserved = answers.tryReserve(size);
                Optional.ofNullable(reserved).ifPresent(taken::add);
                return reserved;
              });
      MappedReads.check();
      if (block == null) {
        throw full();
      }
      long size = block.region().size();
      meters.count("shard.requests", 1);
      meters.count("shard.bytes", request.length + size);
      BlockSender.send(
          call.response()
              .header(HttpHeaderNames.CONTENT_TYPE, Protocol.BYTES)
              .header(HttpHeaderNames.CONTENT_LENGTH, Long.toString(size)),
          block,
          sink);
    } catch (RuntimeException | VirtualMachineError e) {
      taken.forEach(Block::close);
      sink.error(
          e instanceof RuntimeException
              ? e
              : new GraphFluxException("Shard " + shard + " failed: " + e, e));
    }
  }

  private static RuntimeException tooLarge() {
    return new PlanLimitException(
        "A request to a shard takes at most "
            + Messages.bytes(LARGEST_REQUEST)
            + ". Lower "
            + Setting.BATCH_SIZE
            + " or "
            + Setting.FANOUT
            + ".");
  }

  private Refusal full() {
    meters.count("refusals", "shard");
    return Refusal.busy(
        "Its memory for other workers is full. Ask again, or raise its --memory.", Duration.ZERO);
  }

  @Override
  public void close() {
    Threads.shutDown(threads, LONGEST_CLOSE);
    answers.close();
  }
}
