package io.graphflux.files.internal.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import io.graphflux.files.GraphImport;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablesFileTest {
  @TempDir Path folder;

  @BeforeEach
  void writeTables() throws IOException {
    Files.writeString(
        folder.resolve("papers.csv"), "id,a,b,topic,venue,note\np1,1,2,db,v1,x\np2,3,4,ml,,y\n");
    Files.writeString(folder.resolve("cites.txt"), "2020-01-01|p1|p2|7\n");
    Files.writeString(folder.resolve("train.txt"), "p2\np1\n");
  }

  @Test
  void tablesAreReadAsDescribed() throws IOException {
    Path store = folder.resolve("store");
    importOf(
            """
            version: 1
            undirected: true
            time_unit: ms
            nodes:
              - {file: papers.csv, type: paper, key: id, features: [a, 3], label: topic, skip: note,
                 foreign_keys: {venue: {relation: in, type: venue}}, splits: {train: train.txt}}
            edges:
              file: cites.txt
              relation: paper:cites:paper
              header: false
              separator: "|"
              source: 2
              destination: 3
              time: 1
              types: {4: int8}
              names: {1: time, 4: weight}
            """)
        .into(store);
    try (Graph graph = Store.open(store)) {
      assertThat(graph.nodes("paper").columns()).containsOnlyKeys("key", "x", "y");
      assertThat(graph.nodes("paper").column("x").toFloatArray()).containsExactly(1, 2, 3, 4);
      assertThat(graph.split("paper", "train").toIntArray()).containsExactly(1, 0);
      assertThat(graph.info().relations().keySet().stream().map(Relation::toString))
          .containsExactlyInAnyOrder("paper:in:venue", "venue:rev_in:paper", "paper:cites:paper");
      Frame cites = graph.edges(Relation.parse("paper:cites:paper"));
      assertThat(cites.column("time").toLongArray())
          .containsExactly(1577836800000L, 1577836800000L);
      assertThat(cites.column("weight").type()).hasToString("int8");
    }
  }

  @Test
  void theUsersOwnOptionsComeFirst() throws IOException {
    GraphImport files =
        importOf("{undirected: true, edges: {file: cites.txt, source: 2, destination: 3}}");
    assertThat(files.undirected(false).into(folder.resolve("store")).edgeCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{version: 2, novel: 1}|has version 2, and this GraphFlux reads 1",
        "{}|names no table",
        "{node: []}|unknown key \"node\"",
        "nodes: [{file: papers.csv, source: 1}]|unknown key \"nodes[0].source\"",
        "nodes: [{type: a}]|\"nodes[0].file\" is missing",
        "nodes: [{file: papers.csv, key: [1]}]|\"nodes[0].key\" must be text",
        "nodes: {file: papers.csv, header: 1}|\"nodes.header\" must be true or false",
        "nodes: {file: papers.csv, separator: ab}|a separator is",
        "nodes: {file: papers.csv, types: {a: float}}|unknown dtype \"float\"",
        "nodes: {file: papers.csv, label: z}|has no column \"z\"",
        "nodes: {file: papers.csv, key: topic, splits: {a: train.txt}}|line 1, column 1: \"p2\" is"
            + " not a node",
        "nodes: {file: absent.csv}|absent.csv: no such file",
        "nodes: [|not valid YAML"
      })
  void aMistakeIsNamedInOneLine(String description, String message) throws IOException {
    GraphImport files = importOf(description);
    assertThatThrownBy(() -> files.into(folder.resolve("store")))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(folder.toString(), message)
        .hasMessageNotContaining("\n");
  }

  private GraphImport importOf(String description) throws IOException {
    return GraphImport.of(Files.writeString(folder.resolve("tables.yml"), description));
  }
}
