package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.SampleSource;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On random graphs, a GPU draws the CPU's batches of every plan that it covers. */
@Tag("gpu")
@Tag("slow")
class GpuSamplerOracleTest {
  private static final int CASES = Integer.getInteger("graphflux.cases", 120);
  private static final int[] FANOUTS = {0, 1, 1, 2, 3, 5, 40, 70, -1};

  @RegisterExtension final TestGpu gpu = new TestGpu();

  @Test
  void everyCoveredPlanGivesTheCpusDigests() {
    int batches = 0;
    for (int seed = 0; seed < CASES; seed++) {
      Case random = new Case(seed);
      try (Graph graph = random.graph()) {
        Plan plan = random.plan();
        Flow flow =
            Flow.defaults()
                .sampleOn(SampleOn.GPU)
                .deviceMemory(random.oneOf(List.of(0L, 3000L, 1L << 30, 1L << 30)));
        List<String> expected = TestGpu.onTheCpu(SampleSource.of(graph), plan);

        TestGpu.Seen seen = gpu.stream(SampleSource.of(graph), plan, flow);

        assertThat(seen.digests()).as("case %d: %s", seed, plan).isEqualTo(expected);
        assertThat(seen.sampledOn()).doesNotContain(SampleOn.CPU);
        batches += expected.size();
      } catch (RuntimeException e) {
        throw new AssertionError("case " + seed, e);
      }
    }
    assertThat(batches).isGreaterThan(3 * CASES);
  }

  /**
   * Every node takes its whole fanout and reaches only new nodes, so each array is filled to its
   * end.
   */
  @Test
  void theLargestPossibleBatchFitsItsScratchMemory() {
    int nodes = 100_000;
    int[] children = IntStream.range(64, nodes).toArray();
    int[] parents = Arrays.stream(children).map(child -> (child - 64) / 8).toArray();
    try (Graph forest = Graph.builder().edges(children, parents).build()) {
      for (Plan plan :
          List.of(
              Plan.nodeIds(IntStream.range(0, 64).toArray()).fanout(8, 8, 8),
              Plan.nodeIds(3, 9).fanout(4, 4, 2))) {
        assertThat(
                gpu.stream(SampleSource.of(forest), plan, Flow.defaults().sampleOn(SampleOn.GPU))
                    .digests())
            .isEqualTo(TestGpu.onTheCpu(SampleSource.of(forest), plan));
      }
    }
  }

  @Test
  void sparseRelationsTakeRoomOnlyForTheirEdges() {
    Random random = new Random(1);
    int nodes = 50_000;
    GraphBuilder builder = Graph.builder().nodes(nodes);
    List<Relation> relations =
        Stream.of("a", "b", "c").map(name -> Relation.parse("node:" + name + ":node")).toList();
    for (Relation relation : relations) {
      int[] ends = random.ints(800, 0, 100).map(node -> nodes - 1 - node * 505).toArray();
      builder.edges(relation, Arrays.copyOf(ends, 400), Arrays.copyOfRange(ends, 400, 800));
    }
    SampleSource source = SampleSource.of(builder.build());
    Flow flow = Flow.defaults().deviceMemory(nodes);

    for (Plan plan :
        List.of(
            Plan.nodeIds(0, 4, 5, 509, nodes - 1).fanout(3, -1),
            Plan.links(relations.get(1)).fanout(2, 2).batchSize(150))) {
      TestGpu.Seen seen = gpu.stream(source, plan, flow);
      assertThat(seen.digests()).isNotEmpty().isEqualTo(TestGpu.onTheCpu(source, plan));
      assertThat(seen.sampledOn()).containsExactly(SampleOn.GPU);
    }
  }

  /** The columns are so wide that a piece of the edges ends inside a node's. */
  @Test
  void edgesThatComeInManyPiecesAreWhole() {
    Random random = new Random(1);
    byte[] rows = new byte[9000 * 4099];
    random.nextBytes(rows);
    try (Graph graph =
        Graph.builder()
            .nodes(3_000_000)
            .edges(
                random.ints(9000, 0, 3_000_000).toArray(),
                random.ints(9000, 0, 9).map(node -> node * 370_000).toArray())
            .edgeColumn(
                "wide", Column.of(ColumnType.of(ElementType.UINT8, 4099), ByteBuffer.wrap(rows)))
            .build()) {
      Plan plan =
          Plan.nodeIds(IntStream.range(0, 9).map(node -> node * 370_000).toArray())
              .fanout(-1)
              .batchSize(5);
      assertThat(
              gpu.stream(SampleSource.of(graph), plan, Flow.defaults().sampleOn(SampleOn.GPU))
                  .digests())
          .isEqualTo(TestGpu.onTheCpu(SampleSource.of(graph), plan));
    }
  }

  private static final class Case {
    private final Random random;
    private final Map<String, Integer> counts = new LinkedHashMap<>();
    private final Map<Relation, Integer> edgeCounts = new LinkedHashMap<>();
    private final boolean isSplit;

    Case(int seed) {
      random = new Random(Mix.scramble(seed));
      isSplit = random.nextBoolean();
    }

    <T> T oneOf(Collection<T> choices) {
      return List.copyOf(choices).get(random.nextInt(choices.size()));
    }

