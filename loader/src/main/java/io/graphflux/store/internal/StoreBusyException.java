package io.graphflux.store.internal;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;

/** Another writer holds a store's lock. */
public final class StoreBusyException extends GraphFluxException {
  private static final long serialVersionUID = 1L;

  StoreBusyException(Path store) {
    super("Another write to the store " + store + " is under way. Try again when it has ended.");
  }
}
