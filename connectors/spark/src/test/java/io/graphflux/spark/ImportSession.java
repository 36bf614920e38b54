package io.graphflux.spark;

import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Spark in this process, on loopback, that tries each task twice. */
final class ImportSession {
  private ImportSession() {}

  static SparkSession start(Path disk) {
    return SparkSession.builder()
        .master("local[2,2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", false)
        .config("spark.local.dir", disk.toString())
        .config("spark.sql.warehouse.dir", disk.resolve("warehouse").toString())
        .config("spark.sql.shuffle.partitions", 2)
        // Planning and compiling would take far longer than these few rows do.
        .config("spark.sql.codegen.wholeStage", false)
        .config("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        .config("spark.sql.adaptive.coalescePartitions.enabled", false)
        .config("spark.sql.session.timeZone", "Asia/Kolkata")
        .config("spark.hadoop.fs.troubled.impl", TroubledFiles.class.getName())
        .getOrCreate();
  }

  /** So many rows in three partitions, made by SQL expressions of their number, {@code id}. */
  static Dataset<Row> rows(long count, String... expressions) {
    return SparkSession.active().range(0, count, 1, 3).selectExpr(expressions);
  }

  static List<String> digests(Loader loader) {
    List<String> digests = new ArrayList<>();
    try (loader) {
      loader.forEach(0, batch -> digests.add(batch.digest()));
    }
    return digests;
  }

  static List<String> names(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }
}
