package io.graphflux.files.internal.export;

import io.graphflux.files.internal.columnar.DuckDb;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;

/** Parquet, which DuckDB writes as it pulls the rows. */
final class ParquetFormat implements TableFormat {
  private static final long ROW_GROUP_BYTES = 64 << 20;
  private static final long MOST_GROUP_ROWS = 1 << 17;

  ParquetFormat() {
    OptionalJars.PARQUET.require();
  }

  @Override
  public String extension() {
    return ".parquet";
  }

  @Override
  public Map<String, Object> settings() {
    return Map.of();
  }

  @Override
  public void write(Path file, List<TableColumn> columns, long rows) throws IOException {
    long rowBytes = 1 + columns.stream().mapToLong(column -> column.type().rowBytes()).sum();
    long groupRows = Math.max(1, Math.min(MOST_GROUP_ROWS, ROW_GROUP_BYTES / rowBytes));
    try (BufferAllocator allocator = new RootAllocator();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, new ArrowBatches(allocator, columns, rows), stream);
      try (DuckDBConnection database = DuckDb.connect();
          Statement statement = database.createStatement()) {
        database.registerArrowStream("exported", stream);
        statement.execute(
            "COPY exported TO "
                + DuckDb.target(file)
                + " (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE "
                + groupRows
                + ")");
      } catch (SQLException e) {
        throw new IOException(Messages.reason(e), e);
      } finally {
        // DuckDB takes the stream over only once it starts to read.
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    }
  }
}
