package io.graphflux.sample;

/** Which edges a batch has between the nodes that it reached. */
public enum Subgraph {
  /** Those that were drawn. */
  DIRECTIONAL,
  /** All that the plan may see. */
  INDUCED,
  /** Each pair that was drawn, once in each direction. */
  BIDIRECTIONAL
}
