package io.graphflux.files;

/**
 * What to do with labels or categories that differ only in letter case, Unicode composition, the
 * width of letters or a last point.
 */
public enum SimilarNames {
  /** Stop, and name both. */
  ERROR,
  /** Make each spelling a class of its own. */
  KEEP,
  /** Make them one class. All names are then in lower case and NFKC, with no last point. */
  MERGE
}
