package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Workers whose own store is damaged. */
class DamagedWorkerTest {
  private static final Graph GRAPH = RandomGraphs.communities(3000, 4, 32, 3, 1);
  private static final Plan PLAN = Plan.nodes("all").fanout(2).batchSize(100);
  private static final Flow FLOW = Flow.defaults().threads(1);
  private static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);
  private static final List<String> RIGHT = Growing.digests(SampleSource.of(GRAPH), PLAN);

  @TempDir Path folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  private <T extends AutoCloseable> T kept(T resource) {
    opened.push(resource);
    return resource;
  }

  private Path saved(String name) {
    Store.save(GRAPH, folder.resolve(name));
    return folder.resolve(name);
  }

  private Worker serve(Path store) {
    return kept(Worker.start(kept(Store.open(store, Preload.NO)), 0, FLOW));
  }

  private static Path featuresIn(Path store) throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      return files
          .filter(file -> file.getFileName().toString().matches("nodes\\.\\w+\\.x\\..*"))
          .sorted()
          .findFirst()
          .orElseThrow();
    }
  }

  /** Flips a bit of {@code x} past the first block, or cuts the file inside its last page. */
  private static Path damage(Path store, boolean cut) throws IOException {
    Path features = featuresIn(store);
    try (RandomAccessFile file = new RandomAccessFile(features.toFile(), "rw")) {
      if (cut) {
        file.setLength((file.length() & -4096) + 1);
      } else {
        file.seek(100_000);
        int flipped = file.read() ^ 1;
        file.seek(100_000);
        file.write(flipped);
      }
    }
    return features;
  }

  private static String health(Worker worker) throws IOException {
    return Request.answer(worker, "GET /healthz", "");
  }

  private static void assertFailsSoon(Workers workers, Path file) {
    assertThatThrownBy(() -> Growing.digests(workers, PLAN))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("The store is damaged: " + file)
        .hasMessageNotContaining("patience");
  }

  @Test
  void oneWithAFlippedBitDropsOutAndTheOtherGoesOn() throws IOException {
    Path store = saved("damaged");
    Path file = damage(store, false);
    Worker damaged = serve(store);
    Worker whole = serve(saved("whole"));

    assertThat(Growing.digests(Workers.at(damaged.address(), whole.address()), PLAN))
        .isEqualTo(RIGHT);
    assertFailsSoon(Workers.at(damaged.address()), file);
    assertThat(health(damaged)).startsWith("http/1.1 500").contains(file.toString());
    assertThat(health(whole)).startsWith("http/1.1 200");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneWhoseFileChangesUnderItGivesNoFurtherBatchOrRow(boolean cut) throws IOException {
    Path store = saved("store");
    Worker worker = serve(store);
    assertThat(Growing.digests(Workers.at(worker.address()), PLAN)).isEqualTo(RIGHT);
    String batch = "GET " + Request.firstBatch(worker, PLAN);

    Path file = damage(store, cut);

    assertThat(
            List.of(
                Request.answer(worker, batch, ""),
                Request.answer(worker, "POST /v1/rows?type=node&column=y", "\0".repeat(Long.BYTES)),
                health(worker)))
        .allSatisfy(
            answer -> assertThat(answer).startsWith("http/1.1 500").contains(file.toString()));
  }

  @Test
  void theHealthCheckFindsAChangeByItselfAndNamesNoFileToThoseWithoutTheToken() throws IOException {
    Path store = saved("store");
    Worker worker =
        kept(
            Worker.start(
                kept(Store.open(store)),
                LOOPBACK,
                FLOW,
                Access.defaults().token("a-long-enough-secret")));
    Growing.digests(Workers.at(worker.address()).token("a-long-enough-secret"), PLAN);
    assertThat(health(worker)).startsWith("http/1.1 200");

    damage(store, false);

    assertThat(health(worker))
        .startsWith("http/1.1 500")
        .contains("damaged")
        .doesNotContain(store.toString());
  }

  @Test
  void aStreamThatLosesItsWorkersOneAfterTheOtherNamesTheDamageWithoutWaiting() throws IOException {
    Path first = saved("first");
    Path second = saved("second");
    Workers both = Workers.at(serve(first).address(), serve(second).address());
    try (Loader loader = Loader.of(both, PLAN)) {
      List<String> right = loader.map(0, Batch::digest).collectList().block();
      damage(first, false);
      assertThat(loader.map(0, Batch::digest).collectList().block()).isEqualTo(right);
      damage(second, false);
      assertThatThrownBy(() -> loader.forEach(0, batch -> {}))
          .hasMessageContaining("The store is damaged")
          .hasMessageNotContaining("patience");
    }
  }

  @Test
  void aDamagedShardIsAskedOfAnotherWorkerThatHoldsIt() throws IOException {
    Path damaged = folder.resolve("damaged");
    Path whole = folder.resolve("whole");
    ShardedStore.save(GRAPH, damaged, 2);
    ShardedStore.save(GRAPH, whole, 2);
    Path file = damage(damaged, false);
    Worker bad = serveShard(damaged, 0, Workers.at(Flux.never()));
    Worker good = serveShard(whole, 0, Workers.at(Flux.never()));

    assertFailsSoon(Workers.at(serveShard(whole, 1, Workers.at(bad.address())).address()), file);
    Worker asked = serveShard(whole, 1, Workers.at(bad.address(), good.address()));
    assertThat(Growing.digests(Workers.at(asked.address()), PLAN)).isEqualTo(RIGHT);
    assertThat(health(bad)).startsWith("http/1.1 500");
    assertThat(health(asked)).startsWith("http/1.1 200");
  }

  private Worker serveShard(Path store, int shard, Workers peers) {
    ShardedStore held = kept(ShardedStore.open(store, Set.of(shard), Preload.NO));
    return kept(Worker.start(held, peers, LOOPBACK, FLOW, Access.defaults()));
  }

  @Test
  void noneStartsOnAnOlderStoreBeforeAllOfItIsChecked() throws IOException {
    Path store = saved("older");
    Path manifest = store.resolve("graph.json");
    ObjectNode tree = (ObjectNode) Json.parse(Files.readAllBytes(manifest)).node();
    tree.put("format_version", 1).remove(List.of("files", "crc32c"));
    Files.writeString(manifest, tree.toString());
    assertThat(Growing.digests(Workers.at(serve(store).address()), PLAN)).isEqualTo(RIGHT);

    Path file = damage(store, false);

    assertThatThrownBy(() -> serve(store)).hasMessageContaining("The store is damaged: " + file);
  }
}
