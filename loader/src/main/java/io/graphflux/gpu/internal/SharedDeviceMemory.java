package io.graphflux.gpu.internal;

import io.graphflux.memory.internal.Lifetime;
import java.util.concurrent.CompletableFuture;

/**
 * Cached features or edges on a GPU, which the loaders of a process share. Whoever launches work on
 * them pins them, and they are freed only after that work.
 */
abstract class SharedDeviceMemory {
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
