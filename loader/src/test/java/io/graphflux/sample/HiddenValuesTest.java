package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Labels, and other values that are learnt late. */
class HiddenValuesTest extends SmallCases {
  private static Graph labelled() {
    return Fixtures.star(3).toBuilder()
        .nodeColumn("y", longs(10, 11, 12, 13))
        .nodeColumn("score", Column.of(new float[] {1, 2, 3, 4}))
        .nodeColumn("learnt", longs(30, 5, 20, -1))
        .edgeColumn("time", longs(1, 2, 3))
        .edgeColumn("y", longs(21, 22, 23))
        .build();
  }

  @Test
  void inATemporalPlanOnlyTheSeedsCarryTheirLabels() {
    for (Plan plan : List.of(centreAt(10), centreAt(10).columns("y"))) {
      Batch batch = only(labelled(), plan);
      assertThat(nodes(batch, "y")).containsExactly(10, -1, -1, -1);
      assertThat(batch.edges().column("y").toIntArray()).containsExactly(-1, -1, -1);
    }
    assertThat(nodes(only(labelled(), centreAt(10).showLabels(true)), "y"))
        .containsExactly(10, 11, 12, 13);

    Batch links = only(labelled(), Plan.links(EDGE).time("time").noShuffle());
    assertThat(links.seeds().column("y").toIntArray()).containsExactly(21, 22, 23);
    assertThat(links.edges().column("y").toIntArray()).containsOnly(-1);
    assertThat(nodes(links, "y")).containsOnly(-1);
  }

  @Test
  void aValueIsSeenFromItsOwnTimeOn() {
    Plan both = centreAt(0).knownAt("y", "learnt").knownAt("score", "learnt");
    Frame twice = Frame.of(2, Map.of("key", Column.of(new int[2]), "time", longs(20, 21)));
    Batch batch = only(labelled(), both.seedTable(twice).noShuffle());

    assertThat(nodes(batch, "n_id")).containsExactly(0, 0, 1, 2, 3, 1, 2, 3);
    assertThat(nodes(batch, "y")).containsExactly(10, 10, 11, -1, -1, 11, 12, -1);
    assertThat(nodes(batch, "learnt")).containsExactly(-1, -1, 5, -1, -1, 5, 20, -1);
    assertThat(Arrays.toString(batch.nodes().column("score").toFloatArray()))
        .isEqualTo("[NaN, NaN, 2.0, NaN, NaN, 2.0, 3.0, NaN]");
    assertThat(
            nodes(
                only(labelled(), Plan.nodeIds(0).asOf(20).inclusive(true).knownAt("y", "learnt")),
                "y"))
        .containsExactly(10, 11, 12, -1);
    assertThat(Plan.fromJson(both.toJson()).toJson())
        .contains("\"known_at\":{\"score\":\"learnt\",\"y\":\"learnt\"}");
  }

  @Test
  void aTimeOfKnowingThatCannotWorkIsRefused() {
    Map.of(
            Plan.nodes().knownAt("y", "learnt"), "needs time",
            centreAt(1).knownAt("score", "when"), "has both",
            centreAt(1).knownAt("y", "score"), "one integer",
            centreAt(1).weight("y").knownAt("y", "time"), "draws edges by")
        .forEach(
            (plan, cause) ->
                assertThatThrownBy(() -> Loader.of(labelled(), plan))
                    .hasMessageContainingAll("knownAt", cause));
  }

  @Test
  void aColumnThatDependsOnTheSeedIsSentWholeWhateverTheTrainerHolds() throws InterruptedException {
    Graph graph = labelled();
    HeldRows held =
        new HeldRows(
            List.of(
                HeldRows.Entry.unwanted("node", "y"), HeldRows.Entry.unwanted("node", "score")));
    try (Loader loader = Loader.of(graph, centreAt(10));
        Pull<Batch> batches = loader.open(loader.position(0, 0), 1, () -> held);
        Batch batch = batches.next()) {
      assertThat(batch.sample().heldFields())
          .extracting(SampleField::name)
          .containsExactly("score");
      assertThat(batch.sample().column(Scope.NODES, "node", "y").toIntArray())
          .containsExactly(10, -1, -1, -1);
    }
    SampleSource own =
        SampleSource.of(graph)
            .withFeatures("node", "y", ColumnType.of(ElementType.INT64), "v1", request -> {});
    assertThatThrownBy(() -> Loader.of(own, centreAt(10))).hasMessageContaining("another name");
  }

  @Test
  void aSeedTablesTimesDoNotPassUnused() {
    Plan untimed = Plan.nodes().seedTable(centreAt(2).table().orElseThrow().frame());

    assertThatThrownBy(() -> Loader.of(labelled(), untimed))
        .hasMessageContaining("Pass time(\"time\")");
  }
}
