package io.graphflux.sample;

/** A sampler of your own. It is called on several threads, and may be asked for a batch again. */
@FunctionalInterface
public interface CustomSampler {
  /** Batches are repeatable only if this depends on nothing but its arguments. */
  Sample sample(long epoch, long number);
}
