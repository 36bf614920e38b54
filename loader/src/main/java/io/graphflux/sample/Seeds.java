package io.graphflux.sample;

/**
 * The seeds of one batch, as a {@link Sampler} gets them. Only GraphFlux implements it, and its
 * arrays are the caller's.
 */
public interface Seeds {
  long epoch();

  long number();

  /** A key that all batches of the epoch share. */
  long epochKey();

  /** Each seed's position in the plan's seed list, or the numbers of the sampler's own items. */
  long[] positions();

  /**
   * The ids of a type's seed nodes, which may repeat. Those of links are their ends and negatives.
   */
  int[] nodes(String type);

  /** The row of each of these nodes, by which the {@link Topology} knows what it may see. */
  int[] rows(String type);
}
