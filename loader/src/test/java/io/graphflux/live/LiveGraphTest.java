package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.internal.Change;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.store.Store;
import io.graphflux.store.internal.StoreWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LiveGraphTest {
  private static final Plan ALL =
      Plan.nodes("all").fanout(-1).noShuffle().columns("key", "x", "y", "time", "e_id");

  @TempDir Path folder;

  private Path store;

  @BeforeEach
  void saveTwoNodesAndAnEdge() {
    store = folder.resolve("store");
    Store.save(
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("ann", "bob")))
            .nodeColumn("x", Column.of(new float[] {1, 2, 3, 4}, 2))
            .nodeColumn("y", Column.of(new long[] {0, 1}).withClasses(List.of("good", "bad")))
            .edges(new int[] {0}, new int[] {1})
            .edgeColumn("time", Column.of(new long[] {5}))
            .build(),
        store);
  }

  private static Event edge(String source, String destination) {
    return Event.edge(source, destination).with("time", 7);
  }

  private static String digest(LiveGraph graph, long commit) {
    Snapshot snapshot = graph.history().snapshot(commit);
    return new Direct()
        .sample(
            Direct.check(ALL, snapshot),
            0,
            0,
            size -> Block.collected(Space.COLLECTED.allocate(size)))
        .digest();
  }

  private Path log() throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      return files.filter(file -> file.toString().endsWith(".log")).findFirst().orElseThrow();
    }
  }

  @Test
  void anEdgeWithANewKeyAddsANodeWithFeaturesOfZeroAndNoLabel() {
    try (LiveGraph live = LiveGraph.open(store)) {
      live.commit(
          List.of(
              edge("cy", "cy"),
              Event.node("dee").with("x", "0.5 -1").with("y", "bad"),
              edge("dee", "ann").bothWays()));
      try (Graph graph = live.toGraph(1)) {
        assertThat(graph.nodes().column("x").toFloatArray())
            .containsExactly(1, 2, 3, 4, 0, 0, 0.5f, -1);
        assertThat(graph.nodes().column("y").toLongArray()).containsExactly(0, 1, -1, 1);
        assertThat(graph.sources(Relation.DEFAULT).toIntArray()).containsExactly(0, 2, 3, 0);
        assertThat(graph.destinations(Relation.DEFAULT).toIntArray()).containsExactly(1, 2, 0, 3);
      }
    }
  }

  static Stream<Arguments> badEvents() {
    return Stream.of(
        Arguments.of(edge("new", "bob").type("likes"), "no relation \"likes\""),
        Arguments.of(Event.node("new").type("city"), "no node type \"city\""),
        Arguments.of(Event.node("new").with("x", new float[3]), "has 2 numbers a row, not 3"),
        Arguments.of(Event.node("new").with("x", "1 2f"), "needs a number"),
        Arguments.of(Event.node("new").with("x", List.of(1e99, 0)), "a value of float32"),
        Arguments.of(Event.node("new").with("y", "7"), "one of its classes (good, bad)"),
        Arguments.of(Event.node("new").with("y", "Good"), "differ only in letter case"),
        Arguments.of(Event.node("new").with("y", "ugly").with("x", "1"), "has 2 numbers a row"),
        Arguments.of(Event.delete("nobody"), "not a key"),
        Arguments.of(Event.node("new").with("z", 1), "no column \"z\""),
        Arguments.of(Event.node("ann").with("key", "anne"), "key does not change"),
        Arguments.of(Event.edge("new", "bob"), "needs its time"),
        Arguments.of(edge("new", "bob").with("time", 1.5), "a whole number"),
        Arguments.of(edge("new", ""), "not empty"),
        Arguments.of(Event.remove("bob", "ann"), "no such edge"),
        Arguments.of(Event.remove("ann", "bob").where("time", 6), "no such edge"),
        Arguments.of(Event.update("ann", "nobody"), "not a key"),
        Arguments.of(Event.label("ann"), "a feeder"));
  }

  @ParameterizedTest
  @MethodSource("badEvents")
  void aBadEventSaysWhyAndDoesNothing(Event bad, String reason) {
    try (LiveGraph live = LiveGraph.open(store)) {
      assertThatThrownBy(() -> live.commit(List.of(edge("bob", "bob"), bad)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(reason);
      assertThat(live.latest()).isZero();
      try (Change change = live.history().begin()) {
        assertThatThrownBy(() -> change.add(bad.from("file", 9).data()))
            .hasMessageContaining(reason);
        change.commit();
      }
      assertThat(digest(live, 1)).isEqualTo(digest(live, 0));
      assertThat(live.offsets()).isEqualTo(Map.of("file", 9L));
    }
  }

  @Test
  void aSecondWriterAndAPlainReaderAreRefused() {
    try (LiveGraph live = LiveGraph.open(store)) {
      assertThatThrownBy(() -> LiveGraph.open(store)).hasMessageContaining("Another write");
      assertThatThrownBy(() -> Store.open(store)).hasMessageContaining("is live");
      assertThat(live.commit(List.of())).isOne();
    }
    assertThatThrownBy(() -> Store.update(store, graph -> graph)).hasMessageContaining("is live");
  }

  @Test
  void aVersionPastRetentionIsGoneAndTheStoreKeepsTheSetting() {
    LiveGraph.open(store, Retention.defaults().commits(2)).close();
    try (LiveGraph live = LiveGraph.open(store)) {
      Snapshot pinned = live.history().snapshot(0);
      IntStream.range(0, 9).forEach(i -> live.commit(List.of(edge("ann", "n" + i))));
      assertThat(live.oldest()).isEqualTo(7);
      assertThatThrownBy(() -> live.info(6))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("Version 6 is gone")
          .hasMessageContaining("is 7");
      assertThatThrownBy(() -> live.info(10)).isInstanceOf(IllegalArgumentException.class);
      live.compact();
      assertThatThrownBy(() -> Direct.check(ALL, pinned)).hasMessageContaining("Version 0 is gone");
    }
  }

  @Test
  void versionsExpireByAgeOnlyAsCommitsCome() throws InterruptedException {
    try (LiveGraph live = LiveGraph.open(store, Retention.defaults().age(Duration.ofMillis(20)))) {
      live.commit(List.of());
      Thread.sleep(50);
      assertThat(live.oldest()).isZero();
      live.commit(List.of());
      assertThat(live.oldest()).isOne();
    }
  }

  @Test
  void readersHereAndThroughTheFilesSeeTheSameVersionsWhileItGrowsAndCompacts() {
    Map<Long, Set<String>> seen = new ConcurrentHashMap<>();
    try (LiveGraph live = LiveGraph.open(store);
        LiveGraph other = LiveGraph.read(store)) {
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 200; i++) {
                  live.commit(
                      List.of(
                          edge("n" + i % 17, "ann"),
                          edge("ann", "n" + i),
                          i % 3 == 0
                              ? Event.remove("ann", "n" + i)
                              : Event.node("bob").with("x", List.of(i, i))));
                }
              });
      CompletableFuture<Void> compacting =
          CompletableFuture.runAsync(
              () ->
                  Stream.generate(writing::isDone)
                      .takeWhile(done -> !done)
                      .forEach(going -> live.compact()));
      for (int turn = 0; other.latest() < 200 && !writing.isCompletedExceptionally(); turn++) {
        LiveGraph reader = turn % 2 == 0 ? live : other;
        long commit = reader.latest();
        seen.computeIfAbsent(commit, absent -> new HashSet<>()).add(digest(reader, commit));
      }
      CompletableFuture.allOf(writing, compacting).join();
      seen.forEach((commit, digests) -> assertThat(digests).containsExactly(digest(live, commit)));
      assertThatThrownBy(() -> other.commit(List.of())).hasMessageContaining("LiveGraph.open");
    }
    assertThat(seen).hasSizeGreaterThan(2);
  }

  @Test
  void itCompactsByItselfAndDeletesTheLogThatNoVersionNeeds() throws IOException {
    String wide = "w".repeat(60);
    try (LiveGraph live = LiveGraph.open(store, Retention.defaults().commits(1))) {
      Path first = log();
      for (int commit = 0; commit < 16; commit++) {
        int from = commit * 60_000;
        live.commit(
            IntStream.range(from, from + 60_000).mapToObj(i -> edge(wide + i, "ann")).toList());
      }
      await()
          .atMost(Duration.ofSeconds(60))
          .until(
              () ->
                  Files.readString(store.resolve("graph.json"))
                      .matches("(?s).*\"folded\" : [1-9].*"));
      live.compact();
      assertThat(first).doesNotExist();
    }
    try (LiveGraph live = LiveGraph.read(store)) {
      assertThat(live.info().edgeCount()).isEqualTo(960_001);
    }
  }

  @Test
  void overwritingALiveStoreLeavesNoLog() throws IOException {
    LiveGraph.open(store).close();
    Path log = log();
    try (StoreWriter writer = StoreWriter.create(store, true)) {
      writer.commit(Graph.builder().nodes(1).build(), List.of());
    }
    assertThat(log.getParent()).doesNotExist();
    assertThat(LiveGraph.isLive(store)).isFalse();
  }
}
