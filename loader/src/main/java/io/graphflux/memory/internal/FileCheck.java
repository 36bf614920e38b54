package io.graphflux.memory.internal;

/**
 * How far to check the files behind a graph. Each level includes those before it. A block of a file
 * is checked when it is first read in any case, so these are about a file that changes while it is
 * open, and about a store of an older format, which can only be checked as a whole.
 */
public enum FileCheck {
  /** Only reports damage that has been found already. It never blocks. */
  KNOWN,

  /**
   * Looks for changed files, as often as a hundredth of the time allows. It suffices for a batch of
   * a stream that ends with {@link #READ}.
   */
  BATCH,

  /** Also waits for the check of an older store. It is for a value that a user reads. */
  VALUE,

  /** Makes sure that all bytes read so far were right. It costs a system call for each file. */
  READ,

  /** Reads and checks all files. */
  ALL
}
