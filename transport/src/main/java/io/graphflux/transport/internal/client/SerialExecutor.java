package io.graphflux.transport.internal.client;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time and in order. The submitting thread runs its task, unless another thread
 * is already running tasks and so takes it over. Tasks must not throw.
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
