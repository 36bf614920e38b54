package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The public datasets, from their raw files. */
@Tag("slow")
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
}
