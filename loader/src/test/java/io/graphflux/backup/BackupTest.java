package io.graphflux.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.FileBytes;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.OldStores;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupTest {
  private static final Plan ALL = Plan.nodes("all").fanout(-1).batchSize(64);

  @TempDir Path folder;

  private LiveGraph live() {
    Store.save(
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("hub")))
            .edges(new int[0], new int[0])
            .build(),
        folder.resolve("g"));
    return LiveGraph.open(folder.resolve("g"));
  }

  private static void grow(LiveGraph graph) {
    long next = graph.offsets().getOrDefault("topic", 0L) + 1;
    graph.commit(List.of(Event.edge("user-" + next + "!", "hub").from("topic", next)));
  }

  private static List<Path> files(Path store, String pattern) throws IOException {
    try (Stream<Path> all = Files.walk(store)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> file.getFileName().toString().matches(pattern))
          .sorted()
          .toList();
    }
  }

  private static List<String> digests(LiveGraph graph, long commit) {
    try (Loader loader = Loader.of(SampleSource.of(graph, commit), ALL)) {
      return Fixtures.digests(loader);
    }
  }

  @Test
  void aStoreThatIsFedAndCompactedGivesCopiesThatCanBeFedOn() {
    AtomicBoolean done = new AtomicBoolean();
    try (LiveGraph graph = live()) {
      grow(graph);
      List<CompletableFuture<Void>> writers =
          Stream.<Runnable>of(() -> grow(graph), graph::compact)
              .map(
                  step ->
                      CompletableFuture.runAsync(
                          () -> {
                            while (!done.get()) {
                              step.run();
                            }
                          },
                          task -> new Thread(task).start()))
              .toList();
      try {
        for (int i = 0; i < 8; i++) {
          long acknowledged = graph.latest();
          Backup backup = Backup.create(folder.resolve("g"), folder.resolve("copy" + i));
          try (LiveGraph copy = LiveGraph.open(folder.resolve("copy" + i))) {
            long latest = copy.latest();
            await().until(() -> graph.latest() >= latest);
            assertThat(latest).isGreaterThanOrEqualTo(acknowledged);
            assertThat(backup.offsets()).isEqualTo(copy.offsets()).containsEntry("topic", latest);
            assertThat(backup.info().version()).isEqualTo(graph.info(latest).version());
            assertThat(digests(copy, latest)).isEqualTo(digests(graph, latest));
            grow(copy);
            assertThat(copy.info().edgeCount()).isEqualTo(latest + 1);
          }
        }
      } finally {
        done.set(true);
        writers.forEach(CompletableFuture::join);
      }
    }
  }

  @Test
  void aCopyThatMeetsAnErasureHasItsOrderOrNoneOfItsWork() {
    try (LiveGraph graph = live()) {
      for (int i = 1; i <= 6; i++) {
        grow(graph);
        String key = "user-" + i + "!";
        long before = graph.latest();
        Path path = folder.resolve("copy" + i);
        CompletableFuture<?> erasure =
            CompletableFuture.runAsync(() -> graph.erase("node", List.of(key)));
        Backup.create(folder.resolve("g"), path);
        erasure.join();
        boolean hasOrder;
        try (LiveGraph copy = LiveGraph.open(path)) {
          hasOrder = copy.latest() > before;
          copy.compact();
        }
        assertThat(FileBytes.holding(path, key).isEmpty()).isEqualTo(hasOrder);
      }
    }
  }

  @Test
  void itLeavesOutWhatIsNoPartOfTheGraphAndSharesNoFile() throws IOException {
    try (LiveGraph graph = live()) {
      grow(graph);
    }
    Path store = folder.resolve("g");
    Path log = files(store, ".*\\.log").get(0);
    Files.writeString(log, "private", StandardOpenOption.APPEND);
    Files.writeString(log.resolveSibling("torn.2.0123456789abcdef"), "private");
    Files.writeString(store.resolve(".rejects"), "private");
    Files.writeString(Files.createDirectories(store.resolve(".requests")).resolve("a"), "private");

    Path copy = Files.createDirectory(folder.resolve("empty"));
    assertThat(Backup.create(store, copy).offsets()).isEqualTo(Map.of("topic", 1L));
    assertThat(FileBytes.holding(copy, "private")).isEmpty();
    for (Path file : files(copy, ".*")) {
      assertThat(Files.isSameFile(file, store.resolve(copy.relativize(file)))).isFalse();
    }
  }

  @Test
  void fixedShardedAndOlderStoresAreCopiedToo() throws Exception {
    Graph graph = Fixtures.skewed(50, 200, 2, 1);
    Store.save(graph, folder.resolve("fixed"));
    ShardedStore.save(graph, folder.resolve("shards"), 2);
    for (String name : List.of("fixed", "shards")) {
      assertThat(
              Backup.create(folder.resolve(name), folder.resolve("new/" + name)).info().version())
          .isEqualTo(graph.info().version());
    }
    Path old = OldStores.copy("recorded", folder);
    try (LiveGraph original = LiveGraph.read(old)) {
      assertThat(Backup.create(old, folder.resolve("old")).info().version())
          .isEqualTo(original.info().version());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nodes.*key\\..*|shared.*", ".*\\.log"})
  void damageIsNamedAndNothingIsLeft(String pattern) throws IOException {
    try (LiveGraph graph = live()) {
      grow(graph);
    }
    Path file = files(folder.resolve("g"), pattern).get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 20] ^= 1;
    Files.write(file, bytes);

    assertThatThrownBy(() -> Backup.create(folder.resolve("g"), folder.resolve("copy")))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("No backup was made")
        .hasMessageContaining(file.getParent().toString());
    assertThat(folder.toFile().list()).containsExactly("g");
  }

  @Test
  void aDestinationThatHoldsSomethingOrLiesInTheStoreIsRefused() throws IOException {
    live().close();
    Path store = folder.resolve("g");
    Path notes =
        Files.writeString(Files.createDirectory(folder.resolve("used")).resolve("n"), "mine");
    for (Path used : List.of(notes, notes.getParent())) {
      assertThatThrownBy(() -> Backup.create(store, used)).hasMessageContaining("holds something");
    }
    assertThat(notes).hasContent("mine");
    assertThatThrownBy(() -> Backup.create(store, store.resolve("a/b")))
        .hasMessageContaining("in the store itself");
    assertThatThrownBy(() -> Backup.create(folder.resolve("none"), folder.resolve("copy")))
        .hasMessageContaining("There is no store");
  }
}
