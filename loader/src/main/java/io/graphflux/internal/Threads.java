package io.graphflux.internal;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/** Named daemon threads, so that a forgotten {@code close()} never keeps a JVM alive. */
public final class Threads {
  private Threads() {}

  /** Lets the tasks that have begun end, and waits a while for them. */
  public static void shutDown(ExecutorService executor, Duration patience) {
    executor.shutdown();
    try {
      executor.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Makes threads called {@code graphflux-NAME-1}, {@code graphflux-NAME-2} and so on. */
  public static ThreadFactory named(String name) {
    AtomicInteger made = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "graphflux-" + name + "-" + made.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** One thread, which drops the tasks that come after its shutdown, such as late demand. */
  public static ExecutorService lenient(ThreadFactory factory) {
    return new ThreadPoolExecutor(
        1,
        1,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        factory,
        new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Takes back a shutdown hook, unless it is running already. */
  public static void removeShutdownHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      LoggerFactory.getLogger(Threads.class).debug("The JVM is shutting down", e);
    }
  }
}
