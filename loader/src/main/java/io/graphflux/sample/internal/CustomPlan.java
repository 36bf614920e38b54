package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Sample;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Assembly;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.gather.Rewrite;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanRules;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.subgraph.GivenSample;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Checks the samples of a user's sampler against a snapshot, and assembles them as any other. */
public final class CustomPlan {
  private final Snapshot snapshot;
  private final CustomSampler sampler;
  private final Map<String, ColumnType> extras;
  private final Assembly assembly;
  private final Identity identity;

  /** Takes the extras, and whether there are edge ids, from the first sample. */
  public CustomPlan(PlanSpec plan, Snapshot snapshot, CustomSampler sampler, long batchCount) {
    PlanRules.allowOnly(
        plan,
        List.of(PlanKey.COLUMNS),
        "With a sampler of your own, a plan names only the columns.");
    this.snapshot = snapshot;
    this.sampler = sampler;
    GraphInfo graph = snapshot.info();
    List<String> columns = Fields.columns(plan, graph, Part.all(graph));
    GivenSample first = batchCount == 0 ? Sample.builder().build().parts() : ask(0, 0);
    boolean edgeColumns = plan.has(PlanKey.COLUMNS) || !first.edgeIds().isEmpty();
    extras = typesOf(first);
    Fields fields = new Fields(graph, true, Rewrite.Rule.NONE);
    fields.addNodeTypes(columns);
    graph
        .relations()
        .keySet()
        .forEach(
            relation -> fields.addRelation(relation, relation, edgeColumns ? columns : List.of()));
    extras.forEach((name, type) -> fields.add(Scope.EXTRAS, "", name, type));
    assembly = fields.finish(snapshot, EdgeOrder.GIVEN);
    snapshot.expect(List.of(), false, assembly.reads());
    String id =
        new Sha256().add(batchCount).add(ByteBuffer.wrap(assembly.schema().message())).finish();
    identity = Identity.of(id, snapshot, assembly.reads(), List.of(), false);
  }

  /** It knows the fields and the number of batches, and nothing of the sampler's own rules. */
  public Identity identity() {
    return identity;
  }

  public SampleSchema schema() {
    return assembly.schema();
  }

  /** One batch's sample, or null if the reservation gave it no block. */
  public @Nullable SampleBlock sample(
      long epoch, long number, HeldRows held, Reservation reservation) {
    GivenSample given = ask(epoch, number);
    Draft draft;
    try {
      draft = draft(given, epoch, number);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Sample " + epoch + ":" + number + " does not fit: " + e.getMessage(), e);
    }
    return snapshot
        .lifetime()
        .<@Nullable SampleBlock>read(
            FileCheck.BATCH, () -> assembly.write(draft, held, reservation));
  }

  private GivenSample ask(long epoch, long number) {
    return requireNonNull(sampler.sample(epoch, number), "The sampler returned null").parts();
  }

  private Draft draft(GivenSample given, long epoch, long number) {
    GraphInfo graph = snapshot.info();
    given.nodes().keySet().forEach(type -> new Part.Nodes(type).info(graph));
    given.edges().keySet().forEach(relation -> new Part.Edges(relation).info(graph));
    if (!typesOf(given).equals(extras)) {
      throw new IllegalArgumentException(
          "It has the extras " + typesOf(given) + ", but the first sample had " + extras + ".");
    }
    int hops = given.hops();
    Draft draft = new Draft(epoch, number, given.inputIds());
    graph
        .nodeTypes()
        .forEach(
            (type, info) -> {
              GivenSample.Nodes nodes = given.nodes(type);
              checkNodeIds(type, nodes.ids(), info.count());
              draft.putNodes(
                  type,
                  nodes.ids(),
                  padded(nodes.counts(), hops + 1, nodes.ids().size()),
                  nodes.seeds());
            });
    graph
        .relations()
        .forEach(
            (relation, info) -> {
              GivenSample.Edges edges = given.edges(relation);
              LongList ids = given.edgeIds().getOrDefault(relation, new LongList());
              checkEdgeIds(relation, ids, edges.sources().size(), info.count());
              draft.putEdges(
                  relation,
                  new Draft.Edges(
                      edges.sources(),
                      edges.destinations(),
                      ids,
                      new Draft.Gather(ids, true),
                      padded(edges.perHop(), hops, edges.sources().size())));
            });
    given
        .extras()
        .forEach(
            (name, column) ->
                draft.put(
                    Scope.EXTRAS,
                    "",
                    name,
                    Content.taken(
                        column, new LongList(LongStream.range(0, column.length()).toArray()))));
    return draft;
  }

  private static void checkNodeIds(String type, IntList ids, long count) {
    for (int i = 0; i < ids.size(); i++) {
      if (ids.get(i) < 0 || ids.get(i) >= count) {
        throw new IllegalArgumentException("It has " + NodeSet.outOfRange(ids.get(i), type, count));
      }
    }
  }

  private void checkEdgeIds(Relation relation, LongList ids, int edges, long count) {
    if (ids.size() != edges && assembly.needsEdgeIds(relation)) {
      throw new IllegalArgumentException(
          "It has no edge ids of "
              + relation
              + ". Give them, or leave e_id and edge columns out of the plan.");
    }
    for (int i = 0; i < ids.size(); i++) {
      if (ids.get(i) < -1 || ids.get(i) >= count) {
        throw new IllegalArgumentException(
            "It has edge id " + ids.get(i) + ", but " + relation + " has " + count + " edges.");
      }
    }
  }

  /** Counts by hop at full length, with any rows that they leave out in the last. */
  private static IntList padded(IntList counts, int length, int rows) {
    int[] full = Arrays.copyOf(counts.toArray(), length);
    if (length > 0) {
      full[length - 1] += rows - Arrays.stream(full).sum();
    }
    return new IntList(full);
  }

  private static Map<String, ColumnType> typesOf(GivenSample sample) {
    Map<String, ColumnType> types = new TreeMap<>();
    sample
        .extras()
        .forEach(
            (name, column) -> types.put(name, ArrowFields.plain(column.type()).asIndex(-1, false)));
    return types;
  }
}
