package io.graphflux.cli.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Lets work end well at SIGTERM or Ctrl-C: the process waits for it, and its status is then 0. */
final class StopRequest implements AutoCloseable {
  /** In which the thread of work that has failed prints why. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(1);

  private final Thread hook = new Thread(this::stopProcess, "graphflux-stop");
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private boolean isMade;
  private boolean isWatched;

  StopRequest() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Until the work first asks this, it has nothing to lose, and a signal ends it at once. */
  synchronized boolean isMade() {
    isWatched = true;
    return isMade;
  }

  /** The work is done, and has printed its results. */
  void succeeded() {
    status.complete(0);
  }

  /** Only a halt replaces the status that the JVM gives a signal. */
  private void stopProcess() {
    synchronized (this) {
      isMade = true;
      if (!isWatched && !status.isDone()) {
        Runtime.getRuntime().halt(0);
      }
    }
    if (status.join() != 0) {
      LockSupport.parkNanos(LAST_WORDS.toNanos());
    }
    Runtime.getRuntime().halt(status.join());
  }

  @Override
  public void close() {
    status.complete(Main.FAILURE);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      LoggerFactory.getLogger(StopRequest.class).debug("The hook runs, and ends the process", e);
    }
  }
}
