package io.graphflux.sample.internal.program;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import io.graphflux.sample.Draw;
import io.graphflux.sample.HopByHop;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Assembly;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A plan as a GPU samples it. The host still finds each batch's seeds, and makes a sample that has
 * only those, with a request for the {@link Program}. Any number of threads may share it.
 */
public final class DeviceHops {
  /** With more seeds than fit this, the kernels could not count the parts of their edges. */
  private static final long MOST_REQUEST_BYTES = 128 << 20;

  private final VisibleGraph graph;
  private final SampleSchema schema;
  private final HopRequest request;
  private @Nullable Built built;

  private record Built(Program program, GraphImage image) {}

  /**
   * @param batchSize the most seeds of a batch
   * @throws IllegalArgumentException if a GPU cannot draw the plan's batches, with the reason as a
   *     sentence
   */
  public DeviceHops(
      PlanSpec plan,
      Sampler.Prepared sampler,
      VisibleGraph graph,
      SeedSource seeds,
      int batchSize,
      Assembly assembly) {
    this.graph = graph;
    schema = assembly.schema();
    refuseIf(plan.has(PlanKey.GRAPHS), "collate whole graphs");
    refuseIf(
        plan.has(PlanKey.SAMPLER) && !(sampler instanceof HopByHop),
        "run the sampler " + plan.get(PlanKey.SAMPLER));
    for (PlanKey<?> key :
        List.of(PlanKey.TIME, PlanKey.DISJOINT, PlanKey.WEIGHT, PlanKey.LABOR, PlanKey.SUBGRAPH)) {
      refuseIf(plan.has(key), "sample a plan with " + key);
    }
    if (!(sampler instanceof HopByHop draws) || schema.edgeOrder() != EdgeOrder.HOP) {
      throw new SettingException(
          "A GPU runs a sampler of your own only if that declares its edges as DIRECTIONAL.");
    }
    refuseIf(
        draws.hops().stream()
            .flatMap(hop -> hop.values().stream())
            .anyMatch(draw -> draw.method() == Draw.Method.LABOR),
        "draw by LABOR");
    schema.fields().stream()
        .filter(field -> field.scope() == Scope.NODES || field.scope() == Scope.EDGES)
        .forEach(DeviceHops::checkColumn);
    refuseIf(
        graph.clock().column() != null
            && assembly.reads().stream().anyMatch(graph.snapshot()::wasUpdated),
        "hide a column's later updates");
    Map<String, Integer> mostSeeds = new HashMap<>();
    seeds.nodesForEach().forEach((type, count) -> mostSeeds.put(type, count * batchSize));
    boolean hidesLinks = plan.has(PlanKey.LINKS) && !plan.has(PlanKey.KEEP_SUPERVISION);
    request =
        new HopRequest(
            draws.hops(),
            graph,
            mostSeeds,
            hidesLinks ? 2 * batchSize : 0,
            !plan.has(PlanKey.LINKS));
    refuseIf(request.size() > MOST_REQUEST_BYTES, "take batches of so many seeds");
  }

  private static void checkColumn(SampleField field) {
    String name = Messages.quote(field.name());
    refuseIf(
        field.scope() == Scope.EDGES && field.type().element() == ElementType.TEXT,
        "gather the edges' text column " + name);
    refuseIf(field.varies(), "gather " + name + ", whose rows depend on the batch");
  }

  private static void refuseIf(boolean holds, String action) {
    if (holds) {
      throw new SettingException("A GPU does not " + action + ".");
    }
  }

  /**
   * What the host samples in place of the plan's own sampler: the seeds, and hops that are empty.
   */
  public Sampler.Prepared seedsOnly() {
    return new HopByHop(Collections.nCopies(request.hops(), Map.of()));
  }

  /** The bytes of one batch's request. */
  public Content request(SeedSource.Start start, long batchKey) {
    return request.of(start, batchKey);
  }

  /**
   * The first call takes a pass over the nodes.
   *
   * @throws IllegalArgumentException if a batch could be too large for a GPU
   */
  public Program program() {
    return built().program;
  }

  /** Writes one of {@link Program#pieces} to memory of its size. */
  public void writePiece(int index, Region into) {
    built().image.write(index, into);
  }

  /** Rows of a text column for nodes that a GPU drew. */
  public Content text(ColumnRows rows) {
    return graph
        .snapshot()
        .lifetime()
        .read(
            FileCheck.READ,
            () -> {
              Content text = graph.snapshot().text(rows);
              Region offsets = Space.COLLECTED.allocate((text.rows() + 1) * Integer.BYTES);
              Region bytes = Space.COLLECTED.allocate(text.textBytes());
              text.write().accept(List.of(offsets, bytes));
              return Content.copyOf(Texts.of(offsets, bytes, (int) text.rows()));
            });
  }

  private synchronized Built built() {
    if (built == null) {
      built = graph.snapshot().lifetime().read(FileCheck.READ, this::build);
    }
    return built;
  }

  private Built build() {
    GraphImage image = new GraphImage(graph.snapshot());
    List<GraphImage.Adjacency> adjacency =
        IntStream.range(0, request.relations().size())
            .mapToObj(relation -> add(relation, image))
            .toList();
    return new Built(new ProgramBuilder(request, graph, adjacency).build(image, schema), image);
  }

  private GraphImage.Adjacency add(int relation, GraphImage image) {
    if (IntStream.range(0, request.hops())
        .allMatch(hop -> request.draw(hop, relation).count() == 0)) {
      return GraphImage.Adjacency.NONE;
    }
    FollowedRelation followed = request.relations().get(relation);
    String owner = followed.arrivesAs().toString();
    return image.add(
        followed,
        graph.nodeCount(followed.view().ownerType()),
        schema.fields().stream()
            .filter(field -> field.scope() == Scope.EDGES && field.owner().equals(owner))
            .toList());
  }
}
