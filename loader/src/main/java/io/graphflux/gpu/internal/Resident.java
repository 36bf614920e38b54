package io.graphflux.gpu.internal;

import io.graphflux.memory.internal.Lifetime;
import java.util.concurrent.CompletableFuture;

/**
 * Memory that a GPU keeps for the loaders of a process. Whoever launches work on it pins it, and it
 * is freed behind that work.
 */
abstract class Resident {
  private final CompletableFuture<Boolean> unpinned = new CompletableFuture<>();
  private final Lifetime lifetime =
      new Lifetime(
          "table",
          () -> {
            free();
            unpinned.complete(true);
          });

  /** What it takes of the device's own memory. */
  abstract long bytes();

  /** It must not wait for the device. */
  abstract void free();

  final Lifetime lifetime() {
    return lifetime;
  }

  /** Once it is closed, waits for whoever is launching work on it. */
  final void awaitUnpinned() {
    unpinned.join();
  }
}
