package io.graphflux.stream;

import java.time.Duration;

/**
 * How a loader's batches flow. No setting changes a batch. Immutable: each method gives a new one.
 */
public final class Flow {
  private static final int MOST_THREADS = 1024;
  private static final int LARGEST_WINDOW = 1024;

  private final int threads;
  private final int window;
  private final long memory;
  private final Duration stallTimeout;

  private Flow(int threads, int window, long memory, Duration stallTimeout) {
    this.threads = threads;
    this.window = window;
    this.memory = memory;
    this.stallTimeout = stallTimeout;
  }

  public static Flow defaults() {
    return new Flow(
        Math.min(Runtime.getRuntime().availableProcessors(), MOST_THREADS),
        0,
        2L << 30,
        Duration.ofSeconds(30));
  }

  /** Threads that sample in this process; one for each core by default. */
  public Flow threads(int count) {
    return new Flow(
        inRange("number of threads (--threads)", count, MOST_THREADS),
        window,
        memory,
        stallTimeout);
  }

  /** How many batches may be made ahead of the trainer; by default two for each sampling thread. */
  public Flow window(int batches) {
    return new Flow(
        threads, inRange("window (--window)", batches, LARGEST_WINDOW), memory, stallTimeout);
  }

  /** The budget for all batches, from those in the making to those handed out; 2 GiB by default. */
  public Flow memory(long bytes) {
    if (bytes < 1) {
      throw new IllegalArgumentException(
          "The memory budget (--memory) must be positive, not " + bytes + ".");
    }
    return new Flow(threads, window, bytes, stallTimeout);
  }

  /** How long unclosed batches may keep the next one out of the budget; 30 seconds by default. */
  public Flow stallTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException(
          "The stall timeout must be positive, not " + timeout + ".");
    }
    return new Flow(threads, window, memory, timeout);
  }

  public int threads() {
    return threads;
  }

  public long memory() {
    return memory;
  }

  public Duration stallTimeout() {
    return stallTimeout;
  }

  int windowFor(int parallelism) {
    return window > 0 ? window : Math.min(2 * parallelism, LARGEST_WINDOW);
  }

  private static int inRange(String what, int value, int most) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(
          "The " + what + " must be from 1 to " + most + ", not " + value + ".");
    }
    return value;
  }
}
