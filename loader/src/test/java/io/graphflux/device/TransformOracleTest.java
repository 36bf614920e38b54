package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.TestDevice;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.sample.RandomBatches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transforms, alone and composed, on batches of every kind beside a plain-Java oracle. */
@Tag("device")
@Tag("slow")
class TransformOracleTest {
  /** A longer search takes a larger {@code -Dgraphflux.graphs}. */
  private static final int BATCHES = Integer.getInteger("graphflux.graphs", 200);

  private static final String KINDS =
      "homogeneous,typed,links,negative_mode,disjoint,direction,INDUCED,BIDIRECTIONAL,whole,own,empty"
          + " type,empty relation";

  private enum Step {
    WIDEN_IDS,
    WIDEN_FEATURES,
    FLIP,
    BY_DESTINATION,
    BY_SOURCE,
    TO_LOCAL,
    TRIM,
    BLOCK,
    DEGREES,
    NORM,
    LOOPS,
    JOIN,
    GATHER
  }

  private final NDManager manager = TestDevice.newManager();
  private final Map<String, Integer> met = new TreeMap<>();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @Test
  void eachTransformAloneAgreesWithTheOracle() {
    for (int seed = 0; seed < BATCHES / 5; seed++) {
      RandomBatches.Drawn drawn = RandomBatches.draw(seed);
      for (Step step : Step.values()) {
        check(seed, drawn, seed % 2 == 0 ? List.of(step) : List.of(Step.WIDEN_IDS, step), false);
      }
    }
  }

  @Test
  void randomCompositionsAndEveryMethodOfTheirEdgesAgreeWithTheOracle() {
    for (int seed = 0; seed < BATCHES; seed++) {
      RandomBatches.Drawn drawn = RandomBatches.draw(seed);
      Random random = new Random(Mix.at(seed, 7));
      List<Step> steps =
          new ArrayList<>(
              random
                  .ints(random.nextInt(7), 0, Step.values().length)
                  .mapToObj(i -> Step.values()[i])
                  .toList());
      // Most steps end the layers, so a trim that comes late is only refused.
      if (random.nextBoolean()) {
        steps.add(
            Math.min(steps.size(), random.nextInt(2)),
            random.nextBoolean() ? Step.TRIM : Step.BLOCK);
      }
      check(seed, drawn, steps, true);
      drawn.kinds().forEach(kind -> met.merge(kind, 1, Integer::sum));
    }
    Stream.concat(Stream.of(KINDS.split(",")), Stream.of(Step.values()).map(Step::name))
        .forEach(kind -> assertThat(met.getOrDefault(kind, 0)).as(kind).isGreaterThanOrEqualTo(5));
  }

  @Test
  void everyTwoStepsAgreeWithTheOracleAfterATrimOrABlock() {
    List<Step> rewiring =
        List.of(
            Step.WIDEN_IDS,
            Step.FLIP,
            Step.BY_DESTINATION,
            Step.BY_SOURCE,
            Step.TRIM,
            Step.LOOPS,
            Step.JOIN);
    for (boolean own : new boolean[] {false, true}) {
      RandomBatches.Drawn drawn =
          IntStream.range(0, 10_000)
              .mapToObj(RandomBatches::draw)
              .filter(
                  each ->
                      each.ownSampler() == own
                          && each.kinds().contains("homogeneous")
                          && each.batch().edges().length() > 12)
              .filter(
                  each ->
                      new PlainBatch(each).layered && each.batch().numSampledEdges().length == 3)
              .findFirst()
              .orElseThrow();
      int seed = 0;
      for (Step first : rewiring) {
        for (Step second : rewiring) {
          check(seed++, drawn, List.of(Step.TRIM, first, second), true);
          check(seed++, drawn, List.of(Step.BLOCK, first, second), true);
        }
      }
    }
  }

  private void check(int seed, RandomBatches.Drawn drawn, List<Step> steps, boolean everyMethod) {
    Random random = new Random(Mix.at(seed, 8));
    try (NDManager scope = manager.newSubManager()) {
      PlainBatch plain = new PlainBatch(drawn);
      DeviceBatch first = DeviceBatch.of(drawn.batch(), scope);
      DeviceBatch batch = first;
      for (Step step : steps) {
        batch = next(step, plain, batch, random).apply(batch);
      }
      plain.check(batch);
      if (everyMethod) {
        for (Relation relation : batch.relations()) {
          plain.edges.get(relation).checkEveryMethod(batch.adjacency(relation), plain.ids);
        }
        checkLocalIndices(plain, batch, random);
        new PlainBatch(drawn).check(first);
      }
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed " + seed + ", " + steps + " on " + drawn.kinds() + ": " + e, e);
    }
  }

