package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.SampleWriter.Content;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the samples of any plan on one graph. An instance is one thread's scratch space, and no
 * sample depends on what it made before.
 *
 * <p>As in PyG, a node is expanded once, in the hop after it was first reached.
 */
public final class Sampler {
  private static final int[] NO_SEEDS = {};

  private final Map<String, SampledNodes> nodes = new LinkedHashMap<>();
  private final Map<String, SampledEdges> edges = new LinkedHashMap<>();

  public Sampler(GraphInfo graph) {
    graph
        .nodeTypes()
        .forEach((type, info) -> nodes.put(type, new SampledNodes((int) info.count())));
    for (Relation relation : graph.relations().keySet()) {
      edges.put(
          relation.toString(),
          new SampledEdges(relation, nodesOf(relation.source()), nodesOf(relation.destination())));
    }
  }

  /** One batch's sample, or null if the reservation gave it no block. */
  public @Nullable SampleBlock sample(
      CheckedPlan plan, long epoch, long number, Reservation reservation) {
    Lifetime graph = plan.snapshot().lifetime();
    graph.pin();
    try {
      long[] seedPositions = plan.seedPositions(epoch, number);
      start(plan.seeds().type(), plan.seeds().nodesAt().apply(seedPositions));
      long batchKey = DrawKeys.ofBatch(plan.spec().get(PlanKey.SEED), epoch, number);
      for (int hop = 0; hop < plan.spec().get(PlanKey.FANOUT).size(); hop++) {
        expand(plan, batchKey, hop);
      }
      return SampleWriter.write(
          plan.schema(),
          field ->
              switch (field.scope()) {
                case POSITION ->
                    Content.of(
                        Long.BYTES,
                        new LongList(field.name().equals(SampleField.EPOCH) ? epoch : number));
                case SEEDS, EXTRAS -> Content.of(Long.BYTES, new LongList(seedPositions));
                case NODE_TYPE, NODES ->
                    nodeContent(plan.snapshot(), field, nodesOf(field.owner()));
                case RELATION, EDGES ->
                    edgeContent(plan.snapshot(), field, requireNonNull(edges.get(field.owner())));
              },
          reservation);
    } finally {
      graph.unpin();
    }
  }

  private void start(String seedType, int[] seeds) {
    nodes.forEach((type, reached) -> reached.start(type.equals(seedType) ? seeds : NO_SEEDS));
    edges.values().forEach(SampledEdges::start);
  }

  private void expand(CheckedPlan plan, long batchKey, int hop) {
    edges.values().forEach(relation -> relation.expand(plan, batchKey, hop));
    nodes.values().forEach(SampledNodes::endHop);
  }

  private static Content nodeContent(Snapshot snapshot, SampleField field, SampledNodes reached) {
    return switch (field.name()) {
      case Names.BATCH_SIZE -> Content.of(Integer.BYTES, new IntList(reached.perHop.array()[0]));
      case Names.NUM_SAMPLED_NODES -> Content.of(Integer.BYTES, reached.perHop);
      case Names.NODE_ID -> Content.of(Integer.BYTES, reached.nodeIds);
      default -> Content.gathered(snapshot, field.source().orElseThrow(), reached.nodeIds);
    };
  }

  private static Content edgeContent(Snapshot snapshot, SampleField field, SampledEdges drawn) {
    return switch (field.name()) {
      case Names.NUM_SAMPLED_EDGES -> Content.of(Integer.BYTES, drawn.perHop);
      case Names.EDGE_INDEX -> Content.of(Integer.BYTES, drawn.sources(), drawn.destinations);
      case Names.EDGE_ID -> Content.of(Long.BYTES, drawn.edgeIds());
      default -> Content.gathered(snapshot, field.source().orElseThrow(), drawn.edgeIds());
    };
  }

  private SampledNodes nodesOf(String type) {
    return requireNonNull(nodes.get(type));
  }
}
