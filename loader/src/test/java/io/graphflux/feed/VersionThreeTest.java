package io.graphflux.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.OldStores;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** A live store, which has format version 3, and its log. The files are never written again. */
class VersionThreeTest {
  @TempDir Path folder;

  private Path copy() throws IOException, URISyntaxException {
    return OldStores.copy("live", folder);
  }

  @Test
  void aCompactedStoreWithALogOpensWholeAndGrows() throws Exception {
    try (LiveGraph live = LiveGraph.open(copy())) {
      assertThat(live.info().version()).isEqualTo("7-7bb241377fa8c12eccd0b1cbdc480c40");
      assertThat(live.oldest()).isEqualTo(5);
      assertThat(live.offsets()).isEqualTo(Map.of("inbox", 12L));
      try (Graph graph =
          live.toGraph(live.commit(List.of(Event.edge("ann", "cy").with("time", 10))))) {
        assertThat(graph.edges().column("time").toLongArray())
            .containsExactly(2, 4, 5, 6, 7, 8, 9, 10);
        assertThat(graph.nodes().column("age").toLongArray()).startsWith(30, 41);
      }
    }
  }

  @Test
  void itsRecordedBatchIsMadeAgain() throws Exception {
    try (LiveGraph live = LiveGraph.read(copy());
        Follower follower = Follower.of(live);
        Batch batch = follower.replay(0, 1).single().block()) {
      assertThat(batch.digest()).isEqualTo("620522672c8000f5f114cf92e0449980");
    }
  }

  /**
   * Temporal links with mixing, labels of links and of nodes, and links with no time, over late
   * events, missing times, updates and removals.
   */
  @Test
  void everyKindOfRecordedBatchReplaysTheSameAlsoAfterMoreFeedingAndCompaction() throws Exception {
    List<String> recorded =
        Files.readAllLines(Path.of(getClass().getResource("/stores/v3/recorded.digests").toURI()));
    Path store = OldStores.copy("recorded", folder);
    Path replica = OldStores.copy("recorded", Files.createDirectory(folder.resolve("replica")));
    List<String> all = new ArrayList<>(recorded);
    try (LiveGraph live = LiveGraph.open(store);
        LiveGraph copy = LiveGraph.open(replica)) {
      assertThat(live.info().version()).isEqualTo("13-f8fa8b6ab7b93a22b9d6a467c933cd94");
      assertThat(replayed(live)).hasSize(12).isEqualTo(recorded);
      Flux<Event> more =
          Flux.range(0, 12)
              .concatMap(
                  i ->
                      Flux.just(
                          Feeds.edge("n" + i % 5, "n" + i % 3, 200 + i),
                          Event.node("n1").with("x", i)));
      all.addAll(
          Feeds.digests(
              Feeds.feeder(live, Feeds.LINKS.time("time").batchSize(4)).mix(2).batches(more)));
      LongStream.rangeClosed(14, live.latest())
          .forEach(commit -> copy.history().append(live.history().record(commit)));
      live.compact();
    }
    for (Path each : List.of(store, replica)) {
      try (LiveGraph live = LiveGraph.read(each)) {
        assertThat(replayed(live)).hasSize(15).isEqualTo(all);
      }
    }
  }

  @Test
  void itsUpdatesCountFromTheLatestTimeOfTheirCommit() throws Exception {
    Frame seeds =
        Frame.of(
            3, Map.of("key", Column.of(new long[3]), "time", Column.of(new long[] {55, 70, 71})));
    try (LiveGraph live = LiveGraph.read(OldStores.copy("updated", folder));
        Loader loader =
            Loader.of(
                SampleSource.of(live),
                Plan.nodes().seedTable(seeds).time("time").fanout(1).noShuffle())) {
      assertThat(Feeds.longs(Feeds.copies(loader.epoch(0)).get(0).nodes(), "x"))
          .startsWith(5L, 6L, 8L);
    }
  }

  private static List<String> replayed(LiveGraph live) {
    try (Follower follower = Follower.of(live)) {
      return Feeds.digests(follower.replay(0, follower.recorded()));
    }
  }
}
