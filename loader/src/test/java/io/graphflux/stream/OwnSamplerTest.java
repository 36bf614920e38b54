package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class OwnSamplerTest {
  private static final Relation BUYS = new Relation("user", "buys", "item");

  private final Graph shop =
      Graph.builder()
          .nodeColumn("user", "age", Column.of(new int[] {30, 31, 32}))
          .nodeColumn("item", "name", Column.of(List.of("pen", "ink")))
          .nodes("store", 4)
          .edges(BUYS, new int[] {0, 2}, new int[] {1, 0})
          .edgeColumn(BUYS, "price", Column.of(new float[] {5, 6}))
          .build();

  private static Sample.Builder bothTypes() {
    return Sample.builder()
        .nodes("user", new int[] {2, 0, 1}, 2, 1)
        .nodes("item", new int[] {1, 0}, 1)
        .edges(BUYS, new int[] {0, 2, 1}, new int[] {1, 0, 0});
  }

  private List<Batch> batches(Plan plan, LongFunction<Sample.Builder> sampler) {
    try (Loader loader =
        Loader.of(
            SampleSource.of(shop, 3, (epoch, number) -> sampler.apply(number).build()), plan)) {
      return loader.map(0, Batch::copy).collectList().block();
    }
  }

  @Test
  void aPlansOwnOutputGivesTheSameBatches() {
    for (int seed = 0; seed < 20; seed++) {
      Graph graph = RandomGraphs.typed(seed);
      Plan columns = Fixtures.withAllColumns(Plan.nodes(), graph);
      Plan plan =
          Fixtures.withAllColumns(
              Plan.nodes("all").nodeType("t0").fanout(3, 2).batchSize(16), graph);
      List<Batch> planned = Fixtures.batches(graph, plan);
      SampleSource source =
          SampleSource.of(
              graph, planned.size(), (epoch, number) -> sampleOf(planned.get((int) number)));
      try (Loader loader = Loader.of(source, columns, Flow.defaults().threads(3))) {
        assertThat(loader.map(0, batch -> batch + batch.digest()).collectList().block())
            .isNotEmpty()
            .isEqualTo(planned.stream().map(batch -> batch + batch.digest()).toList());
      }
    }
  }

  private static Sample sampleOf(Batch batch) {
    Sample.Builder sample =
        Sample.builder().inputIds(batch.seeds().column("input_id").toLongArray());
    batch
        .nodeTypes()
        .forEach(
            type ->
                sample.nodes(
                    type,
                    batch.nodes(type).column("n_id").toIntArray(),
                    batch.numSampledNodes(type)));
    for (Relation relation : batch.relations()) {
      int[] ends = batch.edgeIndex(relation).toIntArray();
      sample.edges(
          relation,
          Arrays.copyOf(ends, ends.length / 2),
          Arrays.copyOfRange(ends, ends.length / 2, ends.length),
          batch.numSampledEdges(relation));
      sample.edgeIds(relation, batch.edges(relation).column("e_id").toLongArray());
    }
    return sample.build();
  }

  @Test
  void seedsMayBeOfSeveralTypesAndEdgesKeepTheirOrder() {
    Batch batch =
        batches(
                Plan.nodes().columns("age", "name", "price", "e_id"),
                number -> bothTypes().edgeIds(BUYS, 1, -1, 0))
            .get(2);

    assertThat(List.of(batch.batchSize("user"), batch.batchSize("item"), batch.batchSize("store")))
        .containsExactly(2, 1, 0);
    assertThat(batch.seeds().column("input_id").toIntArray()).containsExactly(0, 1, 2);
    assertThat(batch.numSampledNodes("store")).containsExactly(0, 0);
    assertThat(batch.nodes("user").column("age").toIntArray()).containsExactly(32, 30, 31);
    assertThat(batch.nodes("item").column("name").getText(0)).isEqualTo("ink");
    assertThat(batch.edgeIndex(BUYS).toIntArray()).containsExactly(0, 2, 1, 1, 0, 0);
    assertThat(batch.edges(BUYS).column("e_id").toIntArray()).containsExactly(1, -1, 0);
    assertThat(batch.edges(BUYS).column("price").toFloatArray()).containsExactly(6, Float.NaN, 5);
  }

  @Test
  void edgeColumnsComeByDefaultOnlyWithEdgeIds() {
    assertThat(batches(Plan.nodes(), number -> bothTypes()).get(0).edges(BUYS).columns()).isEmpty();
    assertThat(
            batches(Plan.nodes(), number -> bothTypes().edgeIds(BUYS, 1, 0, 0))
                .get(0)
                .edges(BUYS)
                .columns())
        .containsOnlyKeys("e_id", "price");
  }

  @Test
  void extrasOfAnyLengthPassThroughAndAnUnnamedOneIsMetadata() {
    List<Batch> batches =
        batches(
            Plan.nodes(),
            number ->
                bothTypes()
                    .extra("walks", Column.of(LongStream.range(0, 2 * number).toArray(), 2))
                    .extra(Column.of(List.of("batch " + number))));

    assertThat(batches.get(0).extras()).containsOnlyKeys("walks", "metadata");
    assertThat(batches.get(0).extras().get("walks").length()).isZero();
    assertThat(batches.get(2).extras().get("walks").type().shape()).containsExactly(2);
    assertThat(batches.get(2).extras().get("walks").toIntArray()).containsExactly(0, 1, 2, 3);
    assertThat(batches.get(1).extras().get("metadata").getText(0)).isEqualTo("batch 1");
    assertThat(batches.stream().map(Batch::digest)).doesNotHaveDuplicates();
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        fault("node id 3", sample -> sample.nodes("user", new int[] {2, 0, 3}, 2)),
        fault("node id -1", sample -> sample.nodes("store", new int[] {-1})),
        fault("edge id 2", sample -> sample.edgeIds(BUYS, 0, 1, 2)),
        fault("edge id -2", sample -> sample.edgeIds(BUYS, 0, -2, 1)),
        fault("\"shelf\"", sample -> sample.nodes("shelf", new int[] {0})),
        fault(
            "user:likes:item",
            sample ->
                sample.edges(new Relation("user", "likes", "item"), new int[] {0}, new int[] {0})),
        fault("The col of", sample -> sample.edges(BUYS, new int[3], new int[] {0, 1, 2})),
        fault("one length", sample -> sample.edgeIds(BUYS, 0)),
        fault("do not fit", sample -> sample.nodes("user", new int[] {2, 0, 1}, 4)),
        fault("surprise", sample -> sample.extra("surprise", Column.of(new int[1]))),
        fault("score", sample -> sample.extra("score", Column.of(new float[1]))),
        fault("no edge ids", sample -> bothTypes().extra("score", Column.of(new int[1]))),
        fault("score", sample -> bothTypes().edgeIds(BUYS, 0, 0, 0)));
  }

  private static Arguments fault(String cause, UnaryOperator<Sample.Builder> change) {
    return Arguments.of(cause, change);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void aBadSampleIsRefusedWithItsCause(String cause, UnaryOperator<Sample.Builder> change) {
    assertThatThrownBy(
            () ->
                batches(
                    Plan.nodes(),
                    number -> {
                      Sample.Builder good =
                          bothTypes().edgeIds(BUYS, 0, 0, 0).extra("score", Column.of(new int[1]));
                      return number == 2 ? change.apply(good) : good;
                    }))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6})
  void aSamplerThatThrowsEndsTheStreamInOrderAndLeaksNothing(int failing) {
    IllegalStateException failure = new IllegalStateException("no walk");
    SampleSource source =
        SampleSource.of(
            shop,
            20,
            (epoch, number) -> {
              if (epoch == 1 && number == failing) {
                throw failure;
              }
              return bothTypes().build();
            });
    try (Loader loader = Loader.of(source, Plan.nodes(), Flow.defaults().threads(2))) {
      List<Long> seen = new ArrayList<>();
      assertThatThrownBy(() -> loader.forEach(1, batch -> seen.add(batch.number())))
          .hasMessageContaining("no walk");

      assertThat(seen).isEqualTo(LongStream.range(0, failing).boxed().toList());
      await().pollDelay(Duration.ZERO).until(() -> loader.blocksInUse() == 0);
      assertThat(loader.map(2, Batch::epoch).collectList().block()).hasSize(20).containsOnly(2L);
    }
  }

  @Test
  void aSourceOfNoBatchesNeverCallsItsSampler() {
    SampleSource source =
        SampleSource.of(
            shop,
            0,
            (epoch, number) -> {
              throw new IllegalStateException("There is no batch " + number);
            });
    try (Loader loader = Loader.of(source, Plan.nodes())) {
      assertThat(loader.map(0, Batch::number).collectList().block()).isEmpty();
    }
  }

  @Test
  void aPlanThatSaysMoreThanItsColumnsIsRefused() {
    assertThatThrownBy(() -> batches(Plan.nodes().fanout(3), number -> bothTypes()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("fanout");
    assertThatThrownBy(() -> batches(Plan.nodes().columns("nope"), number -> bothTypes()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("\"nope\"");
  }
}
