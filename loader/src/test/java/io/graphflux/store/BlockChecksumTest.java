package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.internal.DamagedException;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.internal.Manifest;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of many blocks, of which opening reads only the first. */
class BlockChecksumTest {
  private static final int NODES = 40_000;
  private static final Plan PLAN =
      Plan.nodes("train").fanout(-1).batchSize(10_000).columns("x", "key", "e_id");
  private static final Graph GRAPH =
      Fixtures.skewed(NODES, NODES, 2, 1).toBuilder()
          .nodeColumn("key", Column.of(IntStream.range(0, NODES).mapToObj(id -> "k" + id).toList()))
          .split("train", IntStream.range(0, NODES).toArray())
          .build();

  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void save() {
    store = folder.resolve("store");
    Store.save(GRAPH, store);
  }

  /** In the last block, short of its padding and the footer. */
  private Path damage(String prefix) throws IOException {
    Path file = StoreFiles.named(store, prefix);
    StoreFiles.flip(file, Files.size(file) - 1000);
    return file;
  }

  private static void assertDamaged(Path file, ThrowingCallable reader) {
    assertThatThrownBy(reader)
        .isInstanceOf(DamagedException.class)
        .hasMessageStartingWith("The store is damaged: " + file + ": ");
  }

  private static Column x(Graph graph) {
    return graph.nodes().column("x");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nodes.node.x.",
        "nodes.node.key.",
        "nodes.node.split.",
        "edges.node_edge_node.csc.offsets.",
        "edges.node_edge_node.csc.neighbors.",
        "edges.node_edge_node.csc.edge_ids."
      })
  void noBatchIsMadeOfADamagedBlock(String prefix) throws IOException {
    List<String> right = Fixtures.digests(GRAPH, PLAN);
    Path file = damage(prefix);
    for (Preload preload : Preload.values()) {
      List<String> given = new ArrayList<>();
      try (Graph graph = Store.open(store, preload)) {
        assertDamaged(
            file,
            () -> {
              try (Loader loader = Loader.of(graph, PLAN)) {
                loader.forEach(0, batch -> given.add(batch.digest()));
              }
            });
      }
      assertThat(given).isEqualTo(right.subList(0, given.size()));
    }
  }

  static Stream<Named<BiConsumer<Graph, Path>>> readersOfX() {
    return Stream.of(
        named(
            "one value",
            (graph, out) -> LongStream.range(0, NODES).forEach(row -> x(graph).getLong(row, 0))),
        named("an array", (graph, out) -> x(graph).toIntArray()),
        named("a buffer", (graph, out) -> x(graph).buffer()),
        named("a copy", (graph, out) -> x(graph).copy()),
        named(
            "a vector",
            (graph, out) -> {
              try (BufferAllocator allocator = new RootAllocator()) {
                x(graph).toArrow("x", allocator).close();
              }
            }),
        named("a member of a list", (graph, out) -> x(new GraphList(graph).get(0)).toIntArray()),
        named("a new list", (graph, out) -> GraphList.of(List.of(graph, graph)).close()),
        named("a new store", (graph, out) -> Store.save(graph, out)),
        named("shards", (graph, out) -> ShardedStore.save(graph, out, 2)),
        named("a check", (graph, out) -> graph.verify()));
  }

  @ParameterizedTest
  @MethodSource("readersOfX")
  void everyReaderRefusesDamageFromBeforeAndAfterItsFirstRead(BiConsumer<Graph, Path> reader)
      throws IOException {
    Path out = folder.resolve("out");
    Path file;
    try (Graph graph = Store.open(store, Preload.NO)) {
      x(graph).copy();
      file = damage("nodes.node.x.");
      assertDamaged(file, () -> reader.accept(graph, out));
    }
    try (Graph graph = Store.open(store, Preload.NO)) {
      assertDamaged(file, () -> reader.accept(graph, out));
    }
    assertThat(out).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nodes.node.key.", "nodes.node.key_index."})
  void noKeyIsLookedUpInADamagedBlock(String prefix) throws IOException {
    Path file = damage(prefix);
    try (Graph graph = Store.open(store)) {
      assertDamaged(
          file,
          () ->
              IntStream.range(0, NODES)
                  .forEach(id -> assertThat(graph.nodeId("node", "k" + id)).hasValue(id)));
    }
  }

  @Test
  void aBlockIsNotCheckedUntilItIsRead() throws IOException {
    Path file = damage("nodes.node.x.");
    try (Graph graph = Store.open(store, Preload.NO)) {
      assertThat(x(graph).getLong(NODES / 2, 1)).isEqualTo(x(GRAPH).getLong(NODES / 2, 1));
      assertDamaged(file, () -> x(graph).getLong(NODES - 1, 1));
    }
  }

  @Test
  void theLastBlocksAreCheckedOnceMostHaveBeenRead() throws IOException {
    Path file = damage("nodes.node.x.");
    try (Graph graph = Store.open(store, Preload.NO)) {
      IntFunction<Plan> first =
          n -> Plan.nodeIds(IntStream.range(0, n).toArray()).shuffle(1).fanout(0).columns("x");
      assertThat(Fixtures.batches(graph, first.apply(NODES / 4))).isNotEmpty();
      assertDamaged(file, () -> Fixtures.batches(graph, first.apply(NODES * 3 / 4)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpdateNeverGivesDamageAFreshChecksum(boolean isOlder) throws IOException {
    if (isOlder) {
      StoreFiles.makeOlder(store);
    }
    Path file = damage("nodes.node.x.");
    assertDamaged(
        file,
        () -> {
          Store.update(store, NodeSplit.byRatio(0.5, 0.25)::applyTo);
          Store.verify(store);
        });
    assertThat(StoreFiles.named(store, "nodes.node.x.")).isEqualTo(file);
  }

  @Test
  void aCompactionNeverGivesDamageAFreshChecksum() throws IOException {
    Path file;
    try (LiveGraph live = LiveGraph.open(store, Preload.NO)) {
      live.commit(List.of(Event.node("new")));
      live.toGraph(1).close();
      file = damage("nodes.node.x.");
      assertDamaged(file, live::compact);
    }
    assertDamaged(file, () -> Store.verify(store));
  }

  interface Change {
    void to(Path file) throws IOException;
  }

  static Stream<Named<Change>> harms() {
    return Stream.of(
        named("a bit", file -> StoreFiles.flip(file, 100_000)),
        named(
            "a bit, with the old time put back",
            file -> {
              FileTime modified = Files.getLastModifiedTime(file);
              StoreFiles.flip(file, 100_000);
              Files.setLastModifiedTime(file, modified);
            }),
        named(
            "a bit, and then unlinked",
            file -> {
              StoreFiles.flip(file, 100_000);
              Files.delete(file);
            }),
        named(
            "cut inside the last page",
            file -> {
              try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate((channel.size() & -4096) + 1);
              }
            }));
  }

  @ParameterizedTest
  @MethodSource("harms")
  void aStreamDoesNotEndWellIfAFileIsHarmedUnderIt(Change harm) throws IOException {
    Path file = StoreFiles.named(store, "nodes.node.x.");
    try (Graph graph = Store.open(store, Preload.NO);
        Loader loader = Loader.of(graph, PLAN)) {
      loader.forEach(0, batch -> {});
      harm.to(file);
      assertDamaged(file, () -> loader.forEach(0, batch -> {}));
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aStoreThatIsMovedIsWatchedInItsNewPlace() throws IOException {
    try (Graph graph = Store.open(store, Preload.NO)) {
      Path file = StoreFiles.named(store, "nodes.node.x.");
      x(graph).copy();
      store = Files.move(store, folder.resolve("moved"));
      assertThat(x(graph).toIntArray()).isEqualTo(x(GRAPH).toIntArray());
      damage("nodes.node.x.");
      assertDamaged(file, () -> x(graph).copy());
    }
  }

  static Stream<Named<Change>> harmlessChanges() {
    return Stream.of(
        named("touched", file -> Files.setLastModifiedTime(file, FileTime.fromMillis(0))),
        named("unlinked", Files::delete),
        named(
            "replaced",
            file -> {
              Files.delete(file);
              Files.writeString(file, "another file");
            }));
  }

  @ParameterizedTest
  @MethodSource("harmlessChanges")
  void aFileWhoseBytesAreWholeStaysValid(Change change) throws IOException {
    try (Graph graph = Store.open(store, Preload.NO)) {
      List<String> before = Fixtures.digests(graph, PLAN);
      change.to(StoreFiles.named(store, "nodes.node.x."));
      assertThat(Fixtures.digests(graph, PLAN)).isEqualTo(before);
    }
  }

  @Test
  void anOlderStoreOpensButNoRunOnItEndsWellBeforeAllOfItIsChecked() throws IOException {
    StoreFiles.makeOlder(store);
    Path file = damage("nodes.node.x.");
    Plan withoutX = Plan.nodeIds(0).columns("e_id");
    try (Graph graph = Store.open(store)) {
      assertDamaged(file, () -> Fixtures.digests(graph, withoutX));
    }
    try (Graph graph = Store.open(store)) {
      assertDamaged(file, () -> x(graph).getLong(0, 0));
    }
  }

  @Test
  void aRunThatStopsEarlyHearsOfDamageWhenItsLoaderCloses() throws IOException {
    try (Graph graph = Store.open(store, Preload.NO)) {
      Loader loader = Loader.of(graph, PLAN, Flow.defaults().window(1));
      loader.map(0, Batch::digest).blockFirst();
      assertDamaged(damage("nodes.node.x."), loader::close);
    }
  }

  @Test
  void anOlderStoreIsCheckedAgainWhenAFileChanges() throws IOException {
    StoreFiles.makeOlder(store);
    try (Graph graph = Store.open(store, Preload.NO)) {
      assertThat(Fixtures.digests(graph, PLAN)).isEqualTo(Fixtures.digests(GRAPH, PLAN));
      Path file = damage("nodes.node.x.");
      assertDamaged(file, () -> Fixtures.digests(graph, PLAN));
    }
  }

  @Test
  void aWriteToAnOlderStoreGivesItChecksumsAndKeepsItsVersion() throws IOException {
    StoreFiles.makeOlder(store);
    List<Path> older = StoreFiles.data(store);
    Store.update(store, same -> same);

    assertThat(Manifest.read(store).isOlder()).isFalse();
    assertThat(StoreFiles.data(store)).hasSameSizeAs(older).doesNotContainAnyElementsOf(older);
    assertThat(Store.verify(store).version()).isEqualTo(GRAPH.info().version());
  }
}
