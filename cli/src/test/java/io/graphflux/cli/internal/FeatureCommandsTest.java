package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From raw files to a model, and from new rows to its answers. */
class FeatureCommandsTest {
  private static final String TRAIN = "--epochs 15 --fanout 1 --lr 0.05 --hidden 8 --json";

  @TempDir Path folder;

  private Path table(String name, String header, IntFunction<String> row) throws IOException {
    return Files.writeString(
        folder.resolve(name),
        IntStream.range(0, 40).mapToObj(row).collect(joining("\n", header + "\n", "\n")));
  }

  private Path imported(String name, Object... flags) {
    Path store = folder.resolve(name);
    Call.output(
        Stream.of(new Object[] {"import"}, flags, new Object[] {store})
            .flatMap(Arrays::stream)
            .toArray());
    return store;
  }

  private double accuracy(Path store, Object... flags) {
    Call.output("split", store, "--train 0.6 --val 0.2");
    return Call.json(
            Stream.of(new Object[] {"train", store, TRAIN}, flags)
                .flatMap(Arrays::stream)
                .toArray())
        .get("test_accuracy")
        .float64();
  }

  private Path loops() throws IOException {
    return table("e.csv", "src_id,dst_id", i -> i + "," + i);
  }

  @Test
  void aDglDatasetWithFeatAndLabelTrains() throws IOException {
    loops();
    table(
        "n.csv",
        "node_id,label,feat",
        i -> i + "," + i % 2 + (i % 2 == 0 ? ",\"[True, False]\"" : ",\"False,True\""));
    Path meta =
        Files.writeString(
            folder.resolve("meta.yaml"),
            "node_data: [{file_name: n.csv}]\nedge_data: [{file_name: e.csv}]");
    Path store = imported("store", meta);
    try (Graph graph = Store.open(store)) {
      assertThat(graph.nodes().column("x").toFloatArray()).startsWith(1, 0, 0, 1);
    }
    assertThat(accuracy(store)).isEqualTo(1);
  }

  @Test
  void edgesWithNoRelationJoinTheTypesThatHaveTheirKeys() throws IOException {
    Path store =
        imported(
            "store",
            "--nodes",
            "user=" + table("u.csv", "id,age", i -> "u" + i + "," + i),
            "--nodes",
            "item=" + table("i.csv", "id", i -> "i" + i),
            "--edges",
            table("e.csv", "src,dst", i -> "u" + i + ",i" + i));
    try (Graph graph = Store.open(store)) {
      assertThat(graph.info().relations()).containsOnlyKeys(Relation.parse("user:edge:item"));
    }
  }

  @Test
  void labelsMayLieInAFileOfTheirOwn() throws IOException {
    Path features = table("n.csv", "id,a,b", i -> i + "," + i % 2 + "," + (1 - i % 2));
    Path labels = table("y.csv", "id,kind", i -> (39 - i) + ",k" + i % 2);
    Path store =
        imported(
            "store",
            "--nodes",
            features,
            "--nodes",
            labels,
            "--edges",
            loops(),
            "--features a,b --label kind");
    assertThat(accuracy(store)).isEqualTo(1);
    assertThat(
            Call.of(
                    "import --nodes",
                    features,
                    "--nodes",
                    labels,
                    "--label kinds",
                    folder.resolve("other"))
                .err())
        .contains("has no column \"kinds\"");
  }

  @Test
  void predictTakesOnlyAStoreWithTheModelsStatisticsAndClasses() throws IOException {
    Path old =
        table("old.csv", "id,pay,kind", i -> i + "," + (90_000 + 900 * (i % 2) + i) + ",k" + i % 2);
    Path rich = table("new.csv", "id,pay,kind", i -> i + "," + (90_900 + i) + ",k1");
    Path model = folder.resolve("model");
    Path out = folder.resolve("out.csv");
    Path store =
        imported("old", "--nodes", old, "--edges", loops(), "--standardize pay --label kind");
    assertThat(accuracy(store, "--save", model)).isEqualTo(1);

    Path own = imported("own", "--nodes", rich, "--edges", loops(), "--standardize pay");
    assertThat(Call.of("predict", own, "--model", model, "--out", out).err())
        .contains("other columns, statistics or categories", "--like");
    Path like = imported("like", "--nodes", rich, "--edges", loops(), "--label kind --like", store);
    Call.output("predict", like, "--model", model, "--out", out);
    assertThat(Files.readAllLines(out).subList(1, 41)).allMatch(line -> line.contains(",\"k1\","));

    Store.update(
        like,
        graph ->
            graph.toBuilder()
                .nodeColumn("y", graph.nodes().column("y").withClasses(List.of("k1", "k2")))
                .build());
    assertThat(Call.of("predict", like, "--model", model, "--out", out).err())
        .contains("the classes k0, k1, but this graph has k1, k2", "--like");
  }

  @Test
  void aTableOfLinksGivesRawColumnsAndNoVectors() throws IOException {
    Path edges =
        table(
            "e.csv",
            "src,dst,sum,kind",
            i -> "a" + i % 3 + ",b" + i + "," + (5000 + 100 * (i % 2)) + ",k" + i % 2);
    Path store = imported("store", "--edges", edges, "--standardize sum --label edge=kind");
    Path model = folder.resolve("model");
    Path out = folder.resolve("out.csv");
    Call.output("train", store, "--links edge", TRAIN, "--save", model);
    Path raw =
        Files.writeString(folder.resolve("raw.csv"), "src,dst,sum\na0,b0,5000\na1,b1,5100\n");
    Call.output("predict", store, "--model", model, "--seed-table", raw, "--out", out);
    assertThat(Files.readString(out).replace("\"", "")).contains("a0,b0,k0", "a1,b1,k1");
    Path vectors = Files.writeString(folder.resolve("made.csv"), "src,dst,edge_attr\na0,b0,5000\n");
    assertThat(
            Call.of("predict", store, "--model", model, "--seed-table", vectors, "--out", out)
                .err())
        .contains("give the table those: sum");
  }

  @Test
  void theFlagsForColumnsTakeAGraphFilesAttributesAndKeepItsGaps() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("g.gml"),
"""
graph [ node [ id 1 age 30 kind 1 ] node [ id 2 age 50 kind 0 ] node [ id 3 ]
edge [ source 1 target 2 ] ]
""");
    try (Graph graph =
        Store.open(
            imported("store", file, "--standardize age --label kind --missing-features mean"))) {
      assertThat(graph.nodes().column("x").toFloatArray()).containsExactly(-1, 1, 0);
      assertThat(graph.nodes().column("y").toLongArray()).containsExactly(1, 0, -1);
    }
  }
}
