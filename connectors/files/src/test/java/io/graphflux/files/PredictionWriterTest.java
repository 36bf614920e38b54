package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.files.internal.columnar.DuckDb;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictionWriterTest {
  private static final Relation BUYS = Relation.parse("user:buys:item");
  private static final Relation KNOWS = Relation.parse("user:knows:user");
  private static final Plan USERS = Plan.nodes("all").nodeType("user").batchSize(2).noShuffle();

  @TempDir Path folder;
  private Path file;

  /** Items have no keys. */
  private final Graph shop =
      Graph.builder()
          .nodeColumn("user", "key", Column.of(List.of("007", "=1+1", "é,\"x\"")))
          .nodes("item", 6)
          .edges(BUYS, new int[] {2, 0, 0}, new int[] {1, 5, 3})
          .edgeColumn(BUYS, "time", Column.of(new long[] {10, 20, 30}))
          .edges(KNOWS, new int[] {2}, new int[] {0})
          .build();

  @BeforeEach
  void nameTheFile() {
    file = folder.resolve("out.csv");
  }

  private static void writePositions(PredictionWriter out, Batch batch) {
    out.write(batch, "at", batch.seeds().column("input_id"));
  }

  /** Writes two epochs, and gives the lines with no quotes. */
  private List<String> lines(PredictionWriter writer, SampleSource source, Plan plan)
      throws IOException {
    try (PredictionWriter out = writer;
        Loader loader = Loader.of(source, plan)) {
      loader.forEach(0, 2, batch -> writePositions(out, batch));
      assertThat(out.finish()).isEqualTo(Files.readAllLines(file).size() - 1);
    }
    assertThat(folder.toFile().list()).containsExactly("out.csv");
    return Files.readString(file).replace("\"", "").lines().toList();
  }

  private List<String> lines(Plan plan) throws IOException {
    return lines(PredictionWriter.create(file, plan, shop.info()), SampleSource.of(shop), plan);
  }

  @Test
  void eachSeedIsWrittenOnceHoweverItIsShuffled() throws IOException {
    assertThat(lines(USERS.columns("key").shuffle(3)))
        .containsExactlyInAnyOrder("key,at", "007,0", "'=1+1,1", "é,x,2");
  }

  @Test
  void aKeyThatATableRepeatsHasARowForEachOfItsSeeds() throws IOException {
    Frame table =
        Frame.of(
            3,
            Map.of(
                "key",
                Column.of(List.of("007", "007", "007")),
                "time",
                Column.of(new long[] {5, 5, 25})));
    assertThat(lines(USERS.seedTable(table).time("time").columns("key")))
        .containsExactly("key,time,at", "007,5,0", "007,5,1", "007,25,2");
  }

  @Test
  void idsAreCalledKeysOnlyWhereTheGraphIsKnownToHaveNoOthers() throws IOException {
    assertThat(lines(USERS)).containsExactly("n_id,at", "0,0", "1,1", "2,2");
    assertThat(lines(USERS.nodeType("item"))).startsWith("key,at", "0,0");
    assertThat(lines(PredictionWriter.create(file), SampleSource.of(shop), USERS))
        .startsWith("n_id,at");
    assertThat(lines(Plan.links(BUYS).noShuffle())).startsWith("src_n_id,dst,at", "2,1,0");
  }

  @ParameterizedTest
  @CsvSource({"IN, BINARY", "OUT, BINARY", "IN, TRIPLET", "OUT, TRIPLET"})
  void aLinkRunsFromItsSourceWhateverThePlan(Direction direction, NegativeMode mode)
      throws IOException {
    Plan plan =
        Plan.links(BUYS)
            .direction(direction)
            .negativeMode(mode)
            .negatives(2)
            .columns("key")
            .batchSize(2)
            .noShuffle();
    assertThat(lines(plan)).containsExactly("src,dst,at", "é,x,1,0", "007,5,1", "007,3,2");
    assertThat(lines(plan.time("time")))
        .containsExactly("src,dst,time,at", "é,x,1,10,0", "007,5,20,1", "007,3,30,2");
    assertThat(lines(plan.with(PlanKey.LINKS, "knows"))).containsExactly("src,dst,at", "é,x,007,0");
  }

  @Test
  void pairsNeedTheirPlan() {
    assertThatThrownBy(
            () -> lines(PredictionWriter.create(file), SampleSource.of(shop), Plan.links(BUYS)))
        .hasMessageContaining("create(file, plan");
  }

  @Test
  void aGraphHasItsKeyOrElseItsPlace() throws IOException {
    Graph pair = Graph.builder().edges(new int[] {0}, new int[] {1}).build();
    SampleSource list =
        SampleSource.of(
            GraphList.of(List.of(pair, pair))
                .withColumn("key", Column.of(List.of("a", "b")))
                .union());
    assertThat(lines(PredictionWriter.create(file), list, Plan.graphs("all")))
        .containsExactly("g_id,at", "0,0", "1,1");
    assertThat(lines(PredictionWriter.create(file), list, Plan.graphs("all").columns("key")))
        .containsExactly("key,at", "a,0", "b,1");
  }

  @Test
  void anOwnSamplerNeedsNoInputIds() throws IOException {
    SampleSource own =
        SampleSource.of(
            shop,
            3,
            (epoch, number) ->
                Sample.builder().nodes("item", new int[] {(int) number + 2}, 1).build());
    assertThat(lines(PredictionWriter.create(file), own, Plan.nodes()))
        .containsExactly("n_id,at", "2,0", "3,0", "4,0");
  }

  @Test
  void parquetHoldsManyRowsWithTheirTextAndVectorsAsTheyAre() throws SQLException {
    int count = 40_000;
    Graph graph =
        Graph.builder()
            .nodeColumn(
                "key", Column.of(IntStream.range(0, count).mapToObj(id -> "=0000" + id).toList()))
            .nodeColumn("x", Column.of(IntStream.range(0, 2 * count).asDoubleStream().toArray(), 2))
            .build();
    Path parquet = folder.resolve("it's.PARQUET");
    try (PredictionWriter out = PredictionWriter.create(parquet);
        Loader loader = Loader.of(graph, Plan.nodes("all").columns("key", "x"))) {
      loader.forEach(0, 2, batch -> out.write(batch, "scores", batch.nodes().column("x")));
      out.finish();
    }
    try (Connection database = DuckDb.connect();
        Statement statement = database.createStatement();
        ResultSet counts =
            statement.executeQuery(
                "SELECT count(*), count(DISTINCT key) FILTER (key = '=0000' || (scores[2]::INT //"
                    + " 2)) FROM read_parquet("
                    + DuckDb.target(parquet)
                    + ")")) {
      counts.next();
      assertThat(List.of(counts.getInt(1), counts.getInt(2))).containsOnly(count);
    }
  }

  @Test
  void aWrongCallLeavesTheOldFileAndNothingElse() throws IOException {
    Files.writeString(file, "old");
    try (Loader users = Loader.of(shop, USERS);
        Loader others = Loader.of(shop, Plan.nodeIds(2, 1).nodeType("user"));
        Batch batch = users.epoch(0).blockFirst();
        Batch other = others.epoch(0).blockFirst()) {
      Map<String, Consumer<PredictionWriter>> mistakes =
          Map.of(
              "2 seeds, but the values have 3",
                  out -> out.write(batch, "at", Column.of(new long[3])),
              "Give every batch the same", out -> out.write(batch, "more", Column.of(new long[2])),
              "another name", out -> out.write(batch, "N_ID", Column.of(new long[2])),
              "one plan", out -> writePositions(out, other));
      mistakes.forEach(
          (cause, mistake) -> {
            try (PredictionWriter out = PredictionWriter.create(file)) {
              writePositions(out, batch);
              assertThatThrownBy(() -> mistake.accept(out))
                  .isInstanceOf(IllegalArgumentException.class)
                  .hasMessageContaining(cause);
              assertThatThrownBy(out::finish).isInstanceOf(IllegalStateException.class);
            }
          });
    }
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("out.csv");
  }

  @Test
  void aFileThatCannotBeWrittenIsRefusedAtOnce() throws IOException {
    assertThatThrownBy(() -> PredictionWriter.create(folder.resolve("out.txt")))
        .hasMessageContaining(".csv or .parquet");
    assertThatThrownBy(() -> PredictionWriter.create(folder.resolve("no/out.csv")))
        .hasMessageContaining("no such file or folder");
    Files.createDirectory(file);
    assertThatThrownBy(() -> PredictionWriter.create(file)).hasMessageContaining("is a folder");
  }
}
