package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every public dataset imports, with one command, to the counts that come with it. */
class DatasetsTest {
  @TempDir Path folder;

  private GraphInfo imported(String flags) {
    Path data = Call.shared("data");
    Path store = folder.resolve("store");
    Call.output(
        Stream.concat(
                Arrays.stream(("import " + flags).split(" +"))
                    .map(
                        word ->
                            word.contains("DATA")
                                ? Path.of(word.replace("DATA", data.toString()))
                                : word),
                Stream.of(store))
            .toArray());
    return Store.verify(store);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --edges DATA/cora/cora.cites --source 2 --destination 1                                      |    1 |  2708 |   5429
          DATA/citeseer/citeseer.cites                                                                 |    1 |  3327 |   4732
          DATA/MUTAG                                                                                   |  188 |  3371 |   7442
          DATA/PROTEINS                                                                                | 1113 | 43471 | 162088
          --edges DATA/collegemsg/CollegeMsg.txt --time 3                                              |    1 |  1899 |  59835
          DATA/ca-grqc/ca-GrQc.txt                                                                     |    1 |  5242 |  28980
          DATA/ca-grqc/ca-GrQc.txt --undirected --drop-self-loops                                      |    1 |  5242 |  28968
          --edges DATA/musae-facebook/facebook_edges.csv --nodes DATA/musae-facebook/facebook_target.csv |  1 | 22470 | 171002
          DATA/musae-facebook/facebook_edges.csv --undirected --drop-self-loops                        |    1 | 22470 | 341646
          """)
  void aDatasetHasItsCounts(String flags, int graphs, int nodes, int edges) {
    GraphInfo info = imported(flags);
    assertThat(List.of(info.graphs().count(), info.nodeCount(), info.edgeCount()))
        .containsExactly((long) graphs, (long) nodes, (long) edges);
  }

  @Test
  void movieLensIsATypedGraph() {
    GraphInfo info =
        imported(
            "--nodes movie=DATA/ml-latest-small/movies.csv --nodes"
                + " movie=DATA/ml-latest-small/links.csv --edges"
                + " user:rates:movie=DATA/ml-latest-small/ratings.csv --edges"
                + " user:tags:movie=DATA/ml-latest-small/tags.csv --time timestamp --categories"
                + " tags=tag --similar-names keep");
    assertThat(info.nodeTypes().get("user").count()).isEqualTo(610);
    assertThat(info.nodeTypes().get("movie").count()).isEqualTo(9742);
    assertThat(info.nodeTypes().get("movie").columns().get("imdbId")).hasToString("text");
    assertThat(info.relations().values())
        .extracting(TypeInfo::count)
        .containsExactly(100_836L, 3683L);
    assertThat(
            info.relations().get(Relation.parse("user:tags:movie")).columns().get("tag").classes())
        .hasSize(1589);
    assertThat(info.relations().get(Relation.parse("user:rates:movie")).columns().get("timestamp"))
        .hasToString("int64 (seconds)");
  }
}
