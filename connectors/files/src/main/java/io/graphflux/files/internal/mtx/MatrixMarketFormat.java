package io.graphflux.files.internal.mtx;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.numbered.NumberLines;
import java.nio.file.Files;
import java.nio.file.Path;

/** A {@code .mtx} file. Entry (i, j) is an edge from node i - 1 to node j - 1. */
public final class MatrixMarketFormat implements Format {
  @Override
  public String name() {
    return "a Matrix Market file";
  }

  @Override
  public boolean recognises(Path source) {
    return Files.isRegularFile(source)
        && (Folders.nameOf(source).matches("(?i).*\\.mtx(\\.gz)?") || Banner.starts(source));
  }

  @Override
  public void read(Path source, ImportJob job) {
    try (NumberLines lines = new NumberLines(source, job)) {
      new MatrixReader(Banner.of(source), lines, job).read();
    }
  }
}
