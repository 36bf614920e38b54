package io.graphflux.memory.internal;

/** Reads of a mapped file that has been cut short, or whose disk fails. */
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
