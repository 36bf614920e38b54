package io.graphflux.files;

/** What to do with labels or categories that differ only in letter case or Unicode composition. */
public enum SimilarNames {
  /** Stop, and name both. */
  ERROR,
  /** Make each spelling a class of its own. */
  KEEP,
  /** Make them one class. All names are then composed, and in lower case. */
  MERGE
}
