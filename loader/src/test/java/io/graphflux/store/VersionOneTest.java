package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Stores of format version 1, which every release must open. The files are never written again. */
class VersionOneTest {
  private static final Relation RATES = Relation.parse("user:rates:item");

  private static Path fixture(String name) throws URISyntaxException {
    return Path.of(VersionOneTest.class.getResource("/stores/v1/" + name).toURI());
  }

  @Test
  void aTypedGraphOpensWhole() throws URISyntaxException {
    assertThat(Store.verify(fixture("graph")).version())
        .isEqualTo("0-f83baa652cf9cbc01a6ba1e9d5a74e0b");
    try (Graph graph = Store.open(fixture("graph"));
        Loader loader = Loader.of(graph, Plan.nodes("train").fanout(-1).noShuffle());
        Batch batch = loader.epoch(0).blockFirst()) {
      assertThat(graph.nodeId("user", "zoë")).hasValue(1);
      assertThat(graph.nodes("item").column("y").type().classes()).containsExactly("book", "film");
      assertThat(graph.edges(RATES).column("at").type().timeUnit()).hasValue(TimeUnit.SECONDS);
      assertThat(graph.sources(RATES).toIntArray()).containsExactly(1, 0, 0);
      assertThat(batch.nodes("item").column("x").toFloatArray()).containsExactly(5, 6, 1, 2);
      assertThat(batch.nodes("user").column("n_id").toIntArray()).containsExactly(1, 0);
      assertThat(batch.edges(RATES).column("at").toLongArray()).containsExactly(30, 20, 10);
    }
  }

  @Test
  void aListOpensWhole() throws URISyntaxException {
    assertThat(Store.verify(fixture("list")).version())
        .isEqualTo("0-82c9e3600d76866c0a76fea4e59e3511");
    try (GraphList list = Store.openList(fixture("list"))) {
      assertThat(list.get(0).info().relations()).isEmpty();
      assertThat(list.get(1).destinations(Relation.DEFAULT).toIntArray()).containsExactly(0);
      assertThat(list.columns().column("y").toLongArray()).containsExactly(1, 0);
      assertThat(list.labels().get("weights").toFloatArray()).containsExactly(0.5f, 1.5f, 2.5f);
      assertThat(list.split("test").toIntArray()).containsExactly(1);
    }
  }
}
