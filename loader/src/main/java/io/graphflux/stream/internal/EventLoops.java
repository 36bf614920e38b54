package io.graphflux.stream.internal;

import reactor.core.scheduler.Schedulers;

/** Refuses a blocking call on a Reactor or Netty event loop, where it could deadlock. */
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
