package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OgbImportTest {
  @TempDir Path folder;

  private Dataset oneGraph(String name) {
    return new Dataset(folder.resolve(name))
        .with("raw/num-node-list.csv.gz", "3")
        .with("raw/num-edge-list.csv.gz", "2")
        .with("raw/edge.csv.gz", "0,1|2,1");
  }

  @Test
  void aNodeDatasetKeepsItsFeaturesLabelsAndSplits() {
    assertThat(
            oneGraph("ogbn_arxiv")
                .with("raw/node-feat.csv.gz", "1,0.5|2,3|4,5")
                .with("raw/node_year.csv.gz", "2013|2015|2020")
                .with("raw/node-label.csv.gz", "2.0|\"\"|0.0")
                .with("split/time/train.csv.gz", "2|0")
                .with("split/time/valid.csv.gz", "1")
                .read())
        .isEqualTo(
            Dataset.values(
                """
                node = 3
                node.x = 1.0,0.5 2.0,3.0 4.0,5.0
                node.node_year = 2013 2015 2020
                node.y = 2 -1 0 of [0, 1, 2]
                node@train = 2 0
                node@val = 1
                node:edge:node = 0>1 2>1
                """));
  }

  @ParameterizedTest
  @CsvSource({
    "ogbn-arxiv, false",
    "arxiv, false",
    "ogbn_products, true",
    "proteins, true",
    "ogbl_collab, true",
    "citation-v2, false",
    "ogbl_biokg, false",
    "ogbl_ddi, true",
    "hiv, true",
    "ogbg_molpcba_pyg, true",
    "code2, false"
  })
  void theFoldersNameSaysWhetherReverseEdgesAreAdded(String name, boolean added) {
    assertThat(oneGraph(name).read())
        .containsEntry("node:edge:node", added ? "0>1 2>1 1>0 1>2" : "0>1 2>1");
  }

  @ParameterizedTest
  @CsvSource({"edge_year, 2001, 2005", "edge_reltype, 3, 4", "edge_time, 0.5, 1.5"})
  void edgesOfAnotherYearOrKindAreNotEachOthersReverses(String column, String one, String other) {
    assertThat(
            oneGraph("ogbl_collab")
                .with("raw/num-edge-list.csv.gz", "4")
                .with("raw/edge.csv.gz", "0,1|1,0|1,2|2,1")
                .with("raw/" + column + ".csv.gz", String.join("|", one, other, one, one))
                .read())
        .containsEntry("node:edge:node", "0>1 1>0 1>2 2>1 1>0 0>1")
        .containsEntry("edge." + column, String.join(" ", one, other, one, one, one, other));
  }

  @Test
  void anUnknownNameNeedsTheUsersChoiceWhichAlwaysWins() {
    assertThatThrownBy(oneGraph("mine")::read)
        .hasMessageEndingWith("Pass undirected(true) or undirected(false).");
    assertThat(oneGraph("mine").read("", files -> files.undirected(true)))
        .containsEntry("node:edge:node", "0>1 2>1 1>0 1>2");
    assertThat(oneGraph("products").read("", files -> files.undirected(false)))
        .containsEntry("node:edge:node", "0>1 2>1");
  }

  @Test
  void aGraphDatasetIsAListWithSplitsOfGraphs() {
    assertThat(
            oneGraph("ogbg_moltox21")
                .with("raw/num-node-list.csv.gz", "2|1|3")
                .with("raw/num-edge-list.csv.gz", "1|0|1")
                .with("raw/edge-feat.csv.gz", "1,2|3,4")
                .with("raw/graph-label.csv.gz", "1.0,|,|0.0,1.0")
                .with("split/scaffold/valid.csv.gz", "2|0")
                .read())
        .isEqualTo(
            Dataset.values(
                """
                node = 6
                node:edge:node = 0>1 1>0 5>4 4>5
                edge.edge_attr = 1,2 1,2 3,4 3,4
                graph.y = 1,-1 -1,-1 0,1 of [0, 1]
                graph@val = 2 0
                ptr node = 0 2 3 6
                ptr node:edge:node = 0 2 2 4
                """));
  }

  @ParameterizedTest
  @CsvSource({"esol, -0.77", "code2, get item"})
  void labelsThatAreNoClassesStayAsTheyAre(String name, String label) {
    assertThat(oneGraph(name).with("raw/graph-label.csv.gz", label).read())
        .containsEntry("graph.y", label);
  }

  @Test
  void aTypedDatasetHasAFolderForEachType() {
    assertThat(
            new Dataset(folder.resolve("mag"))
                .with("raw/num-node-dict.csv.gz", "author,paper|3,2")
                .with("raw/triplet-type-list.csv.gz", "author,writes,paper")
                .with("raw/relations/author___writes___paper/edge.csv.gz", "2,1|0,0")
                .with("raw/relations/author___writes___paper/num-edge-list.csv.gz", "2")
                .with("raw/relations/author___writes___paper/edge_reltype.csv.gz", "4|4")
                .with("raw/node-feat/paper/node-feat.csv.gz", "0.5|1.5")
                .with("raw/node-label/paper/node-label.csv.gz", "1|0")
                .with("split/time/paper/test.csv.gz", "1")
                .read())
        .isEqualTo(
            Dataset.values(
                """
                author = 3
                paper = 2
                paper.x = 0.5 1.5
                paper.y = 1 0 of [0, 1]
                paper@test = 1
                author:writes:paper = 2>1 0>0
                writes.edge_reltype = 4 4
                """));
  }

  @Test
  void pickledLinkSplitsGetANotice() {
    Dataset files = oneGraph("ddi").with("split/target/train.pt", "pickle");
    files.read();
    assertThat(files.notices())
        .anyMatch(line -> line.contains("train.pt is not read, since it is a Python pickle"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          raw/edge.csv.gz => 0,1|3,1 => edge.csv.gz, line 2, column 1: "3" is not a node from 0 to 2
          raw/edge.csv.gz => 0,1 => edge.csv.gz has 1 lines of data, for 2 edges
          raw/edge.csv.gz => 0,1|0,1|0,1 => edge.csv.gz has 3 lines of data, for 2 edges
          raw/num-edge-list.csv.gz => 999999999999 => has 2 lines of data, for 999,999,999,999 edges
          raw/num-edge-list.csv.gz => 1|1 => has 2 lines of data, for 1 graphs
          raw/num-node-list.csv.gz => 2000000000 => declares 2,000,000,000 nodes
          raw/num-node-list.csv.gz => -1 => line 1, column 1: "-1" is not a count of nodes
          raw/node-feat.csv.gz => 1,2|3 => node-feat.csv.gz, line 2: it has 1 values, and needs 2
          split/time/test.csv.gz => 3 => test.csv.gz, line 1, column 1: "3" is not a node
          raw/data.npz => PK => binary layout, which is not read
          """)
  void badInputNamesItsPlace(String file, String lines, String message) {
    assertThatThrownBy(oneGraph("arxiv").with(file, lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining(message);
  }
}