    Graph graph() {
      GraphBuilder builder = Graph.builder();
      List<String> types = random.nextBoolean() ? List.of("node") : List.of("a", "b", "c");
      for (String type : types) {
        // The largest has a hash table for its nodes, and the others a cell for each.
        int count = oneOf(type.equals("c") ? List.of(0, 1, 50) : List.of(1, 9, 150, 150, 40_000));
        counts.put(type, count);
        builder
            .nodes(type, count)
            .nodeColumn(type, "x", Column.of(random.ints(3L * count).toArray(), 3));
      }
      List<Relation> relations =
          types.size() == 1
              ? List.of(Relation.DEFAULT)
              : Stream.of("a:to:b", "b:rev_to:a", "a:self:a", "c:in:a", "b:on:c")
                  .map(Relation::parse)
                  .toList();
      int[][] last = {};
      for (Relation relation : relations) {
        last = relation.name().equals("rev_to") ? new int[][] {last[1], last[0]} : ends(relation);
        addEdges(builder, relation, last[0], last[1]);
      }
      return builder.build();
    }

    private int[][] ends(Relation relation) {
      int sources = counts.get(relation.source());
      int destinations = counts.get(relation.destination());
      int count =
          sources == 0 || destinations == 0 ? 0 : oneOf(List.of(0, 5, 300, 300, 2500, 2500));
      return new int[][] {nodes(count, sources), nodes(count, destinations)};
    }

    /** A few are hubs, with many parallel edges between them, and many are in no edge. */
    private int[] nodes(int count, int bound) {
      int stride = Math.max(1, bound / 150);
      return random
          .doubles(count)
          .mapToInt(share -> (int) (Math.pow(share, 4) * bound / stride) * stride)
          .toArray();
    }

    private void addEdges(
        GraphBuilder builder, Relation relation, int[] sources, int[] destinations) {
      int count = sources.length;
      edgeCounts.put(relation, count);
      byte[] odd = new byte[3 * count];
      random.nextBytes(odd);
      builder
          .edges(relation, sources, destinations)
          .edgeColumn(relation, "w", Column.of(random.doubles(2L * count).toArray(), 2))
          .edgeColumn(
              relation, "odd", Column.of(ColumnType.of(ElementType.UINT8, 3), ByteBuffer.wrap(odd)))
          .edgeColumn(relation, "time", Column.of(random.longs(count, 0, 100).toArray()));
      for (int part = 0; isSplit && part < 3; part++) {
        int own = part;
        builder.split(
            relation,
            List.of("train", "val", "test").get(part),
            LongStream.range(0, count).filter(edge -> Math.max(0, edge % 5 - 2) == own).toArray());
      }
    }

    Plan plan() {
      int hops = oneOf(List.of(0, 1, 2, 2, 2, 3, 3));
      boolean replace = random.nextInt(3) == 0;
      List<Relation> linked =
          edgeCounts.keySet().stream().filter(relation -> edgeCounts.get(relation) > 0).toList();
      Plan plan = linked.isEmpty() || random.nextBoolean() ? ofNodes() : ofLinks(linked);
      plan = plan.fanout(fanout(hops, replace)).replace(replace).seed(random.nextLong());
      if (random.nextBoolean()) {
        plan = plan.fanout(oneOf(edgeCounts.keySet()), fanout(hops, replace));
      }
      if (random.nextInt(4) == 0) {
        plan = plan.direction(Direction.OUT);
      }
      if (random.nextInt(6) == 0) {
        plan = plan.asOf(60);
      }
      return random.nextBoolean()
          ? plan
          : plan.columns(oneOf(List.of(new String[0], new String[] {"x"}, new String[] {"w"})));
    }

    private int[] fanout(int hops, boolean replace) {
      return IntStream.range(0, hops)
          .map(hop -> FANOUTS[random.nextInt(replace && hop > 0 ? 6 : FANOUTS.length)])
          .toArray();
    }

    private Plan ofNodes() {
      List<String> types = counts.keySet().stream().filter(type -> counts.get(type) > 0).toList();
      String type = oneOf(types);
      int total = counts.values().stream().mapToInt(Integer::intValue).sum();
      int repeating = 1 + random.nextInt(90);
      Plan plan =
          total < 1000 && random.nextBoolean()
              ? Plan.nodes("all")
                  .nodeTypes(types.toArray(String[]::new))
                  .batchSize(batchSize(total))
              : Plan.nodeIds(nodes(repeating, counts.get(type)))
                  .nodeType(type)
                  .batchSize(batchSize(repeating));
      return isSplit ? plan.visible(oneOf(List.of("train", "val", "all"))) : plan;
    }

    private Plan ofLinks(List<Relation> linked) {
      List<Relation> relations = random.nextInt(4) == 0 ? linked : List.of(oneOf(linked));
      String split = isSplit ? oneOf(List.of("train", "val", "test")) : "all";
      int links =
          relations.stream().mapToInt(edgeCounts::get).sum()
              / (!isSplit ? 1 : split.equals("train") ? 2 : 5);
      int negatives = random.nextInt(3);
      Plan plan =
          Plan.links(relations, split)
              .batchSize(batchSize(links))
              .keepSupervision(random.nextInt(5) == 0);
      if (negatives == 0) {
        return plan;
      }
      plan = plan.negatives(negatives).uncheckedNegatives(random.nextInt(4) == 0);
      return relations.size() == 1 && random.nextInt(3) == 0
          ? plan.negativeMode(NegativeMode.TRIPLET)
          : plan.negativePairs(random.nextBoolean());
    }

    /** For a few batches, of which the last is mostly short. */
    private int batchSize(int seeds) {
      return 1 + (int) (seeds / (1 + 3 * random.nextDouble()));
    }
  }
}
