package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.index.Index;
import io.graphflux.sample.internal.block.Resized;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleCheck;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client does with samples: honest ones of every kind, and each with one fault. */
class SampleCheckTest {
  private static final List<String> INDICES =
      List.of(
          "n_id",
          "batch",
          "ptr",
          "edge_index",
          "edge_label_index",
          "src_index",
          "dst_pos_index",
          "dst_neg_index");
  private static final List<String> COUNTS =
      List.of("batch_size", "num_sampled_nodes", "num_sampled_edges");
  private static final List<Honest> SAMPLES = new ArrayList<>();

  private record Honest(SampleBlock sample, GraphInfo graph, Plan plan) {
    Column column(SampleField field) {
      return sample.column(field.scope(), field.owner(), field.name());
    }

    long nodes(String type) {
      return sample.column(Scope.NODES, type, "n_id").length();
    }

    long seeds() {
      return sample.column(Scope.SEEDS, "", "input_id").length();
    }

    SampleField field(String name) {
      return sample.schema().fields().stream()
          .filter(field -> field.name().equals(name))
          .findFirst()
          .orElseThrow();
    }

    /** A copy with one int32 of a field's first buffer changed. */
    SampleBlock with(SampleField field, long at, long value) {
      SampleBlock copy = sample.copy();
      copy.column(field.scope(), field.owner(), field.name())
          .values()
          .buffers(0)
          .get(0)
          .putInt(4 * at, (int) value);
      return copy;
    }

    void assertRefused(SampleBlock damaged, Object fault) {
      assertThatThrownBy(() -> SampleCheck.of(damaged, graph), "%s, in a sample of %s", fault, plan)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("has a wrong length, order or index");
    }
  }

  @BeforeAll
  static void sampleEveryKind() {
    for (int seed = 0; seed < 60; seed++) {
      RandomCase random = new RandomCase(seed);
      SAMPLES.addAll(samples(random.graph, random.plan()));
    }
    SAMPLES.addAll(wholeGraphs());
    Graph everyType = Fixtures.everyType();
    SAMPLES.addAll(samples(everyType, Fixtures.withAllColumns(Plan.nodes(), everyType)));
    SAMPLES.addAll(samples(Fixtures.skewed(9000, 30_000, 1, 1), Plan.nodes().batchSize(4500)));
  }

  private static List<Honest> wholeGraphs() {
    return samples(
        GraphList.of(List.of(Fixtures.ring(3), Fixtures.ring(2), Fixtures.ring(4))).union(),
        Plan.graphs("all"));
  }

  private static List<Honest> samples(Graph graph, Plan plan) {
    return Fixtures.batches(graph, plan).stream()
        .limit(2)
        .map(batch -> new Honest(batch.sample(), graph.info(), plan))
        .toList();
  }

  private static Honest first(Graph graph, Plan plan) {
    return samples(graph, plan).get(0);
  }

  @Test
  void everyHonestSampleIsAccepted() {
    SAMPLES.forEach(honest -> SampleCheck.of(honest.sample, honest.graph));
    for (int seed = 60; seed < 300; seed++) {
      RandomCase random = new RandomCase(seed);
      samples(random.graph, random.plan())
          .forEach(honest -> SampleCheck.of(honest.sample, honest.graph));
    }
  }

  @Test
  void aFieldWithARowMoreOrLessIsRefused() {
    for (Honest honest : SAMPLES) {
      for (SampleField field : honest.sample.schema().fields()) {
        // The rows of input_id are what defines the number of seeds.
        if (field.scope() != Scope.POSITION && !field.name().equals("input_id")) {
          SampleCheck.of(Resized.of(honest.sample, field, 0), honest.graph);
          honest.assertRefused(Resized.of(honest.sample, field, 1), field + " is longer");
          if (honest.column(field).length() > 0) {
            honest.assertRefused(Resized.of(honest.sample, field, -1), field + " is shorter");
          }
        }
      }
    }
  }

