package io.graphflux.sample;

/** Which of a node's edges a plan follows. */
public enum Direction {
  /** Its in-edges. */
  IN,
  /**
   * Its out-edges, which are turned round so that messages still flow to the seeds. Relation (u, r,
   * i) arrives as (i, rev_r, u), and (u, rev_r, i) as (i, r, u). One within a type keeps its name.
   */
  OUT
}
