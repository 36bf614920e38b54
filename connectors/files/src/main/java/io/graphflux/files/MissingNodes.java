package io.graphflux.files;

/** What to do with an edge that names a node which the node table lacks. */
public enum MissingNodes {
  /** Stop, and name the line. */
  ERROR,
  /** Add the node, with features of 0 and every other column missing. */
  ADD,
  /** Leave the edge out. */
  DROP
}
