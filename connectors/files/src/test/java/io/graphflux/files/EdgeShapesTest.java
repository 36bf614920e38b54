package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edge tables whose rows, and not only their headers, say what graph they are. */
class EdgeShapesTest {
  @TempDir Path folder;

  private Path file(String name, String lines) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), lines.replace('/', '\n').replace('^', '\t'));
  }

  /** Every edge as "source relation destination", and then its splits. */
  private List<String> edges(GraphImport files) {
    Path store = folder.resolve("store");
    files.overwrite(true).notices(unheard -> {}).into(store);
    List<String> edges = new ArrayList<>();
    try (Graph graph = Store.open(store)) {
      graph
          .info()
          .relations()
          .forEach(
              (relation, info) -> {
                for (long edge = 0; edge < info.count(); edge++) {
                  long id = edge;
                  edges.add(
                      graph
                              .nodes(relation.source())
                              .column("key")
                              .getText(graph.sources(relation).getLong(edge))
                          + " "
                          + relation
                          + " "
                          + graph
                              .nodes(relation.destination())
                              .column("key")
                              .getText(graph.destinations(relation).getLong(edge))
                          + info.splits().keySet().stream()
                              .filter(
                                  split ->
                                      LongStream.of(graph.split(relation, split).toLongArray())
                                          .anyMatch(each -> each == id))
                              .map(split -> " " + split)
                              .collect(Collectors.joining()));
                }
              });
    }
    return edges.stream().map(edge -> edge.replace("node:", "").replace(":node", "")).toList();
  }

  @Test
  void edgesWithNoRelationJoinTheTypesThatHaveTheirKeys() throws IOException {
    Table users = Table.nodes("user", file("users.csv", "id/u1/u2"));
    Table items = Table.nodes("item", file("items.csv", "id/i1/i2"));
    Table edges = Table.edges(file("edges.csv", "src,dst/u1,i1/u2,i2"));
    assertThat(edges(GraphImport.of(users, items, edges)))
        .containsExactly("u1 user:edge:item i1", "u2 user:edge:item i2");
    file("items.csv", "id/i1/i2/u1/u2");
    assertThatThrownBy(() -> edges(GraphImport.of(users, items, edges)))
        .hasMessageContaining("column 1 (src): its keys fit the node types user, item");
    assertThatThrownBy(() -> edges(GraphImport.of(users, edges)))
        .hasMessageContaining("column 2 (dst): its keys fit none");
  }

  @Test
  void aDescribedRelationWithOnlyANameJoinsTheTypesThatHaveItsKeys() throws IOException {
    file("users.csv", "id/u1/u2");
    file("items.csv", "id/i1");
    file("edges.csv", "src,dst/u1,i1/u2,i1");
    file("held.csv", "1");
    Path description =
        file(
            "graph.yaml",
            "nodes: [{file: users.csv, type: user}, {file: items.csv, type: item}]/"
                + "edges: [{file: edges.csv, relation: buys, splits: {test: held.csv}}]");
    assertThat(edges(GraphImport.of(description)))
        .containsExactly("u1 user:buys:item i1", "u2 user:buys:item i1 test");
  }

  @Test
  void endsAreFoundByNameBehindAnEdgesId() throws IOException {
    assertThat(
            edges(
                GraphImport.of(
                    Table.edges(file("e.csv", "~id,~from,~to,~label/e1,a,b,road/e2,b,c,road")))))
        .containsExactly("a edge b", "b edge c");
  }

  @Test
  void ofSeveralColumnsNamedLikeEndsThePairThatBelongsTogetherWins() throws IOException {
    for (String table :
        List.of("source,src,dst/web,a,b", "source,dst,src/web,b,a", "src,dst,from,to/a,b,1,2")) {
      assertThat(edges(GraphImport.of(file("e.csv", table)))).containsExactly("a edge b");
    }
    Path unclear = file("e.csv", "weight,src,dst,from,to/1,a,b,c,d");
    assertThatThrownBy(() -> edges(GraphImport.of(unclear)))
        .hasMessageContaining("could be any two of src, dst, from, to");
  }

  @Test
  void aRelationMayStandBetweenItsEnds() throws IOException {
    Path triples = file("kg.tsv", "ann^likes^bob/bob^knows^cy/cy^likes^ann");
    assertThat(edges(GraphImport.of(triples)))
        .containsExactlyInAnyOrder("ann likes bob", "cy likes ann", "bob knows cy");
    assertThatThrownBy(() -> EventFile.of(triples).createStore(folder.resolve("fed")))
        .hasMessageContaining("triples");
    assertThat(edges(GraphImport.of(file("notes.tsv", "ann^bob^hi/bob^cy^ho/cy^ann^ann"))))
        .containsExactly("ann edge bob", "bob edge cy", "cy edge ann");
  }

  @ParameterizedTest
  @ValueSource(strings = {"$1^$2^$3", "$1^$3^$2"})
  void aFolderOfTriplesKeepsItsSplits(String order) throws IOException {
    Map<String, String> files =
        Map.of(
            "train.txt",
            "a likes b/b knows c/c likes a",
            "valid.txt",
            "a knows d",
            "test.txt",
            "d likes e/e likes f");
    for (Map.Entry<String, String> each : files.entrySet()) {
      file("kg/" + each.getKey(), each.getValue().replaceAll("(\\w+) (\\w+) (\\w+)", order));
    }
    assertThat(edges(GraphImport.of(folder.resolve("kg"))))
        .containsExactlyInAnyOrder(
            "a likes b train",
            "c likes a train",
            "d likes e test",
            "e likes f test",
            "b knows c train",
            "a knows d val");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user_id,friend_id",
        "id_1,id_2",
        "u,v",
        "follower,followee",
        "from_user,to_user",
        "Person A,Person B",
        "citing,cited"
      })
  void namesOfRolesAreOneNodeType(String header) throws IOException {
    assertThat(edges(GraphImport.of(file("e.csv", header + "/1,2/2,1"))))
        .containsExactly("1 edge 2", "2 edge 1");
  }

  @Test
  void aNamedRelationOrNumbersThatDoNotMeetSettleTheTypes() throws IOException {
    Path ratings = file("ratings.csv", "user,movie/1,1/2,1");
    assertThat(edges(GraphImport.of(Table.edges(Relation.DEFAULT, ratings))))
        .containsExactly("1 edge 1", "2 edge 1");
    assertThatThrownBy(() -> EventFile.of(ratings).createStore(folder.resolve("fed")))
        .hasMessageContaining("two node types");
    assertThat(edges(GraphImport.of(file("apart.csv", "user,movie/1,3/2,3")))).hasSize(2);
  }

  @Test
  void wholeNumbersThatPandasWroteAsFloatsNameTheirNodes() throws IOException {
    Table staff =
        Table.nodes(file("staff.csv", "id,boss/0,/1,0.0/2,0.0"))
            .foreignKey("boss", "under", "node");
    assertThat(edges(GraphImport.of(staff))).containsExactly("1 under 0", "2 under 0");
    assertThat(
            edges(
                GraphImport.of(
                        Table.nodes(file("n.csv", "id/0/1")),
                        Table.edges(file("e.csv", "src,dst/0,1.0/0,5")))
                    .missingNodes(MissingNodes.ADD)))
        .containsExactly("0 edge 1", "0 edge 5");
  }

  @Test
  void twoColonsPartCellsButNotNames() throws IOException {
    Imported ratings =
        Imported.by(GraphImport.of(file("ratings.dat", "1::10::5::978300760")), folder);
    assertThat(ratings.edges()).containsExactly("1>10");
    assertThat(ratings.edgeColumns().get("column_4").toLongArray()).containsExactly(978300760);
    Imported movies =
        Imported.by(
            GraphImport.of(
                Table.nodes(
                    file("movies.dat", "1::Up: A Film (2009)::Comedy|Drama/2::Heat::Crime|Drama")),
                Table.edges(file("e.csv", "1,2"))),
            folder);
    assertThat(movies.nodeColumns().get("column_2").getText(0)).isEqualTo("Up: A Film (2009)");
    assertThat(edges(GraphImport.of(file("calls.txt", "std::map std::pair"))))
        .containsExactly("std::map edge std::pair");
  }

  @Test
  void aNumberInBracketsIsNeverPositive() throws IOException {
    Table edges = Table.edges(file("e.csv", "src,dst,f/a,b,(3.5)/b,c,2")).features("f");
    assertThat(
            Imported.by(GraphImport.of(edges), folder)
                .edgeColumns()
                .get("edge_attr")
                .toFloatArray())
        .containsExactly(-3.5f, 2);
    file("e.csv", "src,dst,f/a,b,(3.5)");
    assertThatThrownBy(() -> edges(GraphImport.of(edges)))
        .hasMessageContaining("\"(3.5)\" is not a number");
    file("e.csv", "src,dst,f/" + "a,b,1/".repeat(200) + "a,b,(3.5)");
    assertThatThrownBy(() -> edges(GraphImport.of(edges))).hasMessageContaining("line 202");
  }
}
