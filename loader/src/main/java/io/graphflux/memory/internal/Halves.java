package io.graphflux.memory.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Runs the two halves of a long pass over memory on two threads. A short one stays on the caller's.
 */
public final class Halves {
  private static final long LEAST_WORK = 1 << 20;

  /** The work on the items from {@code from} up to {@code to}, which are half 0 or half 1. */
  public interface Pass {
    long run(int half, long from, long to);
  }

  private Halves() {}

  /**
   * The sum of both halves' results. It returns or throws only when both have ended, so that no
   * thread outlives the caller's pin, and of two failures it throws the first half's.
   *
   * @param work the number of words that the whole pass touches
   */
  public static long sum(long count, long work, Pass pass) {
    long middle = count / 2;
    if (work < LEAST_WORK) {
      return pass.run(0, 0, middle) + pass.run(1, middle, count);
    }
    CompletableFuture<Long> second =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return pass.run(1, middle, count);
              } finally {
                MappedReads.check();
              }
            },
            task -> Threads.named("half").newThread(task).start());
    long first;
    try {
      first = pass.run(0, 0, middle);
    } finally {
      second.exceptionally(failure -> 0L).join();
    }
    try {
      return first + second.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) requireNonNull(e.getCause());
    }
  }
}
