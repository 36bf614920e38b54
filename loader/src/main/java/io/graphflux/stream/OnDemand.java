package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.Plan;
import io.graphflux.stream.internal.EventLoops;
import io.graphflux.stream.internal.source.QueryData;
import io.graphflux.stream.internal.source.QueryPlan;
import io.graphflux.stream.internal.source.QuerySource;
import io.graphflux.stream.internal.source.Requester;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * Makes one batch for each {@link Query}, as for scoring requests while they come. Any number of
 * threads may share it.
 *
 * <p>Whoever makes it closes it, which leaves its graph open. Whoever receives a batch closes that,
 * and those that are open count against the flow's memory budget.
 */
public final class OnDemand implements AutoCloseable {
  private static final Duration LOOK_FOR_ROOM = Duration.ofMillis(2);

  private final QuerySource source;
  private final BlockPool pool;
  private final Duration stallTimeout;
  private volatile boolean closed;

  private OnDemand(QuerySource source, Flow flow) {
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
              Request request = new Request(query.data());
              Disposable.Swap work = Disposables.swap();
              sink.onCancel(
                  () -> {
                    work.dispose();
                    request.abandon();
                  });
              work.update(
                  request
                      .make()
                      .doOnError(
                          failure -> {
                            request.abandon();
                            sink.error(failure);
                          })
                      .onErrorComplete()
                      .subscribe(batch -> request.deliver(batch, sink)));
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
    closed = true;
    source.close();
    pool.close();
  }

  /** One query's block, until its batch is handed over. */
  private final class Request implements Requester {
    private final QueryData query;
    private final long start = System.nanoTime();
    private @Nullable Block block;
    private volatile long needed;
    private boolean ended;

    Request(QueryData query) {
      this.query = query;
    }

    Mono<Batch> make() {
      return Mono.defer(
              () -> {
                checkOpen();
                return source.sample(query, this);
              })
          .map(QuerySource.Answer::toBatch)
          .switchIfEmpty(
              Mono.defer(
                  () ->
                      Mono.delay(LOOK_FOR_ROOM)
                          .repeat(() -> !hasRoom())
                          .then(Mono.defer(this::make))));
    }

    private void checkOpen() {
      if (closed) {
        throw new IllegalStateException("The OnDemand is closed.");
      }
    }

    private boolean hasRoom() {
      checkOpen();
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(stallTimeout) > 0) {
        throw new GraphFluxException(
            "The batch needs "
                + Messages.bytes(needed)
                + ", but "
                + pool.blocksInUse()
                + " unclosed batches fill the memory budget of "
                + Messages.bytes(pool.budget())
                + ". Close each batch, copy() those you keep, or raise the budget.");
      }
      return needed <= pool.available();
    }

    @Override
    public synchronized @Nullable Block reserve(long size) {
      free();
      needed = size;
      block = ended ? null : pool.tryReserve(size);
      return block;
    }

    @Override
    public boolean isAwaited() {
      return true;
    }

    void deliver(Batch batch, MonoSink<Batch> sink) {
      synchronized (this) {
        if (ended) {
          return;
        }
        ended = true;
        block = null;
      }
      sink.success(batch);
    }

    synchronized void abandon() {
      ended = true;
      free();
    }

    private void free() {
      if (block != null) {
        block.close();
        block = null;
      }
    }
  }
}
