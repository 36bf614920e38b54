package io.graphflux.files;

/** What to do with an empty cell among a vector's numbers. */
public enum MissingFeatures {
  /** Stop, and name the line and column. */
  ERROR,
  /** Store 0. */
  ZERO,
  /** Store NaN. */
  NAN,
  /** Store the mean of the column over the training rows. A split takes it again. */
  MEAN
}
