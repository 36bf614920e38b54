package io.graphflux.stream.internal;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One loader's memory, shared by all its streams. Its monitor guards their windows, and is notified
 * of whatever a waiting trainer could act on.
 *
 * <p>Nothing waits for memory while it holds any. A batch that does not fit is dropped and made
 * again later, and the one that is next in order may evict those behind it.
 */
public final class Budget implements AutoCloseable {
  private final BlockPool pool;
  private final Duration stallTimeout;
  private final List<Window> windows = new ArrayList<>();
  private long largest;
  private boolean closed;

  public Budget(long bytes, Duration stallTimeout) {
    pool = new BlockPool(bytes, this::signal);
    this.stallTimeout = stallTimeout;
  }

  public BlockPool pool() {
    return pool;
  }

  /** Starts a stream over the epochs from {@code first} up to {@code end}. */
  public synchronized Window open(OpenSource source, long first, long end, int size) {
    checkOpen();
    source.checkGraph();
    Window window = new Window(this, source, first, end, size);
    windows.add(window);
    return window;
  }

  @Override
  public void close() {
    List<Window> running;
    synchronized (this) {
      closed = true;
      running = List.copyOf(windows);
    }
    pool.close();
    running.forEach(Window::close);
  }

  synchronized void signal() {
    notifyAll();
  }

  void forget(Window window) {
    windows.remove(window);
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The loader is closed.");
    }
  }

  Duration stallTimeout() {
    return stallTimeout;
  }

  /**
   * Whether one more request, and those that have no block yet, would fit at the largest size seen.
   */
  boolean hasRoomToStart() {
    long pending = windows.stream().mapToLong(Window::requestsWithoutBlock).sum();
    return !isStarving() && (pending + 1) * largest <= pool.available();
  }

  /** A block for a batch that is not next in order. It must not overtake one that is. */
  @Nullable Block reserveSpare(long size) {
    Block block = isStarving() ? null : pool.tryReserve(size);
    largest = Math.max(largest, size);
    return block;
  }

  /** A block for the batch that is next in a window, evicting the latest undelivered batches. */
  @Nullable Block reserveNext(Window window, long size) {
    Block block = pool.tryReserve(size);
    largest = Math.max(largest, size);
    while (block == null
        && (window.evictLatest() || windows.stream().anyMatch(Window::evictLatest))) {
      block = pool.tryReserve(size);
    }
    return block;
  }

  /** Whether a block may yet come back without the trainer's doing. */
  boolean isBusy() {
    return windows.stream().anyMatch(Window::isMaking);
  }

  private boolean isStarving() {
    return windows.stream().anyMatch(Window::isStarving);
  }
}
