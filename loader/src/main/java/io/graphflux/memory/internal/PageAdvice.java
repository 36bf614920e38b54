package io.graphflux.memory.internal;

import com.sun.jna.Pointer;
import org.slf4j.LoggerFactory;

/**
 * The {@code madvise} hints that GraphFlux gives. Where the call is missing, only speed is lost.
 */
enum PageAdvice {
  /** A fault in a mapped file reads one page, and not those around it. */
  RANDOM(1),
  /** Starts to read a part of a mapped file in one go. */
  WILL_NEED(3),
  DONT_NEED(4),
  HUGE_PAGES(14);

  private static final long LARGEST_SMALL_PAGE = 64 << 10;
  private static final long SMALLEST_PAGE = 4 << 10;

  private final int code;

  PageAdvice(int code) {
    this.code = code;
  }

  /** Advice that changes memory covers only pages that lie wholly inside the region. */
  void give(Region region) {
    long start = region.address;
    long end = start + region.size();
    if (this == WILL_NEED) {
      start &= -SMALLEST_PAGE;
    } else {
      start = (start + LARGEST_SMALL_PAGE - 1) & -LARGEST_SMALL_PAGE;
      end &= -LARGEST_SMALL_PAGE;
    }
    try {
      Libc.MADVISE.invokeInt(new Object[] {new Pointer(start), Math.max(0, end - start), code});
    } catch (LinkageError e) {
      LoggerFactory.getLogger(PageAdvice.class).debug("madvise cannot be called", e);
    }
  }

  /** Loads JNA only when the first advice needs it. */
  private static final class Libc {
    static final com.sun.jna.Function MADVISE = com.sun.jna.Function.getFunction("c", "madvise");
  }
}
