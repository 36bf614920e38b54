package io.graphflux.files.internal.export;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.Staging;
import io.graphflux.files.internal.table.TextSpill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A CSV or Parquet file whose rows arrive a few at a time. They wait in nameless files beside it,
 * and {@link #finish} replaces the file as a whole.
 */
public final class GrowingTable implements AutoCloseable {
  private final Path file;
  private final boolean parquet;
  private final Scratch scratch;
  private final Map<String, ColumnType> types = new LinkedHashMap<>();
  private final Map<String, Spill> numbers = new HashMap<>();
  private final Map<String, TextSpill> texts = new HashMap<>();
  private long rows;

  /** Fails now, and not after the work, if the file could not be written. */
  public GrowingTable(Path file) {
    this.file = file;
    String name = Folders.nameOf(file).toLowerCase(Locale.ROOT);
    parquet = name.endsWith(".parquet");
    if (!parquet && !name.endsWith(".csv")) {
      throw new IllegalArgumentException(
          "The ending of " + file + " does not tell its format. End the name in .csv or .parquet.");
    }
    if (parquet) {
      OptionalJars.PARQUET.require();
    }
    if (Files.isDirectory(file)) {
      throw new GraphFluxException(file + " is a folder. Choose another name.");
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    try (Staging probe = new Staging(file)) {
      Files.createFile(probe.path());
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
    scratch = new Scratch(folder);
  }

  public Scratch scratch() {
    return scratch;
  }

  /** Fixes the table's columns, or checks that these are the same. */
  public void expect(Map<String, Column> columns) {
    Map<String, ColumnType> given = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> given.put(name, ArrowFields.plain(column.type()).asIndex(-1, false)));
    if (types.isEmpty()) {
      types.putAll(given);
    } else if (!types.equals(given)) {
      throw new IllegalArgumentException(
          file
              + " has the columns "
              + types
              + ", unlike "
              + given
              + ". Give every batch the same, in one call.");
    }
  }

  /** Adds some rows of the columns that were expected. */
  public void add(Map<String, Column> columns, int[] chosen) {
    columns.forEach(
        (name, column) -> {
          column.lifetime().pin();
          try {
            add(name, column, chosen);
          } finally {
            column.lifetime().unpin();
          }
        });
    rows += chosen.length;
  }

  private void add(String name, Column column, int[] chosen) {
    if (column.type().element() == ElementType.TEXT) {
      TextSpill spill = texts.computeIfAbsent(name, absent -> new TextSpill(scratch));
      Arrays.stream(chosen).forEach(row -> spill.add(column.getText(row)));
    } else {
      Spill spill = numbers.computeIfAbsent(name, absent -> new Spill(scratch));
      Arrays.stream(chosen).forEach(row -> spill.addBytes(column.rows().row(row).toByteArray()));
    }
  }

  /** Writes the file, and gives its number of rows. */
  public long finish(Consumer<String> notices) {
    if (types.isEmpty()) {
      throw new IllegalStateException(
          "No seed was written, so " + file + " would have no columns.");
    }
    List<TableColumn> columns = new ArrayList<>();
    types.forEach((name, type) -> columns.add(TableColumn.of(name, finished(name, type))));
    try (Staging staging = new Staging(file)) {
      String hidden = Folders.nameOf(staging.path());
      TableFormat format =
          parquet
              ? new ParquetFormat()
              : new CsvFormat(
                  line -> notices.accept(line.replace(hidden, Folders.nameOf(file))), false);
      format.write(staging.path(), columns, rows);
      try (FileChannel written = FileChannel.open(staging.path(), StandardOpenOption.WRITE)) {
        written.force(true);
      }
      Files.move(staging.path(), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("write", file, e);
    }
    return rows;
  }

  private Column finished(String name, ColumnType type) {
    return type.element() == ElementType.TEXT
        ? requireNonNull(texts.get(name)).finish().toColumn()
        : scratch.column(type, requireNonNull(numbers.get(name)).finish(type.rowBytes()));
  }

  @Override
  public void close() {
    scratch.close();
  }
}
