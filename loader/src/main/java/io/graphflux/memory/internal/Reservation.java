package io.graphflux.memory.internal;

import org.jspecify.annotations.Nullable;

/**
 * Gives a sampler the memory block for its sample, once it knows the size.
 *
 * <p>The block belongs to whoever asked for the sample, who may close it at any moment; the maker
 * pins it while writing. So no ownership travels through a Reactor operator, and no cancellation
 * can leak it.
 */
public interface Reservation {
  /** A block of exactly this size, or null if the sample should be dropped for now. Never waits. */
  @Nullable Block reserve(long size);
}
