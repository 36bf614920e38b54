package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.EventLoops;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.PooledRequester;
import io.graphflux.stream.internal.source.QueryPlan;
import io.graphflux.stream.internal.source.Requester;
import java.time.Duration;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * Samples one batch for each {@link Query}, to answer requests with a trained model. It works in
 * this process or at workers, on a fixed or a live graph. Queries to workers have a loader's
 * failover, token and TLS. Any number of threads may share it.
 *
 * <p>Whoever makes it closes it, which leaves its graph open. Whoever receives a batch closes that,
 * and those that are open count against the flow's memory budget. A query that finds no room waits
 * for up to {@link Flow#stallTimeout()}.
 */
public final class OnDemand implements AutoCloseable {
  private final BatchSource.Queries source;
  private final BlockPool pool;
  private final Duration stallTimeout;

  private OnDemand(BatchSource.Queries source, Flow flow) {
    this.source = source;
    pool = new BlockPool(flow.memory(), () -> {});
    stallTimeout = flow.stallTimeout();
  }

  public static OnDemand of(SampleSource source, Plan plan) {
    return of(source, plan, Flow.defaults());
  }

  /**
   * Checks a node or link plan, which for workers blocks until they have answered. Its own seeds,
   * batch size and shuffle do not matter.
   *
   * @throws IllegalArgumentException if the plan does not fit the graph
   */
  public static OnDemand of(SampleSource source, Plan plan, Flow flow) {
    Startup.checkJvm();
    BatchOrigin.refuseGpu(flow, "A GPU does not sample seeds on demand.");
    return new OnDemand(source.openQueries(QueryPlan.withoutSeeds(plan), flow), flow);
  }

  /**
   * Samples on each subscription. The batch is signalled on a thread that other queries need, so do
   * not block on it. It fails with {@link IllegalArgumentException} if the query does not fit the
   * plan or the graph. The batch of a cancelled query is freed.
   */
  public Mono<Batch> sample(Query query) {
    return Mono.<Batch>create(
            sink -> {
              PooledRequester request = new PooledRequester(pool, HeldRows.NONE, null);
              Disposable.Swap work = Disposables.swap();
              sink.onCancel(
                  () -> {
                    work.dispose();
                    request.close();
                  });
              work.update(
                  request
                      .untilItFits(() -> ask(query, request), stallTimeout)
                      .map(this::toBatch)
                      .doOnError(
                          failure -> {
                            request.close();
                            sink.error(failure);
                          })
                      .onErrorComplete()
                      .subscribe(
                          batch -> {
                            if (request.handOver()) {
                              sink.success(batch);
                            }
                          }));
            })
        .doOnDiscard(Batch.class, Batch::close);
  }

  /**
   * As {@link #sample}, and waits for the batch, which the caller closes. It refuses an event loop.
   */
  public Batch get(Query query) {
    EventLoops.refuse("OnDemand.get");
    return requireNonNull(sample(query).block());
  }

  /** The memory of its blocks now: in the making, handed out and idle. */
  public long heldBytes() {
    return pool.held();
  }

  /** Fails any further query. Batches that were handed out stay valid. */
  @Override
  public void close() {
    pool.close();
    source.batches().close();
  }

  private Mono<Answer> ask(Query query, Requester requester) {
    if (pool.isClosed()) {
      throw new IllegalStateException("The OnDemand is closed.");
    }
    return source.batches().sample(query.data(), requester);
  }

  private Batch toBatch(Answer answer) {
    Identity identity =
        new Identity(source.planId(), answer.graphVersion(), DrawKeys.SAMPLER_VERSION);
    long number = answer.block().number();
    return new Batch(answer.block(), number, new Position(0, number, identity));
  }
}
