package io.graphflux.cli.internal;

import io.graphflux.internal.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;

/**
 * Lets a command that runs until it is stopped finish its work on SIGTERM, and end with status 0.
 * The JVM's own status would be 143, which supervisors count as a failure.
 */
final class Termination implements AutoCloseable {
  private final CountDownLatch asked = new CountDownLatch(1);
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final Thread hook = new Thread(this::stopAndExit, "graphflux-drain");

  /** From now on a signal, and if wanted the end of standard input, only ends {@link #await}. */
  void listen(boolean toStdin) {
    Runtime.getRuntime().addShutdownHook(hook);
    if (toStdin) {
      Threads.named("stdin").newThread(this::readToEnd).start();
    }
  }

  private void readToEnd() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      LoggerFactory.getLogger(Termination.class).debug("Standard input has ended", e);
    }
    asked.countDown();
  }

  private void stopAndExit() {
    asked.countDown();
    Runtime.getRuntime().halt(status.join());
  }

  void await() throws InterruptedException {
    asked.await();
  }

  /** Tells that all is finished and closed. */
  void succeed() {
    status.complete(0);
  }

  @Override
  public void close() {
    status.complete(Main.FAILURE);
    Threads.removeShutdownHook(hook);
  }
}
