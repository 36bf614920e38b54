package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NpyImportTest {
  @TempDir Path folder;

  private Path save(String name, String descr, boolean fortran, String shape, long... bits)
      throws IOException {
    return Files.write(
        Files.createDirectories(folder.resolve("arrays")).resolve(name + ".npy"),
        ArrayFiles.npy(descr, fortran, shape, bits));
  }

  private Path saveEdges() throws IOException {
    return save("edge_index", "<i8", false, "2, 3", 2, 0, 1, 1, 2, 0);
  }

  private Imported run() {
    return Imported.by(GraphImport.of(folder.resolve("arrays")), folder);
  }

  @Test
  void arraysBecomeColumnsAndSplits() throws IOException {
    saveEdges();
    save(
        "x",
        "<f4",
        false,
        "4, 1, 2",
        LongStream.range(0, 8).map(value -> Float.floatToIntBits(value)).toArray());
    save("y", "<i8", false, "4,", 3, 1, 3, -1);
    save("edge_weight", "|u1", false, "3,", 200, 1, 2);
    save("train_idx", "<i8", false, "2,", 3, 0);
    save("test_idx", "|b1", false, "4,", 0, 1, 0, 0);
    Imported graph = run();
    assertThat(graph.edges()).containsExactly("2>1", "0>2", "1>0");
    assertThat(graph.nodeColumns().get("x").type()).hasToString("float32[1, 2]");
    assertThat(graph.nodeColumns().get("x").toFloatArray()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    assertThat(graph.nodeColumns().get("y").toLongArray()).containsExactly(3, 1, 3, -1);
    assertThat(graph.edgeColumns().get("edge_weight").toLongArray()).containsExactly(200, 1, 2);
    assertThat(graph.info().nodeTypes().get("node").splits())
        .isEqualTo(Map.of("train", 2L, "test", 1L));
  }

  @Test
  void theNodeCountIsTheDeclaredOneOrElseTheLargestIdPlusOne() throws IOException {
    saveEdges();
    assertThat(run().keys()).hasSize(3);
    Files.writeString(folder.resolve("arrays/meta.json"), "{\"num_nodes\": 5}");
    assertThat(run().keys()).hasSize(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {"<f8; 0,", "<i8; 0,", "<f8; 2, 0", "<i8; 0, 2"})
  void anEmptyListOfAnyTypeIsNoEdgesOrAnEmptySplit(String descr, String shape) throws IOException {
    save("edge_index", descr, false, shape);
    save("val_idx", descr, false, "0,");
    save("y", "<i8", false, "2,", 0, 1);
    Imported graph = run();
    assertThat(graph.edges()).isEmpty();
    assertThat(graph.keys()).hasSize(2);
    assertThat(graph.info().nodeTypes().get("node").splits()).isEqualTo(Map.of("val", 0L));
  }

  @Test
  void narrowEdgeTypesTellReversesApart() throws IOException {
    save("edge_index", "<i8", false, "2, 2", 0, 1, 1, 0);
    save("edge_type", "|i1", false, "2,", 3, 4);
    assertThat(new Dataset(folder.resolve("arrays")).read("", files -> files.undirected(true)))
        .containsEntry("node:edge:node", "0>1 1>0 1>0 0>1")
        .containsEntry("edge.edge_type", "3 4 3 4");
  }

  @Test
  void theBenchmarksArraysAreUndirectedAndHaveASplitForEachMask() throws IOException {
    Files.copy(
        Dataset.PUBLISHED.resolve("numpy.npz"),
        Files.createDirectory(folder.resolve("d")).resolve("g.npz"));
    Dataset files = new Dataset(folder.resolve("d"));
    assertThat(files.read("g.npz", options -> options))
        .isEqualTo(
            Dataset.values(
                """
                node = 3
                node.x = 1.0,2.0 3.0,4.0 5.0,6.0
                node.y = 1 0 1
                node@train = 0
                node@val = 1
                node@test = 2
                node@split1_train = 1
                node@split1_val = 2
                node@split1_test = 0
                node:edge:node = 0>1 0>2 1>0 2>0
                """));
    assertThat(files.read("g.npz", options -> options.undirected(false)))
        .containsEntry("node:edge:node", "0>1 0>2");
  }

  @Test
  void masksWithARowForEachNodeAreRefused() throws IOException {
    ArrayFiles files = new ArrayFiles(folder);
    Path archive =
        files.archiveOf(
            Map.of(
                "edges", ArrayFiles.edgeIndex(0, 1),
                "node_features", ArrayFiles.longs(1, 2, 3),
                "val_masks", ArrayFiles.npy("|b1", false, "3, 1", 1, 0, 0)),
            true);
    assertThatThrownBy(() -> files.load(archive))
        .hasMessageContaining("val_masks.npy: masks are booleans of shape (k, 3)");
  }

  @Test
  void byteOrderMemoryOrderAndTranspositionChangeNothing() throws IOException {
    List<String> edges = List.of("2>1", "0>2", "1>0");
    save("x", ">u2", true, "3, 2", 1, 3, 5, 2, 4, 60_000);
    save("edge_index", ">i4", false, "2, 3", 2, 0, 1, 1, 2, 0);
    assertThat(run().edges()).isEqualTo(edges);
    assertThat(run().nodeColumns().get("x").toLongArray()).containsExactly(1, 2, 3, 4, 5, 60_000);
    save("edge_index", "<i8", true, "2, 3", 2, 1, 0, 2, 1, 0);
    assertThat(run().edges()).isEqualTo(edges);
    save("edge_index", "<u4", false, "3, 2", 2, 1, 0, 2, 1, 0);
    assertThat(run().edges()).isEqualTo(edges);
    save("edge_index", "<i8", true, "3, 2", 2, 0, 1, 1, 2, 0);
    assertThat(run().edges()).isEqualTo(edges);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          x          ; <i8 ; 2,                 ; 2 ; Edge 0 of node:edge:node starts at node id 2, but the ids of type "node" run from 0 to 1
          x          ; <i8 ; 3, 99999999999     ; 3 ; needs 2399999999976 bytes, but it has 24
          x          ; <c8 ; 3,                 ; 3 ; neither numbers, booleans nor text
          edge_attr  ; <f4 ; 2,                 ; 2 ; a row for each of the graph's 3 edges
          edge_index ; <f4 ; 2, 1               ; 2 ; an edge index is int32 or int64
          val_idx    ; <i8 ; 4,                 ; 4 ; Split "val" has node id 3
          """)
  void anArrayThatDoesNotFitIsNamed(
      String name, String descr, String shape, int elements, String message) throws IOException {
    saveEdges();
    save(name, descr, false, shape, LongStream.range(0, elements).toArray());
    assertThatThrownBy(this::run)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("arrays", message);
  }

  @Test
  void aDamagedFileGivesAGraphOrOneLine() throws IOException {
    Path file = saveEdges();
    save("y", "<i8", false, "3,", 0, 1, 0);
    assertThat(new ArrayFiles(folder).shareRefused(folder.resolve("arrays"), file, 0, 200))
        .isGreaterThan(0.75);
  }
}
