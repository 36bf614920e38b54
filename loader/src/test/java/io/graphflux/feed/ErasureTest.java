package io.graphflux.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.internal.Json;
import io.graphflux.live.Event;
import io.graphflux.live.FileBytes;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.OldStores;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.Request;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.sample.Plan;
import io.graphflux.store.Preload;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class ErasureTest {
  private static final String ANN = "ann-lovelace";
  private static final long SECRET = 0x5ec2e7_5ec2e7L;

  @TempDir Path folder;

  /** Of six batches of two links, the second and third have Ann as a seed. */
  private static List<String> feed(LiveGraph graph) {
    Flux<Event> events =
        Flux.range(0, 12).map(i -> Feeds.edge(i == 2 || i == 5 ? ANN : "u" + i, "v" + i, i));
    return Feeds.digests(Feeds.feeder(graph, Feeds.LINKS.batchSize(2)).batches(events));
  }

  @Test
  void followersPassOverTheBatchesThatHeldTheNodeAndCountThem() {
    try (LiveGraph graph = Feeds.open(folder);
        Follower follower = Follower.of(graph)) {
      List<String> fed = feed(graph);
      assertThat(graph.erase("node", List.of(ANN, "nobody"))).containsExactly("nobody");

      assertThat(Feeds.digests(follower.follow(0, Lag.every()).take(4)))
          .containsExactly(fed.get(0), fed.get(3), fed.get(4), fed.get(5));
      assertThat(List.of(follower.skippedBatches(), follower.skippedSeeds()))
          .containsExactly(2L, 4L);
      assertThat(Feeds.digests(follower.replay(0, 3))).containsExactly(fed.get(0));
      assertThatThrownBy(() -> Feeds.digests(follower.replay(1, 3)))
          .hasMessageContaining("which was erased");
    }
  }

  /** A replica gets such an order when its writer has compacted the node away and it has not. */
  @Test
  void anOrderThatNamesNoNodeTakesThoseWhoseDeletionIsPastRetention() {
    try (LiveGraph graph = Feeds.open(folder, Retention.defaults().commits(2))) {
      graph.commit(List.of(Feeds.edge(ANN, "n0", 1)));
      graph.commit(List.of(Event.delete(ANN)));
      for (int time = 2; time < 10; time++) {
        graph.commit(List.of(Feeds.edge("n0", "n1", time)));
      }
      assertThat(FileBytes.holding(folder, ANN)).isNotEmpty();

      graph.erase("node", List.of("nobody"));

      assertThat(FileBytes.holding(folder, ANN)).isEmpty();
    }
  }

  @Test
  void aReplicaWithALongerRetentionForgetsWhatItsWriterHasForgotten() throws IOException {
    Path copy = Files.createDirectory(folder.resolve("copy"));
    Feeds.open(copy).close();
    try (LiveGraph graph = Feeds.open(folder, Retention.defaults().commits(2));
        LiveGraph replica = LiveGraph.openReplica(copy.resolve("store"), Preload.NO)) {
      for (int time = 0; time < 10; time++) {
        graph.commit(
            List.of(
                time == 1 ? Event.delete(ANN) : Feeds.edge(time == 0 ? ANN : "n0", "n1", time)));
        replica.history().append(graph.history().record(graph.latest()));
      }
      graph.compact();

      assertThat(graph.erase("node", List.of(ANN))).containsExactly(ANN);
      replica.history().append(graph.history().record(graph.latest()));
    }
    assertThat(FileBytes.holding(folder, ANN)).isEmpty();
  }

  @Test
  void aWriterThatIsOpenForAMomentCarriesOutARequestThatAKillHasLeft() throws IOException {
    try (LiveGraph graph = Feeds.open(folder)) {
      feed(graph);
    }
    Path store = folder.resolve("store");
    Files.writeString(
        Files.createDirectories(store.resolve(".requests")).resolve("left.request"),
        Json.write(Request.toErase("node", List.of(ANN), List.of())).toString());

    LiveGraph.open(store).close();

    assertThat(FileBytes.holding(folder, ANN)).isEmpty();
  }

  @Test
  void aFeederGoesOnThroughMoreErasedBatchesThanItsWindow() {
    try (LiveGraph graph = Feeds.open(folder)) {
      graph.commit(List.of(Feeds.edge(ANN, "n0", 1)));
      graph.commit(List.of(Feeds.edge("n0", "n1", 2), Feeds.edge("n3", "n4", 2)));
      graph.erase("node", List.of(ANN));
      Flux<Event> labels =
          Flux.range(0, 21)
              .map(
                  i ->
                      (i < 20 ? Event.label("n0", "n1") : Event.label("n3", "n4"))
                          .with("fraud", i));

      List<Batch> batches =
          Feeds.copies(
              Feeds.feeder(graph, Feeds.LINKS.batchSize(1)).labels(Feeds.FRAUD).batches(labels));

      assertThat(batches).extracting(Batch::number).containsExactly(20L);
    }
  }

  @Test
  void labelsAndTornCommitsLoseTheirValuesToo() throws IOException {
    try (LiveGraph graph = Feeds.open(folder)) {
      graph.commit(List.of(Event.node(ANN).with("x", SECRET)));
      Feeds.feeder(graph, Plan.nodes().fanout(1))
          .labels(Feeds.FRAUD)
          .record(Flux.just(Event.label(ANN).with("fraud", SECRET + 1)))
          .block();
    }
    Files.writeString(
        FileBytes.holding(folder, ANN).get(0),
        "half a commit of " + ANN,
        StandardOpenOption.APPEND);
    try (LiveGraph graph = LiveGraph.open(folder.resolve("store"))) {
      assertThat(FileBytes.holding(folder, ANN)).hasSize(2);
      assertThat(FileBytes.holding(folder, SECRET + 1)).isNotEmpty();

      graph.erase("node", List.of(ANN));
      graph.commit(List.of(Feeds.edge("n0", "n1", 7)));
    }
    assertThat(FileBytes.holding(folder, ANN)).isEmpty();
    assertThat(FileBytes.holding(folder, SECRET)).isEmpty();
    assertThat(FileBytes.holding(folder, SECRET + 1)).isEmpty();
  }

  @Test
  void aBatchThatAnErasedWeightOrTimeWouldDecideIsRefusedAndNoOtherIs() {
    try (LiveGraph graph = Feeds.open(folder)) {
      long before =
          graph.commit(
              List.of(Feeds.edge(ANN, "a", 0), Feeds.edge("b", "a", 5), Feeds.edge("b", "c", 5)));
      Function<String, Plan> weighted = key -> Plan.nodeKeys(List.of(key)).weight("w").fanout(1);
      Plan dated = Plan.nodeKeys(List.of("c")).asOf(9).time("w").fanout(1);
      String ofC = digest(graph, before, weighted.apply("c"));
      assertThat(digest(graph, before, dated)).isNotEmpty();
      graph.erase("node", List.of(ANN));

      assertThat(digest(graph, before, weighted.apply("c"))).isEqualTo(ofC);
      assertThatThrownBy(() -> digest(graph, before, weighted.apply("a")))
          .hasMessageContaining("\"w\" that was erased");
      assertThatThrownBy(() -> digest(graph, before, dated))
          .hasMessageContaining("\"w\" that was erased");
      assertThat(digest(graph, graph.latest(), weighted.apply("a"))).isNotEmpty();
    }
  }

  private static String digest(LiveGraph graph, long commit, Plan plan) {
    try (Loader loader = Loader.of(SampleSource.of(graph, commit), plan)) {
      return Feeds.digests(loader.epoch(0)).get(0);
    }
  }

  @Test
  void aCopyThatTookTheOrderAndStoppedFinishesWhenItOpens() throws Exception {
    Path store = OldStores.copy("recorded", folder);
    Path other = Files.createDirectory(folder.resolve("other"));
    Path copy = OldStores.copy("recorded", other);
    try (LiveGraph graph = LiveGraph.open(store)) {
      graph.commit(List.of(Feeds.edge(ANN, "n0", 500)));
      byte[] first = graph.history().record(graph.latest());
      graph.erase("node", List.of(ANN));
      try (LiveGraph replica = LiveGraph.openReplica(copy, Preload.NO)) {
        replica.history().append(first);
        replica.history().append(graph.history().record(graph.latest()));
        assertThatThrownBy(() -> replica.erase("node", List.of("n0")))
            .hasMessageContaining("is a replica");
      }
      try (LiveGraph replica = LiveGraph.openReplica(copy, Preload.NO)) {
        while (replica.history().read(State::isErasureDue)) {
          Thread.sleep(10);
        }
        assertThat(replica.info().version()).isEqualTo(graph.info().version());
      }
    }
    assertThat(FileBytes.holding(other, ANN)).isEmpty();
  }

  @Test
  void aStoreOfTheFirstReleaseKeepsEveryOtherRecordedBatch() throws Exception {
    Path store = OldStores.copy("recorded", folder);
    try (LiveGraph graph = LiveGraph.open(store);
        Follower follower = Follower.of(graph)) {
      List<Batch> before = Feeds.copies(follower.replay(0, follower.recorded()));
      Map<Long, Long> batchesByNode =
          before.stream()
              .flatMap(batch -> Feeds.longs(batch.nodes(), "n_id").stream().distinct())
              .collect(Collectors.groupingBy(id -> id, Collectors.counting()));
      long rarest =
          Collections.min(batchesByNode.entrySet(), Map.Entry.comparingByValue()).getKey();
      String key = graph.history().read(state -> state.nodes("node").keyOf((int) rarest));

      assertThat(graph.erase("node", List.of(key))).isEmpty();

      assertThat(Feeds.digests(follower.replay(0, follower.recorded())))
          .isNotEmpty()
          .hasSizeLessThan(before.size())
          .isEqualTo(
              before.stream()
                  .filter(batch -> !Feeds.longs(batch.nodes(), "n_id").contains(rarest))
                  .map(Batch::digest)
                  .toList());
      assertThat(FileBytes.holding(store, (char) key.length() + "\0\0\0" + key)).isEmpty();
    }
  }
}
