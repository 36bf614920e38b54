package io.graphflux.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** A seed link's own columns obey time as any other edge's do. */
class SeedsOwnValuesTest {
  private static final Plan LINKS =
      Plan.links(Relation.DEFAULT).fanout(-1).time("time").noShuffle();

  @TempDir Path folder;

  private LiveGraph open(Retention retention) {
    GraphBuilder builder =
        Graph.builder().nodeColumn("key", Column.of(List.of("a"))).edges(new int[0], new int[0]);
    Stream.of("time", "w", "w_time", "y")
        .forEach(name -> builder.edgeColumn(name, Column.of(new long[0])));
    Store.save(builder.build(), folder.resolve("store"));
    return LiveGraph.open(folder.resolve("store"), retention);
  }

  @Test
  void aLaterUpdateIsHiddenFromALoadersSeedButItsLabelIsNot() {
    try (LiveGraph graph = open(Retention.defaults())) {
      graph.commit(List.of(Feeds.edge("a", "b", 100), Feeds.edge("c", "d", 900)));
      graph.commit(List.of(Event.update("a", "b").with("w", 7).with("y", 1)));
      try (Loader loader = Loader.of(SampleSource.of(graph), LINKS)) {
        Frame seeds = Feeds.copies(loader.epoch(0)).get(0).seeds();
        assertThat(Feeds.longs(seeds, "w")).containsExactly(100L, 900L);
        assertThat(Feeds.longs(seeds, "y")).containsExactly(1L, -1L);
      }
    }
  }

  @Test
  void aFeedersSeedHasAValueOnlyFromItsOwnTimeOn() {
    try (LiveGraph graph = open(Retention.defaults())) {
      Flux<Event> events =
          Flux.just(
              Feeds.edge("a", "b", 100).with("w_time", 900),
              Feeds.edge("a", "c", 200).with("w_time", 150));
      Frame seeds =
          Feeds.copies(Feeds.feeder(graph, LINKS.knownAt("w", "w_time")).batches(events))
              .get(0)
              .seeds();
      assertThat(Feeds.longs(seeds, "w")).containsExactly(-1L, 200L);
      assertThat(Feeds.longs(seeds, "w_time")).containsExactly(-1L, 150L);
    }
  }

  @Test
  void aBatchThatIsRetainedReplaysWhateverCompactionOverwrites() {
    try (LiveGraph graph = open(Retention.defaults().commits(10));
        Follower follower = Follower.of(graph)) {
      graph.commit(
          List.of(
              Feeds.edge("a", "b", 10),
              Feeds.edge("c", "d", 100),
              Event.update("a", "b").with("w", 7)));
      IntStream.range(0, 25).forEach(i -> graph.commit(List.of(Feeds.edge("c", "d", 101 + i))));
      List<String> recorded =
          Feeds.digests(
              Feeds.feeder(graph, LINKS)
                  .batches(Flux.just(Feeds.edge("e", "b", 50), Feeds.edge("e", "b", 500))));
      graph.compact();
      assertThat(Feeds.digests(follower.replay(0, 1))).isEqualTo(recorded);
    }
  }
}
