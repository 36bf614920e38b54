package io.graphflux.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShardedStoreTest {
  private static final Graph GRAPH = Fixtures.skewed(100, 500, 4, 1);
  private static final Plan PLAN = Plan.nodes("all").batchSize(40);

  @TempDir Path folder;

  private Path shardOf(Path store, int number) throws IOException {
    try (Stream<Path> files = Files.list(store)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("shard-" + number + "."))
          .findFirst()
          .orElseThrow();
    }
  }

  private static List<String> digests(Path store, Plan plan) {
    try (ShardedStore shards = ShardedStore.open(store);
        Loader loader = Loader.of(SampleSource.of(shards), plan)) {
      return Fixtures.digests(loader);
    }
  }

  @Test
  void aMachineNeedsOnlyTheManifestAndItsOwnShard() throws IOException {
    Path store = folder.resolve("store");
    ShardedStore.save(GRAPH, store, 3);
    Files.move(shardOf(store, 0), folder.resolve("elsewhere"));

    try (ShardedStore shards = ShardedStore.open(store)) {
      assertThat(shards.held()).containsExactly(1, 2);
      assertThat(shards.info().version()).isEqualTo(GRAPH.info().version());
      shards.verify();
      assertThatThrownBy(() -> SampleSource.of(shards)).hasMessageContaining("not held here: 0");
    }
    assertThatThrownBy(() -> ShardedStore.open(store, Set.of(0), Preload.NO))
        .hasMessageContaining("Shard 0 is not here");
    assertThatThrownBy(() -> ShardedStore.open(store, Set.of(3), Preload.NO))
        .hasMessageContaining("from 0 to 2, not 3");
  }

  @Test
  void shardsThatWereMixedUpAreFound() throws IOException {
    ShardedStore.save(GRAPH, folder, 2);
    Path first = shardOf(folder, 0);
    Path second = shardOf(folder, 1);
    Path spare = Files.move(first, folder.resolve("spare"));
    Files.move(second, first);
    Files.move(spare, second);

    assertThatThrownBy(() -> digests(folder, PLAN))
        .hasMessageContaining("it is not of shard 0 of this graph");
  }

  @Test
  void eachKindOfStoreRefusesTheOther() {
    ShardedStore.save(GRAPH, folder.resolve("sharded"), 2);
    Store.save(GRAPH, folder.resolve("whole"));

    assertThatThrownBy(() -> Store.open(folder.resolve("sharded")))
        .hasMessageContaining("is sharded");
    assertThatThrownBy(() -> LiveGraph.open(folder.resolve("sharded")))
        .hasMessageContaining("is sharded");
    assertThatThrownBy(() -> ShardedStore.open(folder.resolve("whole")))
        .hasMessageContaining("is not sharded");
    assertThat(digests(folder.resolve("sharded"), PLAN)).isEqualTo(Fixtures.digests(GRAPH, PLAN));
  }

  @Test
  void aListOfGraphsIsRefusedAndLeavesNothing() {
    try (GraphList list = GraphList.of(List.of(Fixtures.ring(3), Fixtures.ring(4)))) {
      assertThatThrownBy(() -> ShardedStore.save(list.union(), folder.resolve("store"), 2))
          .hasMessageContaining("cannot be sharded");
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aChangedManifestIsDamage() throws IOException {
    ShardedStore.save(GRAPH, folder, 2);
    Path manifest = folder.resolve("graph.json");
    String whole = Files.readString(manifest);
    for (String damaged :
        List.of(
            whole.replace("\"count\" : 100", "\"count\" : 101"),
            whole.replace("\"shard-1", "\"../shard-1"))) {
      Files.writeString(manifest, damaged);
      assertThatThrownBy(() -> ShardedStore.open(folder))
          .hasMessageContaining("The store is damaged");
    }
  }

  /** The files are never written again. */
  @Test
  void aStoreOfFormatVersionFourOpensWhole() throws URISyntaxException {
    Path shards = Path.of(ShardedStoreTest.class.getResource("/stores/v4/graph").toURI());
    Path whole = Path.of(ShardedStoreTest.class.getResource("/stores/v2/graph").toURI());
    Plan plan = Plan.links(Relation.parse("user:rates:item"), "train").keepSupervision(true);

    try (Graph graph = Store.open(whole)) {
      assertThat(digests(shards, plan)).isNotEmpty().isEqualTo(Fixtures.digests(graph, plan));
    }
  }
}
