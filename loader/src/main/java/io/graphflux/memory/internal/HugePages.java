package io.graphflux.memory.internal;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Linux for transparent huge pages, which spare a random read its page-table walk. Elsewhere,
 * or where the call cannot be made, ordinary pages serve.
 */
final class HugePages {
  static final long SIZE = 2 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(HugePages.class);
  private static final long LARGEST_SMALL_PAGE = 64 << 10;
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_HUGEPAGE = 14;
  private static final boolean OFFERED = areOffered();

  private HugePages() {}

  /** Whether memory of this size gains from huge pages here. */
  static boolean suit(long size) {
    return OFFERED && size >= 2 * SIZE;
  }

  /** Takes effect on the pages that have not been touched yet. */
  static void request(Region region) {
    advise(region, MADV_HUGEPAGE);
  }

  /** Gives back the pages of a region that holds only zeros. They return as huge pages of zeros. */
  static Region renew(Region zeros) {
    if (suit(zeros.size())) {
      request(zeros);
      advise(zeros, MADV_DONTNEED);
    }
    return zeros;
  }

  /** Takes a mapped file's pages out of this process. They come back if they are read again. */
  static void dropMapped(Region region) {
    if (suit(region.size())) {
      advise(region, MADV_DONTNEED);
    }
  }

  private static void advise(Region region, int advice) {
    long start = (region.address + LARGEST_SMALL_PAGE - 1) & -LARGEST_SMALL_PAGE;
    long end = (region.address + region.size()) & -LARGEST_SMALL_PAGE;
    try {
      Libc.MADVISE.invokeInt(new Object[] {new Pointer(start), end - start, advice});
    } catch (LinkageError e) {
      LOG.debug("madvise cannot be called", e);
    }
  }

  private static boolean areOffered() {
    try {
      return !Files.readString(Path.of("/sys/kernel/mm/transparent_hugepage/enabled"))
          .contains("[never]");
    } catch (IOException e) {
      return false;
    }
  }

  /** Loads JNA only when the first large allocation needs it. */
  private static final class Libc {
    static final com.sun.jna.Function MADVISE = com.sun.jna.Function.getFunction("c", "madvise");
  }
}
