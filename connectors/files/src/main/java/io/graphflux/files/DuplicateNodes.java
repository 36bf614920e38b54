package io.graphflux.files;

/** What to do with a node that a table lists twice. */
public enum DuplicateNodes {
  /** Stop, and name the line. */
  ERROR,
  /** Keep its first row. */
  FIRST
}
