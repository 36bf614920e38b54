package io.graphflux.transport.internal.client;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time and in order, each on the thread that brings it, unless another thread
 * is already at work. Tasks must not throw.
 */
final class SerialExecutor {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private boolean busy;

  void run(Runnable task) {
    synchronized (this) {
      if (busy) {
        tasks.add(task);
        return;
      }
      busy = true;
    }
    for (Runnable next = task; next != null; next = next()) {
      next.run();
    }
  }

  private synchronized @Nullable Runnable next() {
    busy = !tasks.isEmpty();
    return tasks.poll();
  }
}
