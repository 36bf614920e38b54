package io.graphflux.files;

import static io.graphflux.files.ArrayFiles.edgeIndex;
import static io.graphflux.files.ArrayFiles.edges;
import static io.graphflux.files.ArrayFiles.longs;
import static io.graphflux.files.ArrayFiles.npy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NpyLayoutsTest {
  private static final Map<String, byte[]> TYPED =
      Map.of(
          "edge_index__author__writes__paper", edgeIndex(1, 0, 2, 1),
          "year__author__writes__paper", longs(2001, 2002),
          "x__author", longs(7, 8),
          "x__paper", longs(4, 5, 6),
          "y", longs(0, 1, 0),
          "valid_idx", longs(2));
  private static final Map<String, byte[]> LIST =
      Map.of(
          "node_ptr", longs(0, 2, 5),
          "edge_ptr", longs(0, 1, 3),
          "edge_index", edgeIndex(0, 2, 1, 1, 0, 2),
          "edge_attr", longs(7, 8, 9),
          "x", longs(1, 2, 3, 4, 5),
          "y", longs(1, 0),
          "train_idx", longs(1));
  private static final Map<String, byte[]> CITATIONS =
      Map.of(
          "adj_data", longs(1, 1),
          "adj_indices", longs(1, 0),
          "adj_indptr", longs(0, 1, 2),
          "adj_shape", longs(2, 2),
          "attr_data", longs(5, 6, 1),
          "attr_indices", longs(2, 0, 0),
          "attr_indptr", longs(0, 1, 3),
          "attr_shape", longs(2, 3),
          "labels", longs(1, 0),
          "idx_to_node", npy("|O8", false, ""));

  private final ArrayFiles files;

  NpyLayoutsTest(@TempDir Path folder) {
    files = new ArrayFiles(folder);
  }

  @Test
  void namesGiveTypesAndTheLabelsLengthGivesTheTarget() throws IOException {
    try (GraphList list = files.load(files.folderOf(TYPED))) {
      Graph graph = list.union();
      Relation writes = Relation.parse("author:writes:paper");
      assertThat(edges(graph, writes)).containsExactly("1>2", "0>1");
      assertThat(graph.edges(writes).column("year").toIntArray()).containsExactly(2001, 2002);
      assertThat(graph.nodes("paper").columns()).containsOnlyKeys("x", "y");
      assertThat(graph.split("paper", "val").toIntArray()).containsExactly(2);
    }
  }

  @Test
  void anUnclearTargetIsAskedForAndMetaJsonDecides() throws IOException {
    Path folder = files.folderOf(TYPED);
    Files.write(folder.resolve("x__author.npy"), longs(7, 8, 9));
    assertThatThrownBy(() -> files.load(folder))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("\"target\"");
    Files.writeString(
        folder.resolve("meta.json"),
        "{\"target\": \"paper\", \"num_nodes\": {\"paper\": 3, \"author\": 3}}");
    try (GraphList list = files.load(folder)) {
      assertThat(list.union().info().nodeTypes().keySet()).containsExactly("paper", "author");
      assertThat(list.union().nodes("paper").columns()).containsKey("y");
    }
  }

  @Test
  void pointersMakeAListWhoseEndsCountFromZeroInEachGraph() throws IOException {
    Path folder = files.folderOf(LIST);
    try (GraphList list = files.load(folder)) {
      assertThat(edges(list.get(1), Relation.DEFAULT)).containsExactly("2>0", "1>2");
      assertThat(list.get(1).nodes().column("x").toIntArray()).containsExactly(3, 4, 5);
      assertThat(list.get(1).edges().column("edge_attr").toIntArray()).containsExactly(8, 9);
      assertThat(list.columns().column("y").toIntArray()).containsExactly(1, 0);
      assertThat(list.split("train").toIntArray()).containsExactly(1);
    }
    Files.write(folder.resolve("edge_index.npy"), edgeIndex(0, 4, 3, 1, 2, 4));
    assertThatThrownBy(() -> files.load(folder))
        .hasMessageContainingAll("edge_index.npy", "count from 0 in each graph");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anArchiveGivesTheGraphOfItsFolder(boolean deflated) throws IOException {
    for (Map<String, byte[]> arrays : List.of(TYPED, LIST)) {
      try (GraphList folder = files.load(files.folderOf(arrays));
          GraphList archive = files.load(files.archiveOf(arrays, deflated))) {
        assertThat(archive.union().info().version()).isEqualTo(folder.union().info().version());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"csr, 0>1, 1>1", "csc, 1>0, 1>1", "coo, 1>0, 0>0"})
  void aSparseMatrixsEntryIsAnEdgeFromItsRowToItsColumn(String format, String first, String second)
      throws IOException {
    Map<String, byte[]> arrays =
        Map.of(
            "format",
            npy("|S3", false, "", format.chars().asLongStream().toArray()),
            "shape",
            longs(2, 2),
            "data",
            longs(3, 4),
            "indptr",
            longs(0, 1, 2),
            "indices",
            longs(1, 1),
            "row",
            longs(1, 0),
            "col",
            longs(0, 0));
    try (GraphList list = files.load(files.archiveOf(arrays, true))) {
      assertThat(edges(list.union(), Relation.DEFAULT)).containsExactly(first, second);
      assertThat(list.union().edges().column("weight").toIntArray()).containsExactly(3, 4);
    }
  }

  @Test
  void aCitationArchiveGivesDenseFeaturesAndNamesWhatItLeavesOut() throws IOException {
    try (GraphList list = files.load(files.archiveOf(CITATIONS, true))) {
      assertThat(edges(list.union(), Relation.DEFAULT)).containsExactly("0>1", "1>0");
      assertThat(list.union().nodes().column("x").toFloatArray()).containsExactly(0, 0, 5, 7, 0, 0);
      assertThat(list.union().nodes().column("y").toIntArray()).containsExactly(1, 0);
      assertThat(files.notices).anyMatch(line -> line.contains("left out: idx_to_node"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDamagedArchiveGivesAGraphOrOneLine(boolean deflated) throws IOException {
    Path archive = files.archiveOf(CITATIONS, deflated);
    assertThat(files.shareRefused(archive, archive, 0, 300)).isGreaterThan(0.5);
  }

  @Test
  void aDamagedListGivesAGraphOrOneLine() throws IOException {
    Path folder = files.folderOf(LIST);
    for (String array : LIST.keySet()) {
      assertThat(files.shareRefused(folder, folder.resolve(array + ".npy"), 0, 60))
          .isGreaterThan(0.5);
    }
  }
}
