package io.graphflux.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.internal.StoreWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreWriteTest {
  private static final Plan PLAN = Plan.nodes("all").batchSize(8);

  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void saveARing() {
    store = folder.resolve("ring");
    Store.save(Fixtures.ring(20), store);
  }

  @Test
  void anUpdateWritesOnlyWhatIsNew() throws IOException {
    List<Path> before = StoreFiles.in(store);
    GraphInfo info = Store.update(store, NodeSplit.byRatio(0.5, 0.25)::applyTo);

    assertThat(StoreFiles.in(store)).containsAll(before).hasSize(before.size() + 3);
    try (Graph opened = Store.open(store)) {
      assertThat(opened.info().version()).isEqualTo(info.version());
      assertThat(opened.split("train").length()).isEqualTo(10);
    }
  }

  @Test
  void anOpenGraphKeepsTheVersionThatAnUpdateReplaces() throws IOException {
    Path oldLabels = StoreFiles.named(store, "nodes.node.y.");
    try (Graph old = Store.open(store, Preload.NO)) {
      Store.update(
          store, graph -> graph.toBuilder().nodeColumn("y", Column.of(new long[20])).build());

      assertThat(oldLabels).doesNotExist();
      assertThat(Fixtures.digests(old, PLAN)).isEqualTo(Fixtures.digests(Fixtures.ring(20), PLAN));
    }
    try (Graph updated = Store.open(store)) {
      assertThat(updated.nodes().column("y").toLongArray()).containsOnly(0);
    }
  }

  @Test
  void aFailedWriteLeavesNothing() throws IOException {
    Graph closed = Fixtures.ring(3);
    closed.close();
    Path empty = Files.createDirectory(folder.resolve("empty"));

    assertThatThrownBy(() -> Store.save(closed, folder.resolve("new/deep")))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> Store.save(closed, empty)).isInstanceOf(IllegalStateException.class);
    assertThat(StoreFiles.in(folder)).containsExactly(empty, store);
    assertThat(empty).isEmptyDirectory();
  }

  @Test
  void aWriteThatFailsAfterItsDataFilesHarmsNoStore() throws IOException {
    Map<Path, ByteBuffer> before = StoreFiles.contents(store);
    Path obstacle = Files.createDirectories(store.resolve("graph.json.next/inside"));

    assertThatThrownBy(() -> Store.update(store, NodeSplit.byRatio(0.5, 0)::applyTo))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageStartingWith("Cannot write " + store);
    Files.delete(obstacle);
    Files.delete(obstacle.getParent());
    assertThat(StoreFiles.contents(store)).isEqualTo(before);
  }

  @Test
  void savingNeverWritesOverAStoreOrAmongOtherFiles() throws IOException {
    Map<Path, ByteBuffer> before = StoreFiles.contents(store);
    Path file = Files.writeString(folder.resolve("notes.txt"), "mine");

    assertThatThrownBy(() -> Store.save(Fixtures.ring(3), store))
        .hasMessageContaining("already a store");
    assertThatThrownBy(() -> Store.save(Fixtures.ring(3), folder))
        .hasMessageContaining("holds other files");
    assertThatThrownBy(() -> Store.save(Fixtures.ring(3), file))
        .hasMessageContaining("a file stands");
    assertThat(StoreFiles.contents(store)).isEqualTo(before);
    assertThat(StoreFiles.in(folder)).containsExactly(file, store);
  }

  @Test
  void overwritingRemovesTheOldFilesAndThoseOfAKilledWriteAndNoOthers() throws IOException {
    String killed = "nodes.node.x.0123456789abcdef.arrow";
    Path leftover = Files.createFile(store.resolve(killed));
    Path list =
        Files.writeString(store.resolve("graph.json.leftovers"), "\n" + killed + "\nnotes.arrow");
    Path oldLabels = StoreFiles.named(store, "nodes.node.y.");
    List<Path> others =
        List.of(
            Files.createFile(store.resolve("notes.arrow")),
            Files.createFile(store.resolve("nodes.node.x.fedcba9876543210.arrow")),
            Files.createDirectory(store.resolve("log.0123456789abcdef")),
            Files.createDirectory(store.resolve("shard-0.0123456789abcdef")));
    overwrite(store);

    assertThat(StoreFiles.in(store)).doesNotContain(leftover, oldLabels, list).containsAll(others);
    try (Graph opened = Store.open(store)) {
      assertThat(opened.info().nodeCount()).isEqualTo(3);
    }
  }

  @Test
  void overwritingRemovesALogAndShardsButNotWhatSomebodyPutAmongThem() throws IOException {
    LiveGraph.open(store).close();
    Path log = StoreFiles.named(store, "log.");
    overwrite(store);
    assertThat(log).doesNotExist();

    Path sharded = folder.resolve("sharded");
    ShardedStore.save(Fixtures.ring(20), sharded, 2);
    Path first = StoreFiles.named(sharded, "shard-0.");
    Path second = StoreFiles.named(sharded, "shard-1.");
    Path notes = Files.writeString(first.resolve("nodes/notes.txt"), "mine");
    overwrite(sharded);
    assertThat(second).doesNotExist();
    assertThat(StoreFiles.in(first)).containsExactly(notes.getParent());
    assertThat(StoreFiles.in(notes.getParent())).containsExactly(notes);
  }

  @Test
  void theFilesOfAManifestThatIsDamagedOrLostAreNeverDeleted() throws IOException {
    List<Path> data = StoreFiles.data(store);
    Path manifest = store.resolve("graph.json");
    StoreFiles.flip(manifest, 100);
    overwrite(store);
    assertThat(StoreFiles.data(store)).containsAll(data);

    data = StoreFiles.data(store);
    Files.delete(manifest);
    assertThatThrownBy(() -> overwrite(store)).hasMessageContaining("holds other files");
    assertThat(StoreFiles.data(store)).isEqualTo(data);
  }

  private static void overwrite(Path target) {
    try (StoreWriter writer = StoreWriter.create(target, true)) {
      writer.commit(Fixtures.star(2), List.of());
    }
  }

  /** On POSIX, closing any channel to a file drops all of a process's locks on it. */
  @Test
  void aRefusedWriterLeavesTheFirstItsLock() throws Exception {
    StoreWriter first = StoreWriter.update(store);
    try (first) {
      assertThatThrownBy(() -> Store.update(folder.resolve("ring/../ring"), graph -> graph))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("Another write");
      assertThat(updateInAnotherProcess()).contains("Another write");
    }
    assertThat(Store.update(store, graph -> graph).nodeCount()).isEqualTo(20);
  }

  private String updateInAnotherProcess() throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                OtherWriter.class.getName(),
                store.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output;
  }

  static final class OtherWriter {
    private OtherWriter() {}

    public static void main(String[] arguments) {
      StoreWriter.update(Path.of(arguments[0])).close();
    }
  }
}