  private static void checkLocalIndices(PlainBatch plain, DeviceBatch batch, Random random) {
    for (String type : batch.nodeTypes()) {
      long[] ids = random.longs(6, -1, 14).toArray();
      NDArray found = batch.localIndices(type, batch.manager().create(ids, new Shape(2, 3)));
      assertThat(found.getShape()).isEqualTo(new Shape(2, 3));
      assertThat(PlainRows.read(found))
          .isEqualTo(Arrays.stream(ids).mapToObj(id -> plain.localIndex(type, id)).toList());
    }
  }

  /** Does a step on the oracle, and gives the transform that should do the same. */
  private Transform next(Step step, PlainBatch plain, DeviceBatch batch, Random random) {
    String type = batch.nodeTypes().get(random.nextInt(batch.nodeTypes().size()));
    if (step == Step.TRIM || step == Step.BLOCK) {
      return trim(step, plain, batch, random);
    }
    met.merge(step.name(), 1, Integer::sum);
    return switch (step) {
      case WIDEN_IDS -> after(plain::widenIds, Transform.widenIds());
      case WIDEN_FEATURES -> after(plain::widenFeatures, Transform.widenFeatures());
      case FLIP -> after(plain::flip, Transform.flip());
      case BY_DESTINATION ->
          after(
              () -> plain.sortBy(PlainEdges.TO),
              Transform.sortByDestination().then(cached(DeviceEdges::destinations)));
      case BY_SOURCE ->
          after(
              () -> plain.sortBy(PlainEdges.FROM),
              Transform.sortBySource().then(cached(DeviceEdges::sources)));
      case TO_LOCAL ->
          after(() -> plain.toLocal("input_id", type), Transform.toLocal("input_id", type));
      case DEGREES -> after(plain::degrees, Transform.degrees());
      case NORM -> after(plain::symmetricNorm, Transform.symmetricNorm());
      case LOOPS -> loops(plain, batch);
      case JOIN -> after(plain::toHomogeneous, Transform.toHomogeneous());
      default -> gather(plain, type, batch.manager());
    };
  }

  private static Transform after(Runnable oracle, Transform transform) {
    oracle.run();
    return transform;
  }

  private static Transform cached(Function<DeviceEdges, DeviceIndex> end) {
    return Transform.of(
        batch -> {
          assertThat(batch.relations())
              .allMatch(relation -> end.apply(batch.adjacency(relation)).hasIndptr());
          return batch;
        });
  }

  private static Transform loops(PlainBatch plain, DeviceBatch before) {
    List<Relation> grouped =
        before.relations().stream()
            .filter(relation -> before.adjacency(relation).destinations().isSorted())
            .toList();
    plain.selfLoops(grouped::contains);
    return Transform.selfLoops()
        .then(
            Transform.of(
                batch -> {
                  assertThat(grouped)
                      .allMatch(relation -> batch.adjacency(relation).destinations().isSorted());
                  return batch;
                }));
  }

  private Transform trim(Step step, PlainBatch plain, DeviceBatch batch, Random random) {
    boolean block = step == Step.BLOCK;

    int layers = plain.layered ? plain.hops + (block ? 0 : 1) : 0;
    for (int wrong : new int[] {-1, Math.max(layers, block ? 0 : 1)}) {
      // Not through a transform, which would close the batch.
      assertThatThrownBy(
              block ? () -> batch.block(wrong) : () -> LayerTrimming.trim(batch.graph(), wrong))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(plain.layered ? "no layer " + wrong : "cannot be trimmed");
    }
    if (layers == 0) {
      return Transform.of(same -> same);
    }
    met.merge(step.name(), 1, Integer::sum);
    int layer = layers > 2 && random.nextBoolean() ? 1 : random.nextInt(layers);
    plain.trim(layer, block);
    return block ? Transform.of(each -> each.block(layer)) : Transform.trimToLayer(layer);
  }

  private static Transform gather(PlainBatch plain, String type, NDManager manager) {
    PlainRows rows = plain.nodes.get(type);
    rows.put(
        "gathered",
        new PlainRows.Form(DataType.INT64, List.of(2L)),
        row -> List.of(2L * rows.get(row, "n_id"), 2L * rows.get(row, "n_id") + 1));
    return Transform.gather(
        type, "gathered", manager.create(LongStream.range(0, 100).toArray(), new Shape(50, 2)));
  }
}