  @Test
  void anIndexOutsideWhatItPointsIntoIsRefusedWhereverItStands() {
    Set<String> met = new HashSet<>();
    Random random = new Random(1);
    for (Honest honest : SAMPLES) {
      for (SampleField field : honest.sample.schema().fields()) {
        long length = honest.column(field).length() * field.type().width();
        if (INDICES.contains(field.name()) && length > 0) {
          met.add(field.name());
          for (long at : new long[] {0, random.nextLong(length), length - 1}) {
            for (long value :
                new long[] {
                  -1, Integer.MIN_VALUE, bound(honest, field, at < length / 2), Integer.MAX_VALUE
                }) {
              honest.assertRefused(
                  honest.with(field, at, value), field + " has " + value + " at " + at);
            }
          }
        }
      }
    }
    assertThat(met).containsAll(INDICES);
  }

  private static long bound(Honest honest, SampleField field, boolean inFirstHalf) {
    if (field.scope() == Scope.RELATION) {
      Relation relation = Relation.parse(field.owner());
      return honest.nodes(inFirstHalf ? relation.source() : relation.destination());
    }
    return switch (field.name()) {
      case "n_id" -> honest.graph.nodeTypes().get(field.owner()).count();
      case "batch" -> honest.seeds();
      case "ptr" -> honest.nodes(field.owner()) + 1;
      default -> honest.nodes(field.owner());
    };
  }

  @Test
  void aCountThatIsOffByOneIsRefused() {
    for (Honest honest : SAMPLES) {
      for (SampleField field : honest.sample.schema().fields()) {
        for (int at = 0;
            COUNTS.contains(field.name()) && at < honest.column(field).length();
            at++) {
          for (int off : new int[] {-1, 1}) {
            honest.assertRefused(
                honest.with(field, at, honest.column(field).getLong(at) + off),
                field + " is off at " + at);
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4095, 4096, 4097, 4999})
  void edgesThatAreNotGroupedByDestinationAreRefused(int edge) {
    Honest honest = first(Fixtures.ring(5000), Plan.nodes().fanout(1).batchSize(5000));

    honest.assertRefused(
        honest.with(honest.field("edge_index"), 5000 + edge, edge - 2), "a destination falls");
  }

  @Test
  void anEdgeOfANodeThatItsHopHadNotReachedIsRefused() {
    // The edges are 1→0, 2→1 and 3→2, one in each hop.
    Honest honest = first(Fixtures.ring(9), Plan.nodeIds(0).fanout(1, 1, 1));

    honest.assertRefused(honest.with(honest.field("edge_index"), 0, 2), "a source of a later hop");
    honest.assertRefused(
        honest.with(honest.field("edge_index"), 3, 1), "a destination of a later hop");
    honest.assertRefused(
        honest.with(honest.field("edge_index"), 4, 0), "a destination of an earlier hop");
    honest.assertRefused(
        honest.with(honest.field("edge_index"), 5, 3), "a destination that was never expanded");
  }

  @Test
  void graphsWhosePtrAndBatchDisagreeAreRefused() {
    // The ptr is 0, 3, 5, 9.
    Honest honest = wholeGraphs().get(0);

    for (int[] change : new int[][] {{0, 1}, {1, 6}, {3, 8}, {1, 2}, {2, 6}}) {
      honest.assertRefused(
          honest.with(honest.field("ptr"), change[0], change[1]), "ptr " + Arrays.toString(change));
    }
    honest.assertRefused(honest.with(honest.field("batch"), 6, 0), "batch falls");
    honest.assertRefused(honest.with(honest.field("batch"), 2, 1), "a node is of the next graph");
  }

  @Test
  void textWhoseOffsetsFallOrPassItsBytesIsRefused() {
    Honest honest = first(Fixtures.everyType(), Plan.nodes().columns("key"));

    for (int offset : new int[] {-1, 0, 1 << 20}) {
      honest.assertRefused(honest.with(honest.field("key"), 2, offset), "the offset " + offset);
    }
  }

  @Test
  void aColumnOfIndicesPastItsDimSizeIsRefused() {
    Column groups = Index.of(Column.of(new int[] {0, 2, 1})).withDimSize(3).toColumn();
    Honest honest =
        first(Fixtures.ring(3).toBuilder().nodeColumn("group", groups).build(), Plan.nodes());

    SampleCheck.of(honest.sample, honest.graph);
    honest.assertRefused(honest.with(honest.field("group"), 1, 3), "a group of 3");
    honest.assertRefused(honest.with(honest.field("group"), 1, -2), "a group of -2");
  }
}
