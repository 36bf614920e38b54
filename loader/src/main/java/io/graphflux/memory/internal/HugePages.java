package io.graphflux.memory.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Asks Linux for transparent huge pages, which spare a random read its page-table walk. Elsewhere,
 * or where the call cannot be made, ordinary pages serve.
 */
final class HugePages {
  static final long SIZE = 2 << 20;

  private static final boolean OFFERED = areOffered();

  private HugePages() {}

  /** Whether memory of this size gains from huge pages here. */
  static boolean suit(long size) {
    return OFFERED && size >= 2 * SIZE;
  }

  /** Takes effect on the pages that have not been touched yet. */
  static void request(Region region) {
    PageAdvice.HUGE_PAGES.give(region);
  }

  /** Gives back the pages of a region that holds only zeros. They return as huge pages of zeros. */
  static Region renew(Region zeros) {
    if (suit(zeros.size())) {
      request(zeros);
      PageAdvice.DONT_NEED.give(zeros);
    }
    return zeros;
  }

  /** Takes a mapped file's pages out of this process. They come back if they are read again. */
  static void dropMapped(Region region) {
    if (suit(region.size())) {
      PageAdvice.DONT_NEED.give(region);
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
}
