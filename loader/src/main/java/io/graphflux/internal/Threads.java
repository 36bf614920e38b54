package io.graphflux.internal;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Named daemon threads, so that a forgotten {@code close()} never keeps a JVM alive. */
public final class Threads {
  private Threads() {}

  /** Makes threads called {@code graphflux-NAME-1}, {@code graphflux-NAME-2} and so on. */
  public static ThreadFactory named(String name) {
    AtomicInteger made = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, "graphflux-" + name + "-" + made.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }
}
