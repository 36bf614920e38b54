package io.graphflux.files.internal.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.OptionalJars;
import io.graphflux.internal.Setting;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Opens Parquet and Arrow IPC tables: a file, or a folder of parts that may be partitioned. */
public final class ColumnarTables {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  /** By an entry of their folder, the formats in which a log says which files still count. */
  private static final Map<String, String> VERSIONED =
      Map.of("_delta_log", "Delta Lake", ".hoodie", "Hudi", "metadata", "Iceberg");

  /** A file, and the values that its folders' names give to further columns. */
  record PartFile(Path file, Map<String, String> partition) {}

  private ColumnarTables() {}

  /** Whether a path is such a file, or a folder of such parts. It never throws. */
  public static boolean recognises(Path path) {
    return Magic.of(path).isPresent()
        || Folders.has(path, entry -> isPartition(entry) || Magic.of(entry).isPresent())
        || versioned(path).isPresent();
  }

  /** Throws if a path is a Parquet file or a folder of them, and DuckDB is missing. */
  public static void checkReader(Path path) {
    Predicate<Path> isParquet = file -> Magic.of(file).equals(Optional.of(Magic.PARQUET));
    if (isParquet.test(path) || Folders.has(path, isParquet)) {
      OptionalJars.PARQUET.require();
    }
  }

  public static TableSource open(Path path, ImportJob job) {
    Optional<String> versioned = versioned(path);
    if (versioned.isPresent()) {
      throw new GraphFluxException(
          String.format(
              "%s is a table of %s, whose files also hold deleted and older rows. Read it"
                  + " with its own library, and write it as plain Parquet.",
              path, versioned.get()));
    }
    List<PartFile> parts = new ArrayList<>();
    addParts(path, Map.of(), parts);
    if (parts.isEmpty()) {
      throw new GraphFluxException(
          path + " has partitions with no files. Check that it was written to its end.");
    }
    return new ColumnarTable(path, parts, job::notice);
  }

  private static Optional<String> versioned(Path folder) {
    Predicate<Path> isIceberg = file -> Folders.nameOf(file).endsWith(".metadata.json");
    return VERSIONED.keySet().stream()
        .filter(name -> Files.isDirectory(folder.resolve(name)))
        .filter(name -> !name.equals("metadata") || Folders.has(folder.resolve(name), isIceberg))
        .findFirst()
        .map(VERSIONED::get);
  }

  /** In the order of their names, less hidden ones and markers like _SUCCESS. */
  private static void addParts(Path path, Map<String, String> partition, List<PartFile> parts) {
    if (Magic.of(path).isPresent()) {
      parts.add(new PartFile(path, partition));
      return;
    }
    for (Path entry : Folders.list(path)) {
      String name = Folders.nameOf(entry);
      if (isPartition(entry)) {
        String[] pair = name.split("=", 2);
        Map<String, String> deeper = new LinkedHashMap<>(partition);
        if (deeper.put(
                unescape(pair[0], entry), pair[1].equals(NULL) ? "" : unescape(pair[1], entry))
            != null) {
          throw new GraphFluxException(
              entry + " gives a column a second value. Write the table again.");
        }
        addParts(entry, deeper, parts);
      } else if (!name.startsWith("_")) {
        if (Magic.of(entry).isEmpty()) {
          throw new GraphFluxException(
              String.format(
                  "%s is among the parts of a table, and is neither Parquet nor Arrow. Move it"
                      + " away, or name the tables' files with %s and %s.",
                  entry, Setting.EDGES, Setting.NODES));
        }
        parts.add(new PartFile(entry, partition));
      }
    }
  }

  private static boolean isPartition(Path entry) {
    return Files.isDirectory(entry) && Folders.nameOf(entry).indexOf('=') > 0;
  }

  /** Hive escapes as a URL does, except that a plus stays one. */
  private static String unescape(String text, Path folder) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new GraphFluxException(
          folder + " has a % in its name that starts no escape. Write it as %25.", e);
    }
  }
}
