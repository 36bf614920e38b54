package io.graphflux.feed;

import static io.graphflux.feed.Feeds.edge;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.event.EventJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class GroupsTest {
  @TempDir Path folder;

  private static Event payment(int number) {
    return Event.group(
        edge("p" + number, "n0", number),
        edge("p" + number, "n1", number),
        edge("p" + number, "n2", number));
  }

  @Test
  void noCommitDividesAGroupAndOneThatIsTooLargeIsACommitOfItsOwn() {
    Event large = Event.group(IntStream.range(4, 8).mapToObj(GroupsTest::payment).toList());
    try (LiveGraph graph = Feeds.open(folder)) {
      List<Batch> batches =
          Feeds.copies(
              Feeds.feeder(graph, Feeds.LINKS.batchSize(7))
                  .batches(
                      Flux.just(payment(1), payment(2), payment(3), large, edge("n0", "n3", 9))));

      assertThat(batches)
          .extracting(batch -> batch.seeds().length())
          .containsExactly(6L, 3L, 12L, 1L);
      assertThat(graph.latest()).isEqualTo(4);
    }
  }

  @Test
  void aGroupWithOneBadEventIsRejectedWholeAndItsOffsetMoves() {
    Event bad =
        Event.group(
            edge("new", "n0", 1),
            Event.node("n1").with("x", 77),
            Event.delete("n2"),
            Event.remove("n0", "nobody"));
    List<Reject> rejects = new ArrayList<>();
    try (LiveGraph graph = Feeds.open(folder)) {
      FeedCounts counts =
          Feeds.feeder(graph, Feeds.LINKS)
              .onReject(rejects::add)
              .record(Flux.just(edge("n2", "n4", 5).from("in", 1), bad.from("in", 2)))
              .block();

      assertThat(List.of(counts.events(), counts.rejected())).containsExactly(1L, 4L);
      assertThat(rejects)
          .singleElement()
          .extracting(Reject::reason)
          .asString()
          .startsWith("Event 4 of the group: \"nobody\"");
      assertThat(graph.offsets()).isEqualTo(Map.of("in", 2L));
      assertThat(graph.history().latest().seeds()).isEqualTo(1);
      try (Graph copy = graph.toGraph(graph.latest())) {
        assertThat(Feeds.longs(copy.nodes(), "x")).containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
        assertThat(copy.info().edgeCount()).isEqualTo(Feeds.NODES + 1);
      }
    }
  }

  @Test
  void aFeedThatStopsAtAGroupKeepsNoneOfIt() {
    Event bad = Event.group(edge("new", "n0", 1), Event.node("n1").with("z", 1)).from("in", 2);
    try (LiveGraph graph = Feeds.open(folder)) {
      assertThatThrownBy(
              () -> Feeder.of(graph).record(Flux.just(payment(1).from("in", 1), bad)).block())
          .hasMessageContaining("offset 2: Event 2 of the group");

      assertThat(graph.offsets()).isEqualTo(Map.of("in", 1L));
      assertThat(graph.info().nodeCount()).isEqualTo(Feeds.NODES + 1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[] | at least one event",
        "[[{\"key\": \"a\"}]] | Event 1 of the group: An event is a JSON object",
        "[{\"key\": \"a\"}, {\"src\": \"a\"}] | Event 2 of the group"
      })
  void anArrayThatIsNoGroupOfEventsSaysWhy(String json, String reason) {
    assertThatThrownBy(() -> EventJson.read(EventJson.parse(json.getBytes(UTF_8))))
        .hasMessageContaining(reason);
  }
}
