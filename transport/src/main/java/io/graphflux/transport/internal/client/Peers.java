package io.graphflux.transport.internal.client;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.shard.internal.OtherShards;
import io.graphflux.transport.internal.wire.PlanReceipt;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Protocol.ShardList;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientResponse;

/**
 * Fetches data from shards that this process does not hold, through a pool of their workers with
 * failover.
 */
public final class Peers implements OtherShards, AutoCloseable {
  /**
   * Well under a loader's timeout, so that the loader hears which shard is missing. Its own
   * patience then decides how long the stream waits.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  /** For a shard that was missing the last time too, so that requests do not pile up behind it. */
  private static final Duration SHORT_PATIENCE = Duration.ofMillis(200);

  private final Connections connections;
  private final int shardCount;
  private final String version;
  private final Map<WorkerClient, Set<Integer>> holdings =
      Collections.synchronizedMap(new WeakHashMap<>());
  private final Set<Integer> missing = ConcurrentHashMap.newKeySet();
  private final WorkerPool pool;

  /** {@code logs} is false where another pool already tells of the same workers' faults. */
  public Peers(
      Connections connections,
      Flux<List<Endpoint>> workers,
      int shardCount,
      String version,
      boolean logs) {
    this.connections = connections;
    this.shardCount = shardCount;
    this.version = version;
    pool =
        new WorkerPool(
            new Roster(connections, this::join, logs), connections.settings(), workers, false);
  }

  int shardCount() {
    return shardCount;
  }

  /** Whether each shard is held by some worker that has answered. */
  boolean haveEveryShard() {
    synchronized (holdings) {
      return holdings.values().stream().flatMap(Set::stream).distinct().count() == shardCount;
    }
  }

  @Override
  public long cacheBytes() {
    return connections.settings().rowCache();
  }

  private Mono<Integer> join(WorkerClient worker) {
    return worker
        .get(uri(""))
        .map(
            json -> {
              ShardList list = json.as(ShardList.class);
              if (list.count() != shardCount) {
                throw Refusal.conflict(
                    "Its store has "
                        + list.count()
                        + " shards, not "
                        + shardCount
                        + ". Serve the same store on every worker.");
              }
              holdings.put(worker, Set.copyOf(list.held()));
              return PlanReceipt.threads(json);
            });
  }

  private String uri(String path) {
    return WorkerClient.versioned(Protocol.SHARDS + path, version, DrawKeys.SAMPLER_VERSION);
  }

  @Override
  public CompletableFuture<Block> ask(int shard, byte[] request, Reservation reservation) {
    WorkerRequest<Block> ofShard =
        new WorkerRequest<>(
            "shard " + shard,
            false,
            worker -> holdings.getOrDefault(worker, Set.of()).contains(shard),
            missing.contains(shard) ? SHORT_PATIENCE : PATIENCE,
            (worker, claim) ->
                worker
                    .posting(uri("/" + shard) + "&of=" + shardCount, Protocol.BYTES, request)
                    .response((response, body) -> receive(response, body, reservation))
                    .single());
    return pool.fetch(ofShard)
        .doOnNext(answer -> missing.remove(shard))
        .onErrorMap(failure -> explain(shard, failure))
        .toFuture();
  }

  /** Each attempt has a block of its own, which the reservation's owner closes. */
  private static Mono<Block> receive(
      HttpClientResponse response, Flux<ByteBuf> body, Reservation reservation) {
    if (!response.status().equals(HttpResponseStatus.OK)) {
      return Answers.readJson(response, body).then(Mono.empty());
    }
    Block block = reservation.reserve(Answers.blockLength(response));
    if (block == null) {
      return Mono.error(new SampleReceiver.NoBlock(true));
    }
    ByteBuffer target = block.region().buffer();
    return body.doOnNext(
            piece -> {
              if (block.lifetime().tryPin()) {
                try {
                  piece.readBytes(target.limit(target.position() + piece.readableBytes()));
                } finally {
                  block.lifetime().unpin();
                }
              }
            })
        .then(
            Mono.fromCallable(
                () -> {
                  if (target.position() < target.capacity()) {
                    throw new IllegalArgumentException("its answer is cut short");
                  }
                  return block;
                }));
  }

  /**
   * What every worker would say passes on as it is, and a peer's own fault with its address.
   * Anything else may mend, so the loader is told to ask again.
   */
  private Throwable explain(int shard, Throwable failure) {
    if (failure.getCause() instanceof Refusal refusal && refusal.recurs()) {
      return Refusal.has(HttpResponseStatus.BAD_REQUEST, refusal)
          ? Refusal.asLocal(failure)
          : refusal;
    }
    if (Refusal.has(HttpResponseStatus.INTERNAL_SERVER_ERROR, failure.getCause())) {
      return new GraphFluxException(
          "Shard " + shard + " failed. " + Messages.marked(failure), failure);
    }
    missing.add(shard);
    return Refusal.busy(
        "Shard "
            + shard
            + " has no live worker, or none that answers in time. Check its --peers. "
            + Messages.marked(failure),
        SHORT_PATIENCE);
  }

  @Override
  public void close() {
    pool.close();
    connections.close();
  }
}
