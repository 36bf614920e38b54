package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.GraphList;
import io.graphflux.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuImportTest {
  @TempDir Path folder;

  private Dataset tiny() {
    return new Dataset(folder.resolve("T"))
        .with("T_A.txt", "3, 4|1, 2|2, 1")
        .with("T_graph_indicator.txt", "1|1|2|2|2")
        .with("T_node_attributes.txt", " 0.5| -2|3|4|5")
        .with("T_node_labels.txt", "1|2|1|1|2")
        .with("T_edge_labels.txt", "0|1|1");
  }

  @Test
  void labelsBecomeOneHotAfterAttributesAndGraphClassesAreSorted() {
    assertThat(tiny().with("T_graph_labels.txt", "1\r|-1\r").read())
        .isEqualTo(
            Dataset.values(
                """
                node = 5
                node.x = 0.5,1.0,0.0 -2.0,0.0,1.0 3.0,1.0,0.0 4.0,1.0,0.0 5.0,0.0,1.0
                node:edge:node = 0>1 1>0 2>3
                edge.edge_attr = 0.0,1.0 0.0,1.0 1.0,0.0
                graph.y = 1 0 of [-1, 1]
                ptr node = 0 2 5
                ptr node:edge:node = 0 2 3
                """));
  }

  @Test
  void graphAttributesStayAsTheyAre() {
    Dataset files = tiny().with("T_graph_attributes.txt", "7|-3");
    assertThat(files.read()).containsEntry("graph.y", "7.0 -3.0");
    assertThat(files.with("T_graph_labels.txt", "2|1").read())
        .containsEntry("graph.y", "1 0 of [1, 2]")
        .containsEntry("graph.graph_attr", "7.0 -3.0");
  }

  @Test
  void anEmptyFeatureIsFilledOnlyWhenAsked() {
    Dataset files = tiny().with("T_edge_attributes.txt", "1,2|,|5,6");
    assertThatThrownBy(files::read).hasMessageContaining("line 2, column 1: the feature is empty");
    assertThat(files.read("", options -> options.missingFeatures(MissingFeatures.ZERO)))
        .containsEntry("edge.edge_attr", "0.0,0.0,0.0,1.0 5.0,6.0,0.0,1.0 1.0,2.0,1.0,0.0");
    assertThat(files.notices()).anyMatch(line -> line.endsWith("filled in 2 empty features."));
  }

  @ParameterizedTest
  @CsvSource({
    "MUTAG, 188, 3371, 7442, 7, -1, 1, 125",
    "PROTEINS, 1113, 43471, 162088, 4, 1, 2, 450"
  })
  void publishedDatasetsHaveTheirKnownCounts(
      String name,
      int graphs,
      int nodes,
      int edges,
      int width,
      String first,
      String second,
      int ofSecond) {
    Path source =
        Path.of(System.getProperty("graphflux.checkout", "../.."), "../shared/data", name);
    assumeTrue(Files.exists(source), "The dataset is not at " + source);
    GraphImport.of(source).into(folder.resolve("store"));
    try (GraphList list = Store.openList(folder.resolve("store"))) {
      assertThat(list.size()).isEqualTo(graphs);
      assertThat(list.union().nodes().length()).isEqualTo(nodes);
      assertThat(list.union().edges().length()).isEqualTo(edges);
      assertThat(list.union().nodes().column("x").type().width()).isEqualTo(width);
      assertThat(list.columns().column("y").type().classes()).containsExactly(first, second);
      assertThat(Arrays.stream(list.columns().column("y").toLongArray()).sum()).isEqualTo(ofSecond);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          A => 1, 2|6, 1 => line 2, column 1: "6" is not a node from 1 to 5
          A => 1, 3 => line 1, column 2: "3" is not a node of the same graph, from 1 to 2
          A => 1, 2, 3 => line 1: it has 3 values, and needs 2
          graph_indicator => 1|2|1|2|2 => line 3, column 1: graph 1 follows graph 2
          graph_indicator => % none => has 0 nodes
          node_labels => 1|2 => has 2 lines of data, for 5 nodes
          node_labels => 1|2|1|1|2000000000 => make a one-hot vector of more than 65,536
          node_labels => 1|2.5 => line 2, column 1: "2.5" is not a whole number
          node_attributes => 1|x => line 2, column 1: "x" is not a finite number
          node_attributes => 1e60 => line 1, column 1: "1e60" is not a number that float32 holds
          graph_labels => 1|2|3 => has 3 lines of data, for 2 graphs
          """)
  void badInputNamesItsPlace(String part, String lines, String message) {
    assertThatThrownBy(tiny().with("T_" + part + ".txt", lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("T_" + part + ".txt", message);
  }
}
