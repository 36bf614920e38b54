package io.graphflux.files.internal.numbered;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;

/** Checks the sizes that files declare against what they hold. */
public final class Counts {
  private static final long NODES_ON_TRUST = 1L << 24;
  private static final int NODES_PER_LINE = 256;

  private Counts() {}

  /** {@code what} is a plural noun, with where its count comes from. */
  public static void checkLines(Path file, long lines, long count, String what) {
    if (lines != count) {
      throw new GraphFluxException(
          file
              + " has "
              + Messages.count(lines)
              + " lines of data, for "
              + Messages.count(count)
              + " "
              + what
              + ". Check that the file is whole, and of this dataset.");
    }
  }

  /** A node costs room in the store, so a few bytes of input must not ask for billions. */
  public static void checkNodes(Path file, long declared, long lines) {
    if (declared > Math.max(NODES_ON_TRUST, NODES_PER_LINE * lines)) {
      throw new GraphFluxException(
          file
              + " declares "
              + Messages.count(declared)
              + " nodes for "
              + Messages.count(lines)
              + " lines of data. Above "
              + Messages.count(NODES_ON_TRUST)
              + " nodes, the limit is "
              + NODES_PER_LINE
              + " a line. Fix the count, or import the edges as a table with "
              + Setting.EDGES
              + ".");
    }
  }
}
