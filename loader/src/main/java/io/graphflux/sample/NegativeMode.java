package io.graphflux.sample;

/** How a link batch presents its negatives. */
public enum NegativeMode {
  /** As further pairs in {@code edge_label_index}, whose {@code edge_label} is 0. */
  BINARY,
  /** As {@code dst_neg_index}, beside {@code src_index} and {@code dst_pos_index}. */
  TRIPLET
}
