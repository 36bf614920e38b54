package io.graphflux.sample;

/**
 * A function that gives each batch's {@link Sample}, for {@code SampleSource.of(graph, batchCount,
 * function)}. It runs in the trainer's process; to run on workers, write a {@link Sampler}.
 *
 * <p>It is called on several threads, and again for a batch that did not fit the memory budget. It
 * has no name, so a position cannot tell it from another function with the same fields and number
 * of batches.
 */
@FunctionalInterface
public interface CustomSampler {
  /** Batches are repeatable only if this depends on nothing but its arguments. */
  Sample sample(long epoch, long number);
}
