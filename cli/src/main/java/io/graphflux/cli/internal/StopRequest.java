package io.graphflux.cli.internal;

import io.graphflux.internal.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/**
 * A request to stop, by SIGTERM or Ctrl-C. The process waits for the command to finish its work,
 * and then exits with status 0. The JVM's own status would be 143, which supervisors count as a
 * failure.
 */
final class StopRequest implements AutoCloseable {
  /** The time that a failed command gets to print its error. */
  private static final Duration TIME_TO_PRINT = Duration.ofSeconds(1);

  private final Thread hook = new Thread(this::stopProcess, "graphflux-stop");
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private boolean isMade;
  private boolean isWatched;

  StopRequest() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Until the command first calls this, a signal ends the process at once. */
  synchronized boolean isMade() {
    isWatched = true;
    return isMade;
  }

  synchronized void await() throws InterruptedException {
    while (!isMade) {
      wait();
    }
  }

  void makeAtEndOfInput() {
    Threads.named("stdin").newThread(this::readToEnd).start();
  }

  private void readToEnd() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      LoggerFactory.getLogger(StopRequest.class).debug("Standard input has ended", e);
    }
    make();
  }

  private synchronized void make() {
    isMade = true;
    notifyAll();
  }

  /** The work is done, and has printed its results. */
  void succeeded() {
    status.complete(0);
  }

  /** Only a halt replaces the status that the JVM gives a signal. */
  private void stopProcess() {
    synchronized (this) {
      make();
      if (!isWatched && !status.isDone()) {
        Runtime.getRuntime().halt(0);
      }
    }
    if (status.join() != 0) {
      LockSupport.parkNanos(TIME_TO_PRINT.toNanos());
    }
    Runtime.getRuntime().halt(status.join());
  }

  @Override
  public void close() {
    status.complete(Main.FAILURE);
    Threads.removeShutdownHook(hook);
  }
}
