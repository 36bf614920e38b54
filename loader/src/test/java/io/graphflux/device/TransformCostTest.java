package io.graphflux.device;

import static io.graphflux.device.ScriptCalls.READ;
import static io.graphflux.device.ScriptCalls.SORT;
import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.Fixtures;
import io.graphflux.TestDevice;
import io.graphflux.batch.Batch;
import io.graphflux.frame.ElementType;
import io.graphflux.index.Index;
import io.graphflux.sample.Plan;
import io.graphflux.sample.RandomBatches;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What sorts, and what waits for the device, as the script's calls show it. */
@Tag("device")
class TransformCostTest {
  private final NDManager manager = TestDevice.newManager();
  private final Batch sampled =
      Fixtures.batches(Fixtures.skewed(50, 300, 2, 1), Plan.nodeIds(0, 1, 2).fanout(3, 3)).get(0);

  @AfterEach
  void closeManager() {
    manager.close();
  }

  /** With all tensors made. */
  private List<String> callsOf(Batch batch, Transform transform) {
    return ScriptCalls.of(() -> transform.apply(DeviceBatch.of(batch, manager)).graph().make());
  }

  private static Transform onEdges(Consumer<DeviceEdges> use) {
    return Transform.of(
        batch -> {
          batch.relations().forEach(relation -> use.accept(batch.adjacency(relation)));
          return batch;
        });
  }

  @Test
  void onTheSamplersBatchesNothingReadsBackAndGroupedEdgesAreNeverSorted() {
    Transform csc = onEdges(DeviceEdges::csc);
    Transform free =
        Transform.widenFeatures()
            .then(Transform.sortByDestination())
            .then(Transform.selfLoops())
            .then(csc)
            .then(Transform.of(batch -> batch.hops() > 1 ? batch.block(1) : batch))
            .then(csc)
            .then(Transform.degrees())
            .then(Transform.symmetricNorm())
            .then(onEdges(DeviceEdges::outDegrees))
            .then(onEdges(DeviceEdges::edgeIndex))
            .then(Transform.flip())
            .then(Transform.sortBySource())
            .then(onEdges(DeviceEdges::csr))
            .then(Transform.toHomogeneous())
            .then(Transform.gather("node", "row", manager.zeros(new Shape(50, 2))));
    Transform sorting =
        Transform.sortBySource()
            .then(Transform.toHomogeneous())
            .then(Transform.selfLoops())
            .then(csc)
            .then(Transform.toLocal("input_id", "node"));
    for (int seed = 0; seed < 30; seed++) {
      RandomBatches.Drawn drawn = RandomBatches.draw(seed);
      Transform first = seed % 2 == 0 ? Transform.widenIds() : Transform.of(same -> same);
      if (!drawn.ownSampler()) {
        assertThat(callsOf(drawn.batch(), first.then(free)))
            .as("seed " + seed)
            .doesNotContain(SORT, READ);
      }
      assertThat(callsOf(drawn.batch(), first.then(sorting)))
          .as("seed " + seed)
          .contains(SORT)
          .doesNotContain(READ);
    }
  }

  @Test
  void trimsAndBlocksTakeOnlyViews() {
    assertThat(callsOf(sampled, Transform.trimToLayer(1))).containsOnly("unstack", "slice");
    assertThat(callsOf(sampled, Transform.of(batch -> batch.block(1))))
        .containsOnly("unstack", "slice");
  }

  @Test
  void aHomogeneousBatchStaysGroupedWhenItIsJoined() {
    assertThat(callsOf(sampled, Transform.toHomogeneous().then(Transform.sortByDestination())))
        .contains("indptr")
        .doesNotContain(SORT, READ);
  }

  @Test
  void edgesAreSortedOnceAndTheirIndptrIsComputedOnce() {
    Transform both = onEdges(DeviceEdges::csc).then(onEdges(DeviceEdges::csr));
    List<String> calls =
        callsOf(
            sampled,
            both.then(both).then(Transform.flip()).then(both).then(Transform.sortByDestination()));
    assertThat(calls).containsOnlyOnce(SORT).filteredOn("indptr"::equals).hasSize(2);
  }

  @Test
  void anIndexReadsBackOnlyWhereItsBoundsDoNotSpareIt() {
    DeviceIndex known = DeviceIndex.of(Index.of(0, 1, 1, 3).withDimSize(4).markSorted(), manager);
    assertThat(
            ScriptCalls.of(
                () ->
                    known
                        .sort()
                        .index()
                        .fillCache()
                        .dimResize(9)
                        .to(ElementType.INT32)
                        .add(known, 2)
                        .add(1)
                        .indexSelect(known)
                        .cat(List.of(known))
                        .flip()
                        .parts()))
        .isNotEmpty()
        .doesNotContain(SORT, READ);
    DeviceIndex unknown = DeviceIndex.of(known.values());
    NDArray keep = manager.ones(new Shape(4), DataType.BOOLEAN);
    for (Runnable reads :
        List.<Runnable>of(
            known::validate,
            known::toArray,
            () -> known.mask(keep),
            () -> known.sub(1),
            unknown::fillCache)) {
      assertThat(ScriptCalls.of(reads)).contains(READ);
    }
    assertThat(ScriptCalls.of(unknown::sort)).containsExactly("sort", SORT);
  }
}
