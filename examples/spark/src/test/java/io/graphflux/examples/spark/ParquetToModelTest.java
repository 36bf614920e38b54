package io.graphflux.examples.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.Devices;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.LayerKind;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ParquetToModelTest {
  @TempDir Path folder;

  /** The nodes to label have no features of their own, so the model has to use the edges. */
  private void writeTables(SparkSession spark) {
    spark
        .range(0, 900, 1, 1)
        .selectExpr(
            "concat('n', id) as id",
            "transform(array(0, 1, 2), c -> if(id < 300 and id % 3 = c, 1.0f, 0.0f)) as features",
            "concat('class ', id % 3) as label",
            "case when id >= 750 then 'test' when id >= 300 then 'train' end as split")
        .write()
        .parquet(folder + "/nodes");
    spark
        .range(300, 900, 1, 1)
        .selectExpr("concat('n', id * 7 % 300) as src", "concat('n', id) as dst")
        .write()
        .parquet(folder + "/edges");
  }

  @Test
  void itLearnsFromParquetTablesAndSavesTheModel() throws Exception {
    // The example takes up this session, and ends it.
    writeTables(
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.warehouse.dir", folder + "/warehouse")
            .getOrCreate());
    PrintStream out = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      ParquetToModel.main(
          new String[] {
            folder + "/nodes", folder + "/edges", folder + "/store", "2", folder + "/model"
          });
    } finally {
      System.setOut(out);
    }
    assertThat(printed.toString(UTF_8)).contains("test accuracy 1.000");
    try (NDManager manager = Devices.newManager("cpu");
        DataInputStream saved =
            new DataInputStream(Files.newInputStream(folder.resolve("model")))) {
      Gnn.of(manager, LayerKind.SAGE, 0.5f, 3, 64, 3).loadParameters(manager, saved);
      assertThat(saved).isEmpty();
    }
  }
}
