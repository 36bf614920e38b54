package io.graphflux.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceIndex;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("device")
class IndexTest {
  /** The first integer that a float cannot hold. */
  private static final int BEYOND_FLOAT = (1 << 24) + 1;

  @Test
  void chainsOfOperationsAgreeWithAListAndKnowTheSameInBothHomes() {
    Map<String, Integer> met = new TreeMap<>();
    for (int seed = 0; seed < Integer.getInteger("graphflux.graphs", 250); seed++) {
      try (IndexKind<?, ?> arrow = IndexKind.named("arrow");
          IndexKind<?, ?> device = IndexKind.named("device")) {
        List<String> trace = new IndexChain<>(arrow, seed).run(10);
        assertThat(new IndexChain<>(device, seed).run(10)).as("seed " + seed).isEqualTo(trace);
        trace.forEach(step -> met.merge(step.split(":", 2)[0], 1, Integer::sum));
      }
    }
    assertThat(met)
        .hasSize(23)
        .allSatisfy((step, count) -> assertThat(count).as(step).isGreaterThan(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrow", "device"})
  void positionsOffsetsAndSortsAreExactAboveTwoToThe24(String home) {
    try (IndexKind<?, ?> kind = IndexKind.named(home)) {
      checkExact(kind);
    }
  }

  private static <I extends AbstractIndex<I, V>, V> void checkExact(IndexKind<I, V> kind) {
    long big = BEYOND_FLOAT;
    AbstractIndex.Sorted<I> few =
        kind.of(new long[] {big + 2, big, big + 1, big - 1}, false).sort();
    assertThat(few.permutation().toList()).containsExactly(3L, 1L, 2L, 0L);
    assertThat(few.index().add(2).toList()).containsExactly(big + 1, big + 2, big + 3, big + 4);
    assertThat(kind.plain(few.index().indptr()).narrow(big - 1, 5).toList())
        .containsExactly(0L, 1L, 2L, 3L, 4L);

    int[] values = new int[BEYOND_FLOAT + 2];
    values[BEYOND_FLOAT] = 1;
    values[BEYOND_FLOAT + 1] = 2;
    I many = kind.view(Column.of(values));
    assertThat(many.markSorted().sort().permutation().narrow(-3, 3).toList())
        .containsExactly(big - 1, big, big + 1);
    assertThat(kind.plain(many.markSorted().indptr()).toList())
        .containsExactly(0L, big, big + 1, big + 2);
    assertThat(many.take(big - 1, big, big + 1).toList()).containsExactly(0L, 1L, 2L);
    assertThat(many.sort().permutation().narrow(-3, 3).toList())
        .containsExactly(big - 1, big, big + 1);
  }

  @ParameterizedTest
  @CsvSource({"arrow, Index", "device, DeviceIndex"})
  void theTextShowsTheFirstValuesAndWhatIsKnown(String home, String name) {
    try (IndexKind<?, ?> kind = IndexKind.named(home)) {
      assertThat(kind.of(new long[0], false)).hasToString(name + "([], int32)");
      assertThat(kind.of(new long[] {0, 1, 1, 2}, true).withDimSize(3).markSorted())
          .hasToString(name + "([0, 1, 1, 2], int64, dimSize=3, sorted)");
      assertThat(kind.of(LongStream.range(0, 1234).toArray(), true))
          .hasToString(name + "([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ... 1,234 in all], int64)");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrow", "device"})
  void anIndptrTooLongForMemoryIsRefusedBeforeItIsMade(String home) {
    try (IndexKind<?, ?> kind = IndexKind.named(home)) {
      assertThatThrownBy(() -> kind.of(new long[] {1L << 40}, true).markSorted().indptr())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("dimSize below");
    }
  }

  @Test
  void viewsOfAClosedBatchThrowAndCopiesLiveOn() {
    try (IndexKind<?, ?> home = IndexKind.named("device");
        Loader loader = Loader.of(Fixtures.ring(6), Plan.nodes("all").fanout(1).noShuffle());
        Batch batch = loader.epoch(0).blockFirst()) {
      Index onArrow = batch.destinations(Relation.DEFAULT);
      DeviceIndex onDevice = DeviceBatch.of(batch, home.manager).adjacency().destinations();
      List<Runnable> uses = new ArrayList<>();
      for (int skipped = 0; skipped < 2; skipped++) {
        uses.addAll(usesOf(onArrow.slice(skipped, 6, 1), Index.of(0)));
        uses.addAll(
            usesOf(onDevice.slice(skipped, 6, 1), DeviceIndex.of(Index.of(0), home.manager)));
      }
      uses.addAll(
          List.of(
              () -> DeviceIndex.of(onArrow, home.manager),
              () -> onDevice.to(home.manager),
              onDevice::toArrow,
              onArrow::toColumn));
      List<AbstractIndex<?, ?>> copies =
          List.of(
              onArrow.copy(),
              onArrow.add(0),
              DeviceIndex.of(onArrow, home.manager),
              onDevice.to(home.manager),
              onDevice.toArrow());
      batch.close();
      // The next batch takes over the block.
      loader.forEach(1, next -> DeviceBatch.of(next, home.manager).edgeIndex().muli(0));

      for (int use = 0; use < uses.size(); use++) {
        assertThatThrownBy(uses.get(use)::run, "use " + use)
            .isInstanceOf(IllegalStateException.class);
      }
      assertThat(copies)
          .allSatisfy(copy -> assertThat(copy.toArray()).containsExactly(0, 1, 2, 3, 4, 5));
    }
  }

  private static <I extends AbstractIndex<I, V>, V> List<Runnable> usesOf(I view, I live) {
    return List.of(
        view::toArray,
        view::toString,
        view::validate,
        view::copy,
        view::flip,
        view::indptr,
        view::sortDescending,
        () -> view.get(0),
        () -> view.take(0),
        () -> view.narrow(1, 1),
        () -> view.add(1),
        () -> view.to(ElementType.INT64),
        () -> view.indexSelect(live),
        () -> live.cat(List.of(view)),
        () -> live.add(view, 1));
  }
}
