package io.graphflux.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plan gets another id only where a corrected default changes its batches. */
class CorrectedDefaultsTest {
  private static final Map<String, ReleasedPlans.Case> CASES = ReleasedPlans.all();

  /** The first batch's digest and position, as commit 5e86c2b gave them. */
  private record Released(String digest, Position position) {}

  private static Released released(String name) {
    try (InputStream in = CorrectedDefaultsTest.class.getResourceAsStream("released-plans.txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split(" "))
          .filter(words -> words[0].equals(name))
          .map(words -> new Released(words[1], Position.fromJson(words[2])))
          .findFirst()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void assertAsReleased(String name, UnaryOperator<Plan> change) {
    try (Loader loader = Loader.of(CASES.get(name).graph(), change.apply(CASES.get(name).plan()))) {
      assertThat(loader.position(0, 0)).isEqualTo(released(name).position());
      assertThat(Fixtures.digests(loader).get(0)).isEqualTo(released(name).digest());
    }
  }

  static Stream<String> unchanged() {
    return CASES.keySet().stream().filter(name -> name.startsWith("same-"));
  }

  @ParameterizedTest
  @MethodSource("unchanged")
  void aPlanWhoseBatchesStayKeepsItsPositions(String name) {
    assertAsReleased(name, plan -> plan);
  }

  @ParameterizedTest
  @CsvSource({
    "undated,missing time",
    "labels,only the seeds now carry y",
    "both,shows it); in a temporal plan",
    "own-table,own split",
    "own-split,own split",
    "as-of,held-out splits",
    "split-end,after its end",
    "own-graph,own graph",
    "indices,index columns",
    "reverse,may be its reverse"
  })
  void anOldPositionOfAChangedPlanIsRefusedWithTheReason(String name, String reason) {
    try (Loader loader = Loader.of(CASES.get(name).graph(), CASES.get(name).plan())) {
      assertThat(Fixtures.digests(loader).get(0)).isNotEqualTo(released(name).digest());
      assertThatThrownBy(() -> loader.resume(released(name).position(), 1))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("before a correction", reason);
    }
  }

  @Test
  void aTemporalPlanGetsAnotherIdOnceAColumnThatItReadsIsUpdated(@TempDir Path store) {
    Plan plan = CASES.get("same-dated").plan().columns("y").showLabels(true);
    Store.save(CASES.get("same-dated").graph(), store);
    try (LiveGraph live = LiveGraph.open(store);
        Loader before = Loader.of(SampleSource.of(live), plan)) {
      live.commit(List.of(Event.edge("2", "1").with("time", 8), Event.node("1").with("y", 9)));
      try (Loader after = Loader.of(SampleSource.of(live), plan)) {
        assertThatThrownBy(() -> after.resume(before.position(0, 0), 1))
            .hasMessageContaining("updates of a live graph");
      }
    }
  }

  @Test
  void aPlanThatOptsOutKeepsItsPositions() {
    assertAsReleased("both", plan -> plan.showUndated(true).showLabels(true));
    assertAsReleased("split-end", plan -> plan.pastSplitEnd(true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"undated", "labels", "both", "own-table"})
  void aRecordedBatchIsSampledAsItWasReleased(String name) {
    ReleasedPlans.Case given = CASES.get(name);
    CheckedPlan plan =
        CheckedPlan.asFirstReleased(
            given.plan(),
            given.plan().table().orElseThrow().frame(),
            new GraphSnapshot(given.graph()));
    try (BlockPool pool = new BlockPool(1 << 20, () -> {});
        Batch batch =
            new Batch(
                new Direct().sample(plan, 0, 0, pool::tryReserve), 0, released(name).position())) {
      assertThat(batch.digest()).isEqualTo(released(name).digest());
    }
  }
}
