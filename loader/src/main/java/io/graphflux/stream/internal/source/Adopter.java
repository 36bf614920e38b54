package io.graphflux.stream.internal.source;

import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Memory;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes shared memory that a worker has filled into a loader's budget, so that the sample needs no
 * copy.
 */
public interface Adopter {
  /** Takes idle memory out of the budget and gives it to the caller, if any is as wanted. */
  Optional<Memory> spare(Predicate<Memory> wanted);

  /**
   * The order's block, as the first bytes of this memory, which the budget then owns. If it gives
   * null, the sample is dropped for now and the memory stays the caller's.
   */
  @Nullable Block adopt(Memory memory, long size);
}
