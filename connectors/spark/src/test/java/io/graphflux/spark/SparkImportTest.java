package io.graphflux.spark;

import static io.graphflux.spark.ImportSession.digests;
import static io.graphflux.spark.ImportSession.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.GraphImport;
import io.graphflux.files.Table;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SparkImportTest {
  private static final Relation PAYS = Relation.parse("user:pays:user");
  private static final Relation RATES = Relation.parse("user:rates:item");
  private static final Relation TAGGED = Relation.parse("item:tagged:tag");

  private static SparkSession spark;
  @TempDir static Path disk;
  @TempDir Path folder;

  @BeforeAll
  static void start() {
    spark = ImportSession.start(disk);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  /** Saves the rows, and reads them back shuffled, with their place as "file" and "row". */
  private Dataset<Row> parquet(String name, Dataset<Row> rows) {
    String path = folder.resolve(name).toString();
    rows.write().parquet(path);
    return spark
        .read()
        .schema(rows.schema())
        .parquet(path)
        .selectExpr("*", "_metadata.file_name as file", "_metadata.row_index as row")
        .repartition(2);
  }

  private String store() {
    return folder.resolve("store").toUri().toString();
  }

  private Dataset<Row> users() {
    return parquet(
        "users",
        rows(
            60,
            "concat('ü', id * 7 % 60) as id",
            "array(float(id), float(id / 3)) as f",
            "id / 7 as g",
            "id % 2 = 0 as h",
            "element_at(array('b', 'a', 'NA', null, 'é'), int(id % 5) + 1) as kind",
            "element_at(array('Train', 'valid', 'train', null, 'test', ''), int(id % 6) + 1) as"
                + " part",
            "timestamp_millis(id * 1001) as t",
            "if(id = 3, null, date_from_unix_date(int(id * 9000 - 400000))) as born",
            "timestamp_ntz'2020-01-01 10:00:00.5' as zoneless",
            "concat('2021-03-0', id % 9 + 1) as written",
            "if(id % 4 = 0, null, repeat('n', int(id))) as note",
            "if(id = 9, null, tinyint(id)) as small",
            "smallint(-id) as batch",
            "if(id = 9, null, id % 3 = 0) as flag",
            "cast(id / 8 as decimal(9, 3)) as price",
            "cast(id as decimal(20, 0)) as `a.b`",
            "if(id = 0, null, array(array(id, null), array(3L, 4L), array(5L, -id))) as grid",
            "id * 5 % 12 as `key`"));
  }

  private SparkImport typedTables() {
    Dataset<Row> users = users();
    Dataset<Row> items =
        parquet(
            "items",
            rows(
                25,
                "int(id * 11 % 25 - 5) as id",
                "if(id = 2, null, float(id / 10)) as score",
                "id % 2 = 0 as train_mask",
                "nullif(int(id % 4), 3) as valid_mask",
                "false as test_mask"));
    Dataset<Row> pays =
        parquet(
            "pays",
            rows(
                400,
                "concat('ü', pmod(hash(id), 60)) as a",
                "concat('ü', pmod(hash(id, 1), 50)) as b",
                "pmod(hash(id, 2), 90000) + 0L as t",
                "float(id % 7) as w",
                "array(id / 3, 1d) as f",
                "string(id) as memo",
                "if(id % 4 = 0, 'val', 'train') as part"));
    Dataset<Row> rates =
        parquet(
            "rates",
            rows(
                200,
                "concat('ü', pmod(hash(id), 60)) as a",
                "string(pmod(hash(id, 3), 25) - 5) as b",
                "timestamp_seconds(id % 70) as t",
                "id / 2 as w"));
    Dataset<Row> tagged =
        parquet(
            "tagged",
            rows(
                30,
                "id % 20 as a",
                "pmod(hash(id), 9) as b",
                "timestamp_seconds(id) as t",
                "1d as w"));
    return SparkImport.of(
            SparkTable.edges(PAYS, pays)
                .order("file", "row")
                .time("t")
                .features("f")
                .splitColumn("part"),
            SparkTable.nodes("user", users)
                .key("id")
                .order("file", "row")
                .features("f", "g", "h")
                .label("kind")
                .splitColumn("part")
                .time("written")
                .categories("key"),
            SparkTable.nodes("item", items).order("file", "row").label("SCORE"),
            SparkTable.edges(RATES, rates).source("a").destination("b").order("file", "row"),
            SparkTable.edges(TAGGED, tagged).order("file", "row"))
        .timeUnit(TimeUnit.MILLISECONDS);
  }

  private Path importTypedFiles() throws IOException {
    for (String split : List.of("train", "val")) {
      Files.write(
          folder.resolve(split + ".csv"),
          IntStream.range(0, 400)
              .filter(id -> (id % 4 == 0) == split.equals("val"))
              .mapToObj(Integer::toString)
              .toList());
    }
    Path description =
        Files.writeString(
            folder.resolve("graph.yaml"),
"""
time_unit: ms
nodes:
  - {file: users, type: user, features: [f, g, h], label: kind, split_column: part, time: written, categories: key}
  - {file: items, type: item, label: score}
edges:
  - {file: pays, relation: "user:pays:user", time: t, features: f, skip: part, splits: {train: train.csv, val: val.csv}}
  - {file: rates, relation: "user:rates:item"}
  - {file: tagged, relation: "item:tagged:tag"}
""");
    GraphImport.of(description)
        .formats(AdjacencyFormat.CSC, AdjacencyFormat.CSR)
        .into(folder.resolve("whole"));
    return folder.resolve("whole");
  }

  @Test
  void theStoreIsTheOneThatTheImportOfFilesMakes() throws IOException {
    List<String> notices = new ArrayList<>();
    spark.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    GraphInfo info =
        typedTables()
            .shards(3)
            .formats(AdjacencyFormat.CSC, AdjacencyFormat.CSR)
            .notices(notices::add)
            .into(store());

    try (Graph whole = Store.open(importTypedFiles());
        ShardedStore shards = ShardedStore.open(folder.resolve("store"))) {
      shards.verify();
      assertThat(info.nodeTypes().get("user").columns())
          .containsExactlyEntriesOf(whole.info().nodeTypes().get("user").columns());
      assertThat(info.version())
          .isEqualTo(shards.info().version())
          .isEqualTo(whole.info().version());
      Plan users = Plan.nodes("train").nodeType("user").visible("all").fanout(3, 2).batchSize(8);
      for (Plan plan :
          List.of(
              users,
              users.weight("w"),
              users.time("t"),
              users.direction(Direction.OUT),
              users.direction(Direction.OUT).time("t"),
              users.columns("key", "note", "memo", "e_id"),
              Plan.nodeKeys(List.of("3", "0")).nodeType("tag").visible("train").fanout(2, 2, 2),
              Plan.links(PAYS, "val").visible("train").negatives(1).fanout(3).batchSize(32))) {
        assertThat(digests(Loader.of(SampleSource.of(shards), plan)))
            .as("%s", plan)
            .isNotEmpty()
            .isEqualTo(digests(Loader.of(whole, plan)));
      }
    }
    assertThat(notices)
        .anyMatch(line -> line.contains("\"note\": 15 rows have missing"))
        .anyMatch(line -> line.contains("called \"batch_2\""));
    assertThat(spark.sparkContext().getPersistentRDDs().size()).isZero();
  }

  @Test
  void withNoOrderIdsFollowKeysWhateverThePartitioning() {
    Dataset<Row> edges = rows(40, "id % 4 * 9 as a", "id % 2 * 9 + 2 as b", "39 - id as w");
    List<Long> keys = List.of(0L, 2L, 9L, 11L, 18L, 27L);
    List<Row> sorted =
        edges.collectAsList().stream()
            .sorted(
                Comparator.<Row>comparingLong(row -> row.getLong(1))
                    .thenComparingLong(row -> row.getLong(0))
                    .thenComparingLong(row -> row.getLong(2)))
            .toList();
    try (Graph expected =
        Graph.builder()
            .nodeColumn("key", Column.of(keys.stream().mapToLong(key -> key).toArray()))
            .edges(
                sorted.stream().mapToInt(row -> keys.indexOf(row.getLong(0))).toArray(),
                sorted.stream().mapToInt(row -> keys.indexOf(row.getLong(1))).toArray())
            .edgeColumn("w", Column.of(sorted.stream().mapToLong(row -> row.getLong(2)).toArray()))
            .build()) {
      // With 7 shards, one has no node.
      for (int count : List.of(1, 7)) {
        GraphInfo info =
            SparkImport.of(
                    SparkTable.edges(count == 1 ? edges : edges.repartition(4, functions.col("w"))))
                .shards(count)
                .overwrite(true)
                .into(store());
        assertThat(info.version()).isEqualTo(expected.info().version());
        try (ShardedStore shards = ShardedStore.open(folder.resolve("store"))) {
          assertThat(digests(Loader.of(SampleSource.of(shards), Plan.nodes("all"))))
              .isEqualTo(digests(Loader.of(expected, Plan.nodes("all"))));
        }
      }
    }
  }

  @Test
  void vectorsOfMllibAreTensors() {
    Dataset<Row> vectors =
        spark.createDataFrame(
            List.of(
                RowFactory.create(new byte[] {1, -1}, Vectors.dense(1, 2, 3)),
                RowFactory.create(
                    new byte[] {2}, Vectors.sparse(3, new int[] {1}, new double[] {0.5}))),
            new StructType().add("id", "binary").add("v", SQLDataTypes.VectorType()));
    Dataset<Row> arrays =
        rows(
            2,
            "if(id = 0, '01ff', '02') as id",
            "if(id = 0, array(1d, 2d, 3d), array(0d, 0.5d, 0d)) as v");
    arrays.selectExpr("*", "v as f").write().parquet(folder.resolve("arrays").toString());

    GraphInfo info =
        SparkImport.of(SparkTable.nodes(vectors.selectExpr("*", "v as f")).features("f"))
            .shards(1)
            .into(store());

    assertThat(info.version())
        .isEqualTo(
            GraphImport.of(Table.nodes(folder.resolve("arrays")).features("f"))
                .into(folder.resolve("whole"))
                .version());
  }

  @Test
  void aRowOfNullListsDoesNotDecideTheShape() {
    GraphInfo info =
        nodes(
                "if(id = 0, array(null, null), array(array(1, 2, 3), array(4, 5, 6)))",
                table -> table)
            .shards(1)
            .into(store());

    assertThat(info.nodeTypes().get("node").columns().get("c").shape()).containsExactly(2, 3);
  }

  private void assertRefused(SparkImport job, String... parts) {
    assertThatThrownBy(() -> job.shards(2).into(store()))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(parts);
    assertThat(folder.resolve("store").toFile().list()).isNullOrEmpty();
  }

  private static SparkImport nodes(String column, UnaryOperator<SparkTable> roles) {
    return SparkImport.of(roles.apply(SparkTable.nodes(rows(6, "id", column + " as c"))));
  }

  @Test
  void badValuesAreNamedAndLeaveNothing() {
    assertRefused(nodes("if(id = 4, 'A', 'a')", table -> table.label("c")), "\"A\" and \"a\"");
    assertRefused(
        nodes("nullif(id, 4)", table -> table.key("c")),
        "node table \"node\"",
        "column \"c\": the id is null");
    assertRefused(
        nodes("nullif(id, 4)", table -> table.features("c")),
        "row \"4\", column \"c\": the feature is null");
    assertRefused(
        nodes("nullif(id, 4)", table -> table.order("c")),
        "row \"4\", column \"c\": the order is null");
    assertRefused(nodes("1e300", table -> table.features("c")), "float32");
    assertRefused(
        nodes("if(id = 4, array(1), array(1, 2))", table -> table),
        "row \"4\", column \"c\": it has a list of 1 values",
        "[2]");
    assertRefused(
        nodes("timestamp_millis(id)", table -> table),
        "not a whole number of seconds",
        "timeUnit()");
    assertRefused(nodes("1700000000000", table -> table.time("c")), "too large for seconds");
    assertRefused(nodes("'soon'", table -> table.time("c")), "\"soon\" is not a number or a date");
    assertRefused(nodes("99999999999999999999", table -> table), "does not fit in int64");
    assertRefused(nodes("'All'", table -> table.splitColumn("c")), "Give the split another name");
    assertRefused(
        nodes("map(1, 2)", table -> table),
        "column \"c\": its type, map<int,int>, cannot be stored");
    assertRefused(
        nodes("array('a')", table -> table.features("c")), "array<string>, cannot be a feature");
    assertRefused(nodes("id % 5", table -> table.key("c")), "node \"0\" is listed 2 times");
    assertRefused(
        SparkImport.of(SparkTable.nodes(rows(6, "id")), SparkTable.edges(rows(6, "id", "id + 1"))),
        "row \"5\" to \"6\": node \"6\" is not in the node table");
    assertRefused(SparkImport.of(SparkTable.nodes(rows(0, "id"))), "no rows");
  }

  @Test
  void wrongCallsAreRefusedBeforeAnythingIsWritten() {
    assertThatThrownBy(() -> nodes("1", table -> table.label("d")).shards(1).into(store()))
        .hasMessageContaining("no column \"d\". There are: id, c");
    assertThatThrownBy(
            () -> nodes("1", table -> table.label("c").features("c")).shards(1).into(store()))
        .hasMessageContaining("Leave it out of features()");
    assertThatThrownBy(() -> nodes("1", table -> table).into(store()))
        .hasMessageContaining("shards()");
    assertThatThrownBy(() -> nodes("1", table -> table.source("c")))
        .hasMessageContaining("for edge tables");
    assertThatThrownBy(
            () -> SparkImport.of(SparkTable.nodes(rows(1, "id")), SparkTable.nodes(rows(1, "id"))))
        .hasMessageContaining("given twice");
    Dataset<Row> ends = rows(1, "0 as w", "1 as dst", "2 as src", "3 as source", "4 as target");
    assertThatThrownBy(() -> SparkImport.of(SparkTable.edges(ends)).shards(1).into(store()))
        .hasMessageContaining("Choose with source() and destination()");
    SparkImport endless =
        SparkImport.of(SparkTable.nodes(spark.readStream().format("rate").load()));
    assertThatThrownBy(() -> endless.shards(1).into(store())).hasMessageContaining("is a stream");
    assertThat(folder).isEmptyDirectory();
  }

  @Nested
  class OnATroubledFileSystem extends ImportFailures {
    @Override
    Path localDisk() {
      return disk;
    }
  }
}
