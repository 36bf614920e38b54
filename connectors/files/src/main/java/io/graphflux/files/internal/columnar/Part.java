package io.graphflux.files.internal.columnar;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBResultSet;
import org.slf4j.LoggerFactory;

/** One Parquet or Arrow IPC file, as a sequence of Arrow batches. */
final class Part implements AutoCloseable {
  private static final int PARQUET_BATCH_ROWS = 2048;

  private final Path file;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final ArrowReader reader;
  private final VectorSchemaRoot batch;
  private final List<String> names = new ArrayList<>();
  private List<ArrowColumn> columns;

  /** The columns that only the names of folders have. */
  private final List<ArrowColumn> constants = new ArrayList<>();

  /** The rows that a Parquet file declares, or -1. */
  private long declaredRows = -1;

  private long rowsLoaded;
  private List<ParquetColumn> parquet = List.of();

  Part(ColumnarTables.PartFile part) {
    file = part.file();
    try {
      BufferAllocator allocator = new RootAllocator();
      resources.push(() -> closeIfEmpty(allocator));
      reader = own(open(allocator));
      batch = reader.getVectorSchemaRoot();
      IntStream.range(0, batch.getFieldVectors().size()).mapToObj(this::nameOf).forEach(names::add);
      for (Map.Entry<String, String> folder : part.partition().entrySet()) {
        if (!names.contains(folder.getKey())) {
          names.add(Messages.printable(folder.getKey()));
          constants.add(ArrowColumn.constant(folder.getValue()));
        }
      }
      columns = viewColumns();
    } catch (IOException | SQLException | RuntimeException | OutOfMemoryError e) {
      close();
      throw damaged(e);
    }
  }

  private String nameOf(int column) {
    String name =
        parquet.isEmpty() ? batch.getVector(column).getName() : parquet.get(column).name();
    return name == null || name.isBlank()
        ? "column_" + (column + 1)
        : Messages.printable(name.strip());
  }

  private ArrowReader open(BufferAllocator allocator) throws IOException, SQLException {
    return switch (Magic.of(file).orElseThrow(() -> new IOException("its start has changed"))) {
      case PARQUET -> openParquet(allocator);
      case FEATHER_V1 ->
          throw new GraphFluxException(
              file + " is Feather version 1, which is not Arrow IPC. Save it again as version 2.");
      case ARROW_FILE -> SmallDecimals.fileReader(own(FileChannel.open(file)), allocator);
      case ARROW_STREAM -> SmallDecimals.streamReader(own(FileChannel.open(file)), allocator);
    };
  }

  private ArrowReader openParquet(BufferAllocator allocator) throws SQLException {
    OptionalJars.PARQUET.require();
    Connection database = own(DuckDb.connect());
    Statement statement = own(database.createStatement());
    try (ResultSet count = statement.executeQuery("SELECT count(*) FROM " + DuckDb.parquet(file))) {
      count.next();
      declaredRows = count.getLong(1);
    }
    parquet = ParquetColumn.of(statement, file);
    ResultSet rows = own(statement.executeQuery("SELECT * FROM " + DuckDb.parquet(file)));
    return (ArrowReader)
        rows.unwrap(DuckDBResultSet.class).arrowExportStream(allocator, PARQUET_BATCH_ROWS);
  }

  /**
   * Arrow's readers lose buffers of a damaged batch, and closing would only log that as an error.
   */
  private static void closeIfEmpty(BufferAllocator allocator) {
    if (allocator.getAllocatedMemory() == 0) {
      allocator.close();
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  Path file() {
    return file;
  }

  List<String> names() {
    return names;
  }

  /** The columns of the batch that was loaded last. Before the first they give only types. */
  List<ArrowColumn> columns() {
    return columns;
  }

  private List<ArrowColumn> viewColumns() {
    return Stream.concat(
            IntStream.range(0, batch.getFieldVectors().size()).mapToObj(this::view),
            constants.stream())
        .toList();
  }

  private ArrowColumn view(int column) {
    if (has(column, ParquetColumn.Quirk.WIDE_DECIMAL)) {
      return ArrowColumn.unsupported("Decimal of more than 38 digits");
    }
    return has(column, ParquetColumn.Quirk.ONLY_NULLS)
        ? ArrowColumn.constant(null)
        : ArrowColumn.of(batch.getVector(column), reader);
  }

  /** The shape of a fixed-size list, which for Arrow's tensors is in its metadata. */
  Optional<List<Integer>> declaredShape(int column) {
    Field field = batch.getVector(column).getField();
    try {
      return field.getType() instanceof ArrowType.FixedSizeList
          ? Optional.of(ArrowFields.toType(field).shape())
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  boolean has(int column, ParquetColumn.Quirk quirk) {
    return column < parquet.size() && parquet.get(column).quirk() == quirk;
  }

  /** Loads the next batch, and gives its number of rows, or -1 after the last. */
  int load() {
    try {
      if (!reader.loadNextBatch()) {
        if (declaredRows >= 0 && rowsLoaded != declaredRows) {
          throw new IOException("it has " + rowsLoaded + " of its " + declaredRows + " rows");
        }
        return -1;
      }
      int rows = batch.getRowCount();
      if (rows < 0 || batch.getFieldVectors().stream().anyMatch(v -> v.getValueCount() != rows)) {
        throw new IOException("its columns differ in length");
      }
      rowsLoaded += rows;
      columns = viewColumns();
      return rows;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw damaged(e);
    }
  }

  double shareRead() {
    return declaredRows >= 0
        ? (double) rowsLoaded / Math.max(1, declaredRows)
        : Math.min(1, (double) reader.bytesRead() / Math.max(1, file.toFile().length()));
  }

  /** A damaged length can ask for any amount of memory, so running out of it counts too. */
  GraphFluxException damaged(Throwable cause) {
    if (cause instanceof GraphFluxException explained) {
      return explained;
    }
    return new GraphFluxException(
        String.format(
            "Cannot read %s: %s. It seems damaged or cut short: write or copy it again.",
            file, Messages.printable(Messages.clause(cause))),
        cause);
  }

  @Override
  public void close() {
    try {
      AutoCloseables.close(resources);
    } catch (Exception e) {
      // The file was only read, so nothing is lost.
      LoggerFactory.getLogger(Part.class).debug("Closing {} failed", file, e);
    }
    resources.clear();
  }
}
