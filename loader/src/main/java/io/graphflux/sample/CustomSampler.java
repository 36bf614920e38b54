package io.graphflux.sample;

/**
 * Gives whole samples by number, in the trainer's process; a {@link Sampler} also runs on workers.
 * It is called on several threads, and may be asked for a batch again.
 */
@FunctionalInterface
public interface CustomSampler {
  /** Batches are repeatable only if this depends on nothing but its arguments. */
  Sample sample(long epoch, long number);
}
