package io.graphflux.sample;

import java.util.Set;

/**
 * Chooses the nodes and edges of each batch. The loader finds the seeds before it, and gathers the
 * columns after it, so a sampler never handles columns, memory or the wire. The built-in samplers
 * use only the public types of this package.
 *
 * <p><b>A sample must depend on nothing but the setup and the arguments of {@link
 * Prepared#sample}</b>, since any worker may make any batch, and make it again. Use no clock, no
 * {@code Random}, no state between calls, and no order of a {@code HashSet} of objects. Take all
 * randomness from the key, through {@link DrawKey}.
 *
 * <p>Every id is checked before it is followed, and a sample must start with its seeds. A node that
 * you add by id, and did not get from the {@link Topology}, is not checked against the plan's time.
 *
 * <p>A plan names a sampler, and the process that samples looks it up in {@code Flow.samplers} and
 * with {@link java.util.ServiceLoader}. So to run it on workers, name its class in the file {@code
 * META-INF/services/io.graphflux.sample.Sampler} of a jar, and put that on their class path or give
 * it to {@code serve --sampler-jars}. A jar runs with the rights of its process. A client sends
 * only the sampler's name and never code, so it needs no jar. A worker that lacks the sampler, or
 * has another version than the client or else than most workers, refuses the plan, and the loader
 * continues with the others.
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

  /**
   * Raise it whenever the same plan would get other samples. The name, version and options are in
   * the plan's id, so a position of another sampler or version is refused.
   */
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
