package io.graphflux.sample.internal;

import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.subgraph.DenseIndex;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** JMH benchmarks of the loops that a batch spends its time in, in nanoseconds for each node. */
@State(org.openjdk.jmh.annotations.Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(InnerLoops.AT_ONCE)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(1)
public class InnerLoops {
  static final int AT_ONCE = 1 << 16;
  private static final int DEGREE = 30;
  private static final int FEATURES = 128;
  private static final int FANOUT = 5;
  private static final int STRETCH = 32;

  @Param("200000")
  public int nodes;

  private final Draws draws = new Draws();
  private final IntList reached = new IntList();
  private final int[] relabelled = new int[AT_ONCE];
  private Graph graph;
  private FollowedRelation lane;
  private DenseIndex index;
  private IntList scattered;
  private IntList stretches;
  private Region target;
  private long key;

  @Setup
  public void generate() {
    graph = RandomGraphs.communities(nodes, DEGREE, FEATURES, 2, 0);
    lane =
        Direct.check(Plan.nodes("all"), new GraphSnapshot(graph))
            .visible()
            .followed(Relation.DEFAULT);
    index = new DenseIndex(nodes, 1);
    int[] ids = new Random(0).ints(AT_ONCE, 0, nodes - STRETCH).toArray();
    scattered = new IntList(ids);
    stretches =
        new IntList(IntStream.range(0, AT_ONCE).map(i -> ids[i / STRETCH] + i % STRETCH).toArray());
    target = Space.COLLECTED.allocate((long) AT_ONCE * FEATURES * Float.BYTES);
  }

  @Benchmark
  public long[] orderSeeds() {
    return new SeedOrder(AT_ONCE + nodes, 0, key++).seedPositions(0, AT_ONCE);
  }

  @Benchmark
  public Draws drawUniformly() {
    return draw(Hop.Method.WITHOUT_REPLACEMENT);
  }

  @Benchmark
  public Draws drawWithLabor() {
    return draw(Hop.Method.LABOR);
  }

  @Benchmark
  public int[] relabel() {
    System.arraycopy(scattered.array(), 0, relabelled, 0, AT_ONCE);
    reached.resize(0);
    index.start(new int[0]);
    index.relabel(relabelled, 0, AT_ONCE, reached);
    return relabelled;
  }

  @Benchmark
  public Region gatherScatteredRows() {
    return gather(scattered);
  }

  @Benchmark
  public Region gatherWholeGraphs() {
    return gather(stretches);
  }

  private Draws draw(Hop.Method method) {
    draws.counts().resize(0);
    draws.neighbors().resize(0);
    lane.edges()
        .draw(
            new Hop(FANOUT, method, key++, false),
            new Frontier(scattered.array(), null, 0, AT_ONCE, null, Exclusions.NONE),
            draws);
    return draws;
  }

  private Region gather(IntList rows) {
    graph.nodes().column("x").values().gather(rows, List.of(target));
    return target;
  }
}
