package io.graphflux.files;

import static io.graphflux.files.ArrayFiles.edgeIndex;
import static io.graphflux.files.ArrayFiles.edges;
import static io.graphflux.files.ArrayFiles.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphBoltTest {
  private static final String HOMOGENEOUS =
      """
      graph:
        nodes: [{num: 3}]
        edges: [{format: csv, path: edges.csv}]
      feature_data:
        - {domain: node, name: feat, format: numpy, path: three.npy}
      tasks:
        - train_set: [{data: [{name: seeds, format: numpy, path: pairs.npy}]}]
      """;

  private final ArrayFiles files;

  GraphBoltTest(@TempDir Path folder) {
    files = new ArrayFiles(folder);
  }

  private GraphList load(String metadata) throws IOException {
    Path folder =
        files.folderOf(
            Map.of(
                "pairs",
                edgeIndex(1, 0, 2, 1),
                "three",
                longs(4, 5, 6),
                "two",
                longs(2, 0),
                "classes",
                longs(7, 8)));
    Files.writeString(folder.resolve("edges.csv"), "2,0\n0,1\n");
    Files.writeString(folder.resolve("metadata.yaml"), metadata);
    return files.load(folder);
  }

  @Test
  void aHomogeneousDatasetLoadsWithoutItsLinkTask() throws IOException {
    try (GraphList list = load(HOMOGENEOUS)) {
      assertThat(edges(list.union(), Relation.DEFAULT)).containsExactly("2>0", "0>1");
      assertThat(list.union().nodes().column("feat").toIntArray()).containsExactly(4, 5, 6);
      assertThat(files.notices).anyMatch(line -> line.contains("lists links"));
    }
  }

  @Test
  void aNodeTasksSetsBecomeSplitsAndLabels() throws IOException {
    try (GraphList list =
        load(
            """
            graph:
              nodes: [{type: author, num: 2}, {type: paper, num: 3}]
              edges: [{type: "author:writes:paper", format: numpy, path: pairs.npy}]
            feature_data:
              - {domain: edge, type: "author:writes:paper", name: w, format: numpy, path: two.npy}
            tasks:
              - validation_set:
                  - type: paper
                    data:
                      - {name: seeds, format: numpy, path: two.npy}
                      - {name: labels, format: numpy, path: classes.npy}
            """)) {
      Graph graph = list.union();
      assertThat(edges(graph, Relation.parse("author:writes:paper"))).containsExactly("1>2", "0>1");
      assertThat(graph.edges().column("w").toIntArray()).containsExactly(2, 0);
      assertThat(graph.split("paper", "val").toIntArray()).containsExactly(2, 0);
      assertThat(graph.nodes("paper").column("y").toIntArray()).containsExactly(8, -1, 7);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          numpy, path: three ; torch, path: three ; numpy.save
          three.npy          ; ../three.npy       ; "../three.npy" is not inside
          three.npy          ; two.npy            ; each of the graph's 3 nodes
          graph:             ; graph_topology:    ; preprocessed
          """)
  void whatCannotBeReadIsNamed(String from, String to, String message) {
    assertThatThrownBy(() -> load(HOMOGENEOUS.replace(from, to)))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("arrays", message);
  }
}
