package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.index.Index;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.SplitBy;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store of format version 2, which adds edge splits. The files are never written again. */
class VersionTwoTest {
  private static final Relation RATES = Relation.parse("user:rates:item");

  @TempDir Path store;

  @Test
  void aGraphWithEdgeSplitsOpensWhole() throws URISyntaxException {
    Path fixture = Path.of(VersionTwoTest.class.getResource("/stores/v2/graph").toURI());
    assertThat(Store.verify(fixture).version()).isEqualTo("0-05bdec26ef9343c9062bfd3687d219dd");
    try (Graph graph = Store.open(fixture)) {
      assertThat(graph.sources(RATES).toIntArray()).containsExactly(0, 1, 0);
      assertThat(graph.split(RATES, "train").toLongArray()).containsExactly(0, 2);
      assertThat(graph.split(RATES, "val").toLongArray()).isEmpty();
      assertThat(graph.split(RATES, "test").toLongArray()).containsExactly(1);
    }
  }

  @Test
  void aSavedIndexOpensWhole() throws URISyntaxException {
    Index index =
        Store.openIndex(Path.of(VersionTwoTest.class.getResource("/stores/v2/index").toURI()));
    assertThat(index)
        .hasToString(Index.of(0, 0, 2, 5).markSorted().withDimSize(6).fillCache().toString());
    assertThat(index.toArray()).containsExactly(0, 0, 2, 5);
    assertThat(index.indptr().toLongArray()).containsExactly(0, 2, 2, 3, 3, 3, 4);
  }

  @Test
  void removingEdgeSplitsGivesTheStoreThatHadNone() throws IOException {
    Store.save(Fixtures.star(10), store);
    Path manifest = store.resolve("graph.json");
    String before = Files.readString(manifest);

    GraphInfo split = Store.update(store, EdgeSplit.byRatio(0.8, 0.1)::applyTo);
    assertThat(Store.verify(store).version()).isEqualTo(split.version());

    Store.update(store, EdgeSplit.of(SplitBy.removing("train", "val", "test"))::applyTo);
    assertThat(manifest).hasContent(before);
  }

  @Test
  void verifyingFindsAChangedEdgeSplit() throws IOException {
    Store.save(
        Fixtures.star(0x5556).toBuilder().split(Relation.DEFAULT, "test", 0x5555).build(), store);
    Path file = StoreFiles.named(store, "edges.node_edge_node.split.test.");
    Files.writeString(
        file,
        Files.readString(file, StandardCharsets.ISO_8859_1).replace("UU\0", "TU\0"),
        StandardCharsets.ISO_8859_1);
    assertThatThrownBy(() -> Store.verify(store))
        .hasMessageContaining(file + ": its checksum is wrong");
  }
}
