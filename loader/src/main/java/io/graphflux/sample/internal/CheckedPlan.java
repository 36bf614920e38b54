package io.graphflux.sample.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Assembly;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.gather.IndexShift;
import io.graphflux.sample.internal.gather.KnownValues;
import io.graphflux.sample.internal.gather.Rewrite;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanRules;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.seeds.GraphSeeds;
import io.graphflux.sample.internal.seeds.LinkList;
import io.graphflux.sample.internal.seeds.LinkSeeds;
import io.graphflux.sample.internal.seeds.NodeSeeds;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.seeds.TableRows;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.Mirror;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import io.graphflux.sample.internal.visibility.Undated;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A plan that fits a snapshot, with its defaults resolved. Immutable, and shared by all threads.
 */
public final class CheckedPlan {
  private final Snapshot snapshot;
  private final Clock clock;
  private final SeedSource seeds;
  private final List<FollowedRelation> lanes;
  private final List<Mirror> mirrors;
  private final PlanSpec spec;
  private final Identity identity;
  private final Assembly assembly;
  private final List<String> notices;
  private final boolean isOneBatch;

  private CheckedPlan(Plan plan, Snapshot snapshot, boolean isOneBatch, Corrections corrections) {
    this.isOneBatch = isOneBatch;
    this.snapshot = snapshot;
    GraphInfo graph = snapshot.info();
    PlanSpec given = plan.spec();
    PlanRules.check(given);
    List<String> columns = columns(given, graph);
    clock = new Clock(given, snapshot, corrections);
    TableRows table = TableRows.of(plan, snapshot, clock, isOneBatch);
    EdgeVisibility sight;
    if (given.has(PlanKey.LINKS)) {
      LinkList links = new LinkList(given, snapshot, clock, table);
      sight = new EdgeVisibility(links.resolved(), snapshot, clock, corrections);
      seeds = new LinkSeeds(links, snapshot, clock, sight, table, corrections);
    } else {
      seeds =
          given.has(PlanKey.GRAPHS)
              ? new GraphSeeds(given, snapshot)
              : new NodeSeeds(given, snapshot, clock, table);
      sight = new EdgeVisibility(given, snapshot, clock, corrections);
    }
    Map<String, List<Integer>> fanouts = new HashMap<>();
    FollowedRelation.fanouts(given, graph)
        .forEach((relation, fanout) -> fanouts.put(relation.toString(), fanout));
    spec =
        sight
            .resolve(seeds.resolved())
            .with(PlanKey.FANOUTS, fanouts)
            .with(PlanKey.COLUMNS, columns);

    lanes = FollowedRelation.open(spec, snapshot, sight, clock);
    mirrors =
        spec.get(PlanKey.SUBGRAPH) == Subgraph.BIDIRECTIONAL
            ? Mirror.of(lanes, spec, snapshot)
            : List.of();
    boolean byHop = !spec.has(PlanKey.SUBGRAPH) && !spec.has(PlanKey.GRAPHS);
    KnownValues values = new KnownValues(spec, snapshot, clock, corrections);
    assembly =
        fields(columns, spec.has(PlanKey.GRAPHS) ? new IndexShift(snapshot, corrections) : values)
            .finish(snapshot, byHop ? EdgeOrder.HOP : EdgeOrder.DESTINATION);
    List<EdgeView> views = lanes.stream().map(FollowedRelation::view).toList();
    List<String> found = new ArrayList<>();
    clock.notice().ifPresent(found::add);
    if (clock.hidesUndated() && corrections.mayScan()) {
      Undated undated = new Undated(snapshot, clock);
      undated.notice().ifPresent(found::add);
      if (undated.changeBatches(spec, views, table)) {
        corrections.add(Correction.UNDATED);
      }
    }
    sight.notice().ifPresent(found::add);
    notices = Stream.concat(found.stream(), seeds.notices().stream()).toList();
    List<ColumnRef> reads =
        Stream.concat(assembly.reads().stream(), values.reads().stream()).toList();
    identity = Identity.of(spec, snapshot, reads, views, clock, corrections);
    snapshot.expect(views, assembly.needsEdgeIds(), assembly.reads());
  }

  /**
   * Checks a plan, and tells the snapshot what it will read.
   *
   * @throws IllegalArgumentException if it names something that the graph lacks
   */
  public static CheckedPlan of(Plan plan, Snapshot snapshot) {
    return check(plan, snapshot, false, new Corrections(true, true));
  }

