package io.graphflux.graph;

/**
 * A layout of a relation's edges. A store keeps some; any other is built when it is first needed.
 */
public enum AdjacencyFormat {
  /** Source and destination of each edge, in edge-id order. */
  COO,
  /** Grouped by source. */
  CSR,
  /** Grouped by destination, as sampling along in-edges needs. */
  CSC
}
