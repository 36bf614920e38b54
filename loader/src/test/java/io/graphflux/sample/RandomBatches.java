package io.graphflux.sample;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Small batches of every kind, for the tests of what comes after the sampler. */
public final class RandomBatches {
  private RandomBatches() {}

  /** A copy of a batch, and the plan that made it, which for a sampler of one's own is empty. */
  public record Drawn(Batch batch, Plan plan, boolean ownSampler) {
    /** The relation of a link batch's seeds. */
    public Optional<Relation> links() {
      return plan.spec().findOnly(PlanKey.LINKS).map(Relation::parse);
    }

    public Set<String> kinds() {
      Set<String> kinds = new TreeSet<>();
      plan.spec().toJson().fieldNames().forEachRemaining(kinds::add);
      kinds.add(
          ownSampler
              ? "own"
              : plan.spec().has(PlanKey.GRAPHS)
                  ? "whole"
                  : plan.spec().get(PlanKey.SUBGRAPH).name());
      kinds.add(
          batch.nodeTypes().size() == 1 && batch.relations().size() == 1 ? "homogeneous" : "typed");
      if (batch.nodeTypes().stream().anyMatch(type -> batch.nodes(type).length() == 0)) {
        kinds.add("empty type");
      }
      if (batch.relations().stream().anyMatch(relation -> batch.edges(relation).length() == 0)) {
        kinds.add("empty relation");
      }
      return kinds;
    }
  }

  public static Drawn draw(long seed) {
    Random random = new Random(Mix.at(seed, 6));
    int kind = random.nextInt(10);
    while (true) {
      RandomCase source = new RandomCase(random.nextLong());
      Graph graph = kind % 5 == 0 ? Fixtures.skewed(12, random.nextInt(40), 2, seed) : source.graph;
      Plan plan =
          kind % 5 == 0 ? Plan.nodes("all").fanout(2, 2, 1).batchSize(2).seed(seed) : source.plan();
      if (kind == 1) {
        graph =
            GraphList.of(
                    random.nextBoolean()
                        ? List.of(graph, graph)
                        : List.of(Fixtures.ring(3), Fixtures.ring(1), Fixtures.ring(4)))
                .union();
        plan = Plan.graphs("all");
      } else if (kind < 9 && random.nextBoolean()) {
        plan = plan.subgraph(Subgraph.DIRECTIONAL);
      }
      Optional<Batch> first = first(SampleSource.of(graph), plan);
      if (first.isPresent()
          && (kind == 2 || kind == 5)
          && first.get().relations().equals(List.copyOf(graph.info().relations().keySet()))) {
        Sample sample = shuffled(first.get(), random);
        return new Drawn(
            first(SampleSource.of(graph, 1, (epoch, number) -> sample), Plan.nodes()).orElseThrow(),
            Plan.nodes(),
            true);
      }
      if (first.isPresent()) {
        return new Drawn(first.get(), plan, false);
      }
    }
  }

  private static Optional<Batch> first(SampleSource source, Plan plan) {
    try (Loader loader = Loader.of(source, plan, Flow.defaults().threads(1).window(1))) {
      return loader.map(0, Batch::copy).next().blockOptional();
    }
  }

  /**
   * The batch as a sampler of one's own might give it: its edges shuffled within each hop, or
   * altogether.
   */
  private static Sample shuffled(Batch batch, Random random) {
    boolean byHop = random.nextInt(3) > 0;
    Sample.Builder sample = Sample.builder();
    batch
        .nodeTypes()
        .forEach(
            type ->
                sample.nodes(
                    type,
                    batch.nodes(type).column("n_id").toIntArray(),
                    batch.numSampledNodes(type)));
    for (Relation relation : batch.relations()) {
      Column ends = batch.edgeIndex(relation);
      List<Integer> order =
          new ArrayList<>(
              IntStream.range(0, (int) batch.edges(relation).length()).boxed().toList());
      int start = 0;
      for (int count : byHop ? batch.numSampledEdges(relation) : new int[] {order.size()}) {
        Collections.shuffle(order.subList(start, start + count), random);
        start += count;
      }
      sample.edges(
          relation,
          order.stream().mapToInt(edge -> (int) ends.getLong(0, edge)).toArray(),
          order.stream().mapToInt(edge -> (int) ends.getLong(1, edge)).toArray(),
          start == order.size() ? batch.numSampledEdges(relation) : new int[0]);
      sample.edgeIds(
          relation,
          order.stream()
              .mapToLong(edge -> batch.edges(relation).column("e_id").getLong(edge))
              .toArray());
    }
    return sample.build();
  }
}
