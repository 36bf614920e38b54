package io.graphflux.stream.internal.source;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.MemoryWait;
import io.graphflux.sample.internal.block.HeldRows;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Requests one sample outside any prefetch window, as for a query. Closing it frees the sample,
 * whether or not it is finished.
 */
public final class PooledRequester implements Requester, AutoCloseable {
  private static final Duration LOOK_FOR_ROOM = Duration.ofMillis(2);

  private final BlockPool pool;
  private final HeldRows held;
  private final @Nullable Requester parent;
  private @Nullable Block block;
  private volatile long needed;
  private boolean closed;

  /** With a {@code parent}, the sample is a step on the way to that requester's. */
  public PooledRequester(BlockPool pool, HeldRows held, @Nullable Requester parent) {
    this.pool = pool;
    this.held = held;
    this.parent = parent;
  }

  /** Asks again whenever the sample was dropped and the pool has room for it. */
  public Mono<Answer> untilItFits(Supplier<Mono<Answer>> ask, Duration timeout) {
    MemoryWait wait = new MemoryWait(pool, timeout);
    Mono<Void> room =
        Mono.delay(LOOK_FOR_ROOM)
            .repeat(
                () -> {
                  wait.check(needed);
                  return needed > pool.available() && !pool.isClosed();
                })
            .then();
    return Mono.defer(ask).repeatWhenEmpty(drops -> drops.concatMap(room::thenReturn));
  }

  /** Gives the block to the caller, unless this was closed first. */
  public synchronized boolean handOver() {
    boolean wasOpen = !closed;
    closed = true;
    block = null;
    return wasOpen;
  }

  @Override
  public synchronized @Nullable Block reserve(long size) {
    free();
    needed = size;
    block = closed ? null : pool.tryReserve(size);
    return block;
  }

  @Override
  public HeldRows held() {
    return held;
  }

  @Override
  public boolean isAwaited() {
    return parent == null || parent.isAwaited();
  }

  @Override
  public void spent(Stage stage, long nanos) {
    if (parent != null) {
      parent.spent(stage, nanos);
    }
  }

  @Override
  public void retried(String cause) {
    if (parent != null) {
      parent.retried(cause);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    free();
  }

  private void free() {
    if (block != null) {
      block.close();
    }
  }
}
