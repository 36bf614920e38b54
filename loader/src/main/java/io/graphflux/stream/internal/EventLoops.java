package io.graphflux.stream.internal;

import reactor.core.scheduler.Schedulers;

/** Keeps calls that wait off the threads that would have to end their wait. */
public final class EventLoops {
  private EventLoops() {}

  public static void refuse(String call) {
    if (Schedulers.isInNonBlockingThread()) {
      throw new IllegalStateException(
          call
              + " blocks, which the thread "
              + Thread.currentThread().getName()
              + " must not. Run it on Schedulers.boundedElastic().");
    }
  }
}
