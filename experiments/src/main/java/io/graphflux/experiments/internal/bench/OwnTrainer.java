package io.graphflux.experiments.internal.bench;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.experiments.internal.spec.Pace;
import java.util.Objects;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** One run's instance of a user's trainer class. It is never closed in the middle of a step. */
final class OwnTrainer implements AutoCloseable {
  private final String name;
  private final Consumer<Batch> trainer;
  private boolean closed;

  @SuppressWarnings("unchecked") // A consumer of anything else fails at its first batch.
  OwnTrainer(Pace.Own own) {
    name = own.type().getName();
    try {
      trainer = (Consumer<Batch>) own.type().getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new GraphFluxException(
          "Cannot make a " + name + ": " + Objects.requireNonNullElse(e.getCause(), e), e);
    }
  }

  synchronized void step(Batch batch) {
    try {
      if (!closed) {
        trainer.accept(batch);
      }
    } catch (RuntimeException | LinkageError | AssertionError e) {
      throw new GraphFluxException(name + " threw " + e, e);
    }
  }

  /** A failure here changes no figure, and must not keep the rest of the run open. */
  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (trainer instanceof AutoCloseable resource) {
        resource.close();
      }
    } catch (Exception e) {
      LoggerFactory.getLogger(OwnTrainer.class).warn("Cannot close {}: {}", name, e.toString());
    }
  }
}
