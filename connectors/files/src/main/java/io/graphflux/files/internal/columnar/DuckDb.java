package io.graphflux.files.internal.columnar;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** The embedded engine that reads and writes Parquet. */
public final class DuckDb {
  private DuckDb() {}

  /** A database in memory that downloads nothing, writes no temporary file, and streams rows. */
  public static DuckDBConnection connect() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("temp_directory", "");
    // More threads would buffer row groups to put them back in order.
    settings.setProperty("threads", "1");
    settings.setProperty("enable_external_file_cache", "false");
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", settings);
    return connection.unwrap(DuckDBConnection.class);
  }

  /** A file to write, as an SQL literal. */
  public static String target(Path file) {
    return literal(file.toAbsolutePath().toString());
  }

  /** A table expression for a file's own columns. */
  static String parquet(Path file) {
    return "read_parquet(" + source(file) + ", hive_partitioning = false)";
  }

  /** An SQL literal for exactly this file, whatever its name would mean as a pattern. */
  static String source(Path file) {
    return literal(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
