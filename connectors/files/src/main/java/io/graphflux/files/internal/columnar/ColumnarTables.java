package io.graphflux.files.internal.columnar;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.TableSource;
import java.nio.file.Path;

/** Opens Parquet and Arrow IPC tables. */
public final class ColumnarTables {
  private ColumnarTables() {}

  /** Whether a path is such a file, or a folder of such parts. It never throws. */
  public static boolean recognises(Path path) {
    return false;
  }

  public static TableSource open(Path path, ImportJob job) {
    throw new UnsupportedOperationException();
  }
}
