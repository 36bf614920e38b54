package io.graphflux.store;

/** Whether to copy what a plan reads from a store into memory, where huge pages make it faster. */
public enum Preload {
  /** In the background, where huge pages exist and it takes under a quarter of the free memory. */
  AUTO,
  /** Before the first batch. */
  YES,
  /** Never: read the mapped files, whose pages all processes on a machine share. */
  NO
}
