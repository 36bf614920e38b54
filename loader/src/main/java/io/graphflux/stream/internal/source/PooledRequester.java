package io.graphflux.stream.internal.source;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.internal.block.HeldRows;
import org.jspecify.annotations.Nullable;

/** An order for a sample that no window keeps. Closing it frees the sample, made or not. */
public final class PooledRequester implements Requester, AutoCloseable {
  private final BlockPool pool;
  private final HeldRows held;
  private final @Nullable Requester parent;
  private @Nullable Block block;
  private boolean closed;

  /** With a {@code parent}, the sample is a step on the way to that order's. */
  public PooledRequester(BlockPool pool, HeldRows held, @Nullable Requester parent) {
    this.pool = pool;
    this.held = held;
    this.parent = parent;
  }

  @Override
  public synchronized @Nullable Block reserve(long size) {
    free();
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
