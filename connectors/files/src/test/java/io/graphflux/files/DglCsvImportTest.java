package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.GraphFluxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DglCsvImportTest {
  private static final String META =
      "dataset_name: d|node_data:|- file_name: n.csv|edge_data:|- file_name: e.csv";

  @TempDir Path folder;

  private Dataset manyGraphs() {
    return new Dataset(folder.resolve("d"))
        .with("meta.yaml", META + "|graph_data:|  file_name: g.csv")
        .with("n.csv", "graph_id,node_id,age|1,0,10|7,1,21|7,0,20|1,1,11|1,2,12")
        .with("e.csv", "graph_id,src_id,dst_id,w|1,2,0,0.5|7,0,1,1.5")
        .with("g.csv", "graph_id,label|7,1|3,0|1,0");
  }

  @Test
  void nodesAreNumberedByTheirIdsAndQuotedListsAreVectors() {
    Dataset files =
        new Dataset(folder.resolve("d"))
            .with("meta.yaml", META)
            .with("n.csv", ",node_id,feat,train_mask|0,1,\"3,4\",False|1,0,\"1,2\",True")
            .with("e.csv", "dst_id,src_id,feat|0,1,\"[0.5, 2]\"");
    assertThat(files.read())
        .isEqualTo(files.read("meta.yaml", options -> options))
        .isEqualTo(
            Dataset.values(
                """
                node = 2
                node.x = 1.0,2.0 3.0,4.0
                node.train_mask = 1 0
                node@train = 0
                node:edge:node = 1>0
                edge.edge_attr = 0.5,2.0
                """));
  }

  @Test
  void typesFieldNamesAndTheSeparatorComeFromTheYaml() {
    assertThat(
            new Dataset(folder.resolve("d"))
                .with(
                    "meta.yaml",
                    """
                    dataset_name: d
                    separator: ";"
                    node_data:
                    - {file_name: u.csv, ntype: user, node_id_field: who}
                    - {file_name: i.csv, ntype: item}
                    edge_data:
                    - {file_name: e.csv, etype: [user, likes, item], src_id_field: a, dst_id_field: b}
                    """)
                .with("u.csv", "who;feat|bo;1,5|al;2,5")
                .with("i.csv", "node_id|10|9")
                .with("e.csv", "a;b|bo;9")
                .read())
        .isEqualTo(
            Dataset.values(
                """
                user = 2
                user.key = al bo
                user.x = 2.0,5.0 1.0,5.0
                item = 2
                item.key = 9 10
                user:likes:item = 1>0
                """));
  }

  @Test
  void graphsFollowGraphDataAndEachHasItsOwnNodeIds() {
    assertThat(manyGraphs().read())
        .isEqualTo(
            Dataset.values(
                """
                node = 5
                node.key = 0 1 0 1 2
                node.age = 20 21 10 11 12
                node:edge:node = 0>1 4>2
                edge.w = 1.5 0.5
                graph.graph_id = 7 3 1
                graph.y = 1 0 0
                ptr node = 0 2 2 5
                ptr node:edge:node = 0 1 1 2
                """));
  }

  @Test
  void withoutGraphDataGraphsAreSortedById() {
    assertThat(manyGraphs().with("meta.yaml", META).read())
        .containsEntry("graph.graph_id", "1 7")
        .containsEntry("ptr node", "0 3 5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          e.csv => graph_id,src_id,dst_id|7,0,2 => line 2, column 3 (dst_id): node "2 of graph 7" is not in
          e.csv => graph_id,src_id,dst_id|9,0,1 => line 2: graph "9" is unknown
          e.csv => graph_id,from,dst_id|7,0,1 => has no column "src_id"
          n.csv => graph_id,node_id|7,0|7,0 => line 3, column 2 (node_id): node "0 of graph 7" is listed twice
          n.csv => graph_id,node_id|7, => line 2, column 2 (node_id): the id is empty
          n.csv => graph_id,node_id,f|7,0,"1,2"|7,1,"1,2,3" => line 3, column 3 (f): the list has 3 numbers
          g.csv => graph_id|7|7 => line 3: graph "7" is listed twice
          meta.yaml => version: 2.0.0 => version "2.0.0" is not read
          meta.yaml => dataset_name: d => node_data
          meta.yaml => node_data: [{file_name: ../n.csv}] => "../n.csv" is not inside
          meta.yaml => node_data: [{file_name: a}, {file_name: b}] => has two files
          meta.yaml => node_data: [{file_name: a}]|edge_data: [{etype: [a, b, c]}] => etype [a, b, c] is not
          """)
  void badInputNamesItsPlace(String file, String lines, String message) {
    assertThatThrownBy(manyGraphs().with(file, lines)::read)
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll(file, message);
  }
}
