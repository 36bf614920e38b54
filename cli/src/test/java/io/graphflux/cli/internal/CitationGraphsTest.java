package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The public datasets, from their raw files. */
class CitationGraphsTest {
  @TempDir Path folder;

  private Path importCiteseer(String flags) {
    Path data = Call.shared("data/citeseer");
    Path store = folder.resolve("citeseer");
    Call.output(
        "import --edges",
        data.resolve("citeseer.cites"),
        "--nodes",
        data.resolve("citeseer.content.gz"),
        "--features 2..3704 --label 3705",
        flags,
        store);
    return store;
  }

  @ParameterizedTest
  @CsvSource({
    "--missing-nodes add, 3327, 4732",
    "--missing-nodes drop, 3312, 4715",
    "--missing-nodes drop --drop-self-loops --undirected, 3312, 9072"
  })
  void citeseerHasItsPublishedCounts(String flags, int nodes, int edges) {
    try (Graph graph = Store.open(importCiteseer(flags))) {
      assertThat(graph.info().nodeCount()).isEqualTo(nodes);
      assertThat(graph.info().edgeCount()).isEqualTo(edges);
      float[] x = graph.nodes().column("x").toFloatArray();
      assertThat(IntStream.range(0, x.length).filter(i -> x[i] == 1).count()).isEqualTo(105_165);
      assertThat(graph.nodes().column("y").type().classes())
          .containsExactly("AI", "Agents", "DB", "HCI", "IR", "ML");
    }
  }

  @Test
  void coraFromTwoWorkersComesWithinTwoPointsOfPyg() throws IOException {
    Path data = Call.shared("data/cora");
    double pyg =
        new ObjectMapper()
            .readTree(Call.shared("golden/accuracy.json").toFile())
            .at("/tasks/cora_sage/mean")
            .doubleValue();
    Path store = folder.resolve("cora");
    assertThat(
            Call.output(
                "import --edges",
                data.resolve("cora.cites"),
                "--nodes",
                data.resolve("cora.content"),
                "--features 2..1434 --label 1435 --undirected",
                store))
        .startsWith("2,708 nodes, 10,556 edges");
    double sum = 0;
    for (int seed = 0; seed < 10; seed++) {
      Call.output("split", store, "--per-class 20 --val-count 500 --test-count 1000 --seed", seed);
      try (Graph graph = Store.open(store);
          Worker a = Worker.start(graph, 0);
          Worker b = Worker.start(graph, 0)) {
        String report =
            Call.output(
                "train --workers",
                a.address() + "," + b.address(),
                "--batch-size 64 --eval-fanout -1,-1 --json --seed",
                seed);
        sum += new ObjectMapper().readTree(report).get("test_accuracy").doubleValue();
      }
    }
    assertThat(pyg).isPositive();
    assertThat(sum / 10).isGreaterThanOrEqualTo(pyg - 0.02);
  }
}
