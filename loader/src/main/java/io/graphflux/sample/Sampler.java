package io.graphflux.sample;

import java.util.Set;

/**
 * Chooses the nodes and edges of each batch. The loader finds the seeds before it, and gathers the
 * columns after it. A plan names a sampler, and {@link java.util.ServiceLoader} finds it on the
 * class path of whichever process samples; {@code Flow.samplers} adds others.
 *
 * <p><b>A sample must depend on nothing but the setup and the arguments of {@link
 * Prepared#sample}</b>, since any worker may make any batch, and make it again. Take all randomness
 * from the key, through {@link DrawKey}.
 */
public interface Sampler {
  /** What a plan may ask of a sampler only if the sampler says that it can. */
  enum Support {
    /** Seeds that are links. Their ends and negatives are the seed nodes. */
    LINKS,
    /** A subgraph for each seed, as {@link Plan#disjoint} and {@link Plan#time} ask for. */
    DISJOINT,
    /** {@link Plan#weight}, by which the {@link Topology} then draws. */
    WEIGHTS,
    /** Seeds on demand, for each query of which it is prepared anew. */
    QUERIES
  }

  /** A sampler with its options, for one plan on one version of a graph. */
  @FunctionalInterface
  interface Prepared {
    /**
     * Makes one batch's sample, whose first nodes are the seeds. Several threads call it at once.
     */
    Sample sample(Topology graph, Seeds seeds, long key);
  }

  /** Lower-case letters, digits, dots, dashes and underscores. */
  String name();

  /** Raise it whenever the same plan would get other samples. It is part of the plan's id. */
  default int version() {
    return 1;
  }

  /** A plan that asks for anything else is refused. */
  default Set<Support> supports() {
    return Set.of();
  }

  /** The plan with any setting that this sampler always has, such as {@link Plan#disjoint}. */
  default Plan amend(Plan plan) {
    return plan;
  }

  /**
   * Reads the options, and does the work that all batches share. The setup is valid only during
   * this call. An option that it does not read is an error.
   *
   * @throws IllegalArgumentException if the plan or the graph does not fit
   */
  Prepared prepare(SamplerSetup setup);
}