  /**
   * As above, for one batch of all the rows of a seed table, in order. Its epoch and number may be
   * any, and only key the draws. Only a trial with no rows reads whole columns for its notices.
   */
  public static CheckedPlan once(Plan plan, Frame seeds, Snapshot snapshot) {
    return once(plan, seeds, snapshot, new Corrections(true, seeds.length() == 0));
  }

  /**
   * As {@link #once}, by the rules of the first release. It is only for a batch that a log recorded
   * then, which must replay byte for byte.
   */
  public static CheckedPlan asFirstReleased(Plan plan, Frame seeds, Snapshot snapshot) {
    return once(plan, seeds, snapshot, new Corrections(false, false));
  }

  private static CheckedPlan once(
      Plan plan, Frame seeds, Snapshot snapshot, Corrections corrections) {
    int size = (int) Math.min(Math.max(1, seeds.length()), Integer.MAX_VALUE);
    return check(plan.seedTable(seeds).batchSize(size), snapshot, true, corrections);
  }

  private static CheckedPlan check(
      Plan plan, Snapshot snapshot, boolean isOneBatch, Corrections corrections) {
    try {
      return snapshot
          .lifetime()
          .pinned(() -> new CheckedPlan(plan, snapshot, isOneBatch, corrections));
    } catch (OutOfMemoryError e) {
      throw new GraphFluxException(
          "Java ran out of memory for the plan's own copy of the edges. Raise -Xmx, or import with"
              + " --formats coo,csr,csc.",
          e);
    }
  }

  /** The columns that a plan gathers unless it names its own. */
  public static List<String> defaultColumns(GraphInfo graph, PlanSpec plan) {
    return columns(plan.without(List.of(PlanKey.COLUMNS)), graph);
  }

  /** The type of a node plan's seeds. */
  public static String seedType(PlanSpec plan, GraphInfo graph) {
    return NodeSeeds.typeOf(plan, graph);
  }

  private static List<String> columns(PlanSpec plan, GraphInfo graph) {
    List<Part> parts = new ArrayList<>(Part.all(graph));
    if (plan.has(PlanKey.GRAPHS)) {
      parts.add(new Part.Graphs());
    }
    return Fields.columns(plan, graph, parts);
  }

  private Fields fields(List<String> columns, Rewrite.Rule rewrites) {
    Fields fields = new Fields(snapshot.info(), !mirrors.isEmpty(), rewrites);
    fields.addNodeTypes(columns);
    lanes.forEach(lane -> fields.addRelation(lane.arrivesAs(), lane.view().relation(), columns));
    for (Mirror mirror : mirrors) {
      if (mirror.own() == null) {
        fields.addRelation(mirror.relation(), mirror.origins().get(0).view().relation(), columns);
      }
    }
    if (spec.isDisjoint()) {
      snapshot
          .info()
          .nodeTypes()
          .keySet()
          .forEach(type -> fields.add(Scope.NODES, type, Names.BATCH, Fields.INT32));
    }
    seeds.addFields(fields, columns);
    return fields;
  }

  /** The hash of the resolved plan's JSON, and of the corrections that change its batches. */
  public String id() {
    return identity.plan();
  }

  public Identity identity() {
    return identity;
  }

  public SampleSchema schema() {
    return assembly.schema();
  }

  /** What the check found that a user should know, a sentence or two each. */
  public List<String> notices() {
    return notices;
  }

  public long batchCount() {
    return (seeds.count() + (spec.get(PlanKey.DROP_LAST) ? 0 : spec.batchSize() - 1))
        / spec.batchSize();
  }

  Snapshot snapshot() {
    return snapshot;
  }

  PlanSpec spec() {
    return spec;
  }

  Clock clock() {
    return clock;
  }

  SeedSource seeds() {
    return seeds;
  }

  List<FollowedRelation> lanes() {
    return lanes;
  }

  List<Mirror> mirrors() {
    return mirrors;
  }

  Assembly assembly() {
    return assembly;
  }

  /** The positions in the seed list of one batch's seeds. */
  long[] seedPositions(long epoch, long number) {
    if (isOneBatch) {
      return LongStream.range(0, seeds.count()).toArray();
    }
    long first = Objects.checkIndex(number, batchCount()) * spec.batchSize();
    int size = (int) Math.min(spec.batchSize(), seeds.count() - first);
    return spec.get(PlanKey.SHUFFLE)
        ? new SeedOrder(seeds.count(), spec.get(PlanKey.SEED), epoch).seedPositions(first, size)
        : LongStream.range(first, first + size).toArray();
  }
}
