package io.graphflux.stream.internal.source;

import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.block.HeldRows;
import java.util.Optional;

/**
 * The loader's side of a request for a sample: it reserves the memory, and receives timings. Any
 * thread may call it.
 */
public interface Requester extends Reservation {
  /** Whether the trainer is waiting for this very batch. */
  default boolean isAwaited() {
    return false;
  }

  /** The rows that its sample may leave out. The sample's schema tells whether it did. */
  default HeldRows held() {
    return HeldRows.NONE;
  }

  /** How it takes a sample that lies in shared memory, unless it should come as a copy. */
  default Optional<Adopter> adopter() {
    return Optional.empty();
  }

  default void spent(Stage stage, long nanos) {}

  /** Tells that the batch had to be asked for again, in one word why. */
  default void retried(String cause) {}
}
