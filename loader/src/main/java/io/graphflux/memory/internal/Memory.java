package io.graphflux.memory.internal;

/** Bytes outside the heap that a pool can hold, and that must be freed once. */
public interface Memory {
  Region region();

  PageLocks pageLocks();

  void free();
}
