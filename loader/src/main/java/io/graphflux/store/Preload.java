package io.graphflux.store;

/**
 * Whether to copy what a plan reads from a store into memory, where huge pages make it faster.
 *
 * <p><i>Free memory</i>, which also bounds shared memory, counts the page cache as free. In a
 * container it is at most what is left of the limit of the process's control group, of version 1 or
 * 2, and of each group above that.
 */
public enum Preload {
  /** In the background, where huge pages exist and it takes under a quarter of the free memory. */
  AUTO,
  /** Before the first batch. */
  YES,
  /** Never: read the mapped files, whose pages all processes on a machine share. */
  NO
}
