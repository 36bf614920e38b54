package io.graphflux.memory.internal;

/** Detects a failed read of a mapped file, as when the file was truncated or its disk failed. */
public final class MappedReads {
  /** Written only so that the compiler keeps the allocation. */
  @SuppressWarnings("UnusedVariable")
  private static volatile Object kept = "";

  private static volatile int zero;

  private MappedReads() {}

  /**
   * Throws the {@link InternalError} of any such read that this thread has made. The JVM lets the
   * read give rubbish, and reports it only when the thread next calls into the runtime, which
   * allocating a nested array of unknown size always does.
   */
  public static void check() {
    kept = new byte[zero][zero];
  }
}
