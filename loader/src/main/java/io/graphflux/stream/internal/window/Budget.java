package io.graphflux.stream.internal.window;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.Memory;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.BatchSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One loader's memory budget, shared by all its streams. Its monitor guards their windows, and is
 * notified whenever a waiting trainer may be able to continue.
 *
 * <p>Nothing waits for memory while it holds any. A batch that does not fit is dropped and made
 * again later, and the one that is next in order may evict those behind it.
 */
public final class Budget implements AutoCloseable {
  public static final int LARGEST_WINDOW = 1024;

  private final BlockPool pool;
  private final Duration stallTimeout;
  private final List<Window> windows = new ArrayList<>();
  private final Timings times;
  private final WindowControl control;
  private long largest;
  private long largestOnDevice;
  private HeldRows held = HeldRows.NONE;
  private int trimmedFor;
  private boolean endedEarly;
  private boolean closed;

  /** With no {@code window}, it tunes its own. */
  public Budget(long bytes, OptionalInt window, Duration stallTimeout, Meters meters) {
    control = new WindowControl(window);
    pool = new BlockPool(bytes, this::signal);
    this.stallTimeout = stallTimeout;
    times = new Timings(meters);
    meters.gauge("memory.bytes", pool::held);
    meters.gauge("window", this::window);
    meters.gauge("queue.depth", () -> count(Slot.State.READY));
    meters.gauge("in.flight", () -> count(Slot.State.MAKING));
  }

  private synchronized long count(Slot.State state) {
    return windows.stream().mapToLong(window -> window.count(state)).sum();
  }

  public BlockPool pool() {
    return pool;
  }

  public Timings times() {
    return times;
  }

  /** How many batches each stream makes ahead now. */
  public synchronized int window() {
    return control.size();
  }

  WindowControl control() {
    return control;
  }

  /**
   * Frees the idle blocks that a window which has narrowed, and the trainer's own batch, could not
   * use.
   */
  void trim() {
    if (control.size() < trimmedFor) {
      pool.shrinkTo(control.size() + 1);
    }
    trimmedFor = control.size();
  }

  /** Batches that leave out other rows have another size, so the sizes seen so far say nothing. */
  void delivered(SampleBlock sample, long size) {
    HeldRows leftOut = sample.schema().held();
    largestOnDevice =
        sample.drawn().map(fields -> Math.max(largestOnDevice, fields.bytes())).orElse(0L);
    largest = leftOut.equals(held) ? largest : size;
    held = leftOut;
  }

  /**
   * The largest window that fits beside the trainer's batch, at the largest size seen, here and on
   * a GPU.
   */
  int affordableWindow() {
    return (int)
        Math.max(
            1,
            Math.min(LARGEST_WINDOW, pool.budget() / Math.max(1, largest + largestOnDevice) - 1));
  }

  /**
   * The most that a window may tune itself to. What a GPU drew waits in its memory, and a window
   * that swung widely would keep freeing and allocating that.
   */
  int widestWindow(int parallelism) {
    return Math.min(affordableWindow(), largestOnDevice > 0 ? 2 * parallelism : LARGEST_WINDOW);
  }

  /** Starts a stream. */
  public synchronized Window open(
      BatchSource<BatchSource.InEpoch> source,
      RankSchedule schedule,
      boolean ordered,
      Supplier<HeldRows> held) {
    checkOpen();
    source.checkGraph();
    Window window = new Window(this, source, schedule, ordered, held);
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
    times.meters().close();
  }

  synchronized void signal() {
    notifyAll();
  }

  void streamEndedEarly() {
    endedEarly = true;
  }

  /** Whether a stream gave batches and was then cancelled, since this was last asked. */
  public synchronized boolean takeEndedEarly() {
    boolean was = endedEarly;
    endedEarly = false;
    return was;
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

  /** Whether memory of the largest size seen would fit. */
  boolean hasRoomToAdopt() {
    return largest <= pool.available();
  }

  /** A block for a batch that is not next in order. It must not overtake one that is. */
  @Nullable Block reserveSpare(long size, @Nullable Memory filled) {
    Block block = isStarving() ? null : tryReserve(size, filled);
    largest = Math.max(largest, size);
    return block;
  }

  /** A block for the batch that is next in a window, evicting the latest undelivered batches. */
  @Nullable Block reserveNext(Window window, long size, @Nullable Memory filled) {
    Block block = tryReserve(size, filled);
    while (block == null
        && (window.evictLatest() || windows.stream().anyMatch(Window::evictLatest))) {
      block = tryReserve(size, filled);
    }
    return block;
  }

  private @Nullable Block tryReserve(long size, @Nullable Memory filled) {
    Block block = filled == null ? pool.tryReserve(size) : pool.tryAdopt(filled, size);
    largest = Math.max(largest, filled == null ? size : filled.region().size());
    return block;
  }

  /** Whether a block may yet come back without the trainer's doing. */
  boolean isBusy() {
    return windows.stream().anyMatch(window -> window.count(Slot.State.MAKING) > 0);
  }

  boolean isStarving() {
    return windows.stream().anyMatch(Window::isStarving);
  }
}
