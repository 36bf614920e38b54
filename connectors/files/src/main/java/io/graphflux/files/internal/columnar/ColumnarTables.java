package io.graphflux.files.internal.columnar;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Opens Parquet and Arrow IPC tables. */
public final class ColumnarTables {
  private ColumnarTables() {}

  /** Whether a path is such a file, or a folder of such parts. It never throws. */
  public static boolean recognises(Path path) {
    try {
      return parts(path).stream().anyMatch(part -> Magic.of(part).isPresent() || isPartition(part));
    } catch (GraphFluxException e) {
      return false;
    }
  }

  public static TableSource open(Path path, ImportJob job) {
    List<Path> parts = parts(path);
    for (Path part : parts) {
      if (isPartition(part)) {
        throw new GraphFluxException(
            path
                + " is partitioned by a column, whose values are in no file. Write it without"
                + " partitions, or give each partition as a table.");
      }
      if (Magic.of(part).isEmpty()) {
        throw new GraphFluxException(
            part
                + " is among the parts of a table, and is neither Parquet nor Arrow. Move it away,"
                + " or name the tables' files with "
                + Setting.EDGES
                + " and "
                + Setting.NODES
                + ".");
      }
    }
    return new ColumnarTable(path, parts, job::notice);
  }

  private static boolean isPartition(Path part) {
    return Files.isDirectory(part) && part.getFileName().toString().contains("=");
  }

  /** A file itself, or a folder's entries by name, less hidden ones and markers like _SUCCESS. */
  private static List<Path> parts(Path path) {
    return Files.isDirectory(path)
        ? Folders.list(path).stream()
            .filter(entry -> !Folders.nameOf(entry).startsWith("_"))
            .toList()
        : List.of(path);
  }
}
