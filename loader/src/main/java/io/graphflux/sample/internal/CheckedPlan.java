package io.graphflux.sample.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.SampleField;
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
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.sample.internal.seeds.GraphSeeds;
import io.graphflux.sample.internal.seeds.LinkSeeds;
import io.graphflux.sample.internal.seeds.NodeSeeds;
import io.graphflux.sample.internal.seeds.SeedSchedule;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.seeds.TableRows;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.Mirror;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import io.graphflux.sample.internal.visibility.Undated;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan that fits a snapshot, with its defaults resolved. Immutable, and shared by all threads.
 */
public final class CheckedPlan {
  private final VisibleGraph graph;
  private final SeedSource seeds;
  private final PlanSpec spec;
  private final SeedSchedule schedule;
  private final Sampler.Prepared sampler;
  private final Promise promise;
  private final Assembly assembly;
  private final List<String> notices = new ArrayList<>();
  private final boolean isOneBatch;
  private final Supplier<Identity> identify;
  private volatile @Nullable Identity identity;
  private @Nullable DeviceHops onDevice;

  /**
   * What the sampler has declared of its samples.
   *
   * @param edges null if they may be of any kind
   */
  record Promise(
      @Nullable Subgraph edges,
      Set<SampleField> fields,
      boolean picksSeeds,
      boolean keepsEdgeIds) {}

  private CheckedPlan(
      Plan asked, Snapshot snapshot, Sampler named, boolean isOneBatch, Corrections corrections) {
    this.isOneBatch = isOneBatch;
    Plan plan = Samplers.fit(asked, named, isOneBatch);
    PlanSpec given = plan.spec();
    PlanRules.check(given, isOneBatch);
    List<String> columns = columns(given, snapshot.info());
    Clock clock = new Clock(given, snapshot, corrections);
    TableRows table = TableRows.of(plan, snapshot, clock, isOneBatch);
    if (given.has(PlanKey.LINKS)) {
      seeds = new LinkSeeds(given, snapshot, clock, table, corrections);
    } else {
      seeds =
          given.has(PlanKey.GRAPHS)
              ? new GraphSeeds(given, snapshot)
              : new NodeSeeds(given, snapshot, clock, table);
    }
    EdgeVisibility visibility =
        seeds instanceof LinkSeeds links
            ? links.visibility()
            : new EdgeVisibility(given, snapshot, clock, corrections);
    PlanSpec seeded = visibility.resolve(seeds.resolved()).with(PlanKey.COLUMNS, columns);
    graph = new VisibleGraph(seeded, snapshot, visibility, clock);

    Setup setup = new Setup(seeded, graph, seeds, named);
    sampler = named.prepare(setup);
    spec = setup.finish();
    if (setup.ownItems.isPresent() && (isOneBatch || (table != null && !table.rest().isEmpty()))) {
      throw PlanKey.SEED_TABLE.refuse(
          "The sampler "
              + named.name()
              + " picks its own seeds, so it takes no queries, and of a table only the keys.");
    }
    schedule =
        setup.ownItems.isPresent()
            ? SeedSchedule.once(spec, setup.ownItems.getAsLong())
            : SeedSchedule.of(spec, seeds, snapshot, table);
    KnownValues values = new KnownValues(spec, snapshot, clock, corrections);
    assembly =
        assemble(
            setup,
            setup.hasEdgeIds || given.has(PlanKey.COLUMNS) ? columns : List.of(),
            spec.has(PlanKey.GRAPHS) ? new IndexShift(snapshot, corrections) : values);
    promise =
        new Promise(
            setup.edges,
            setup.fields,
            setup.ownItems.isPresent(),
            setup.keepsEdgeIds || assembly.needsEdgeIds());

    List<FollowedRelation> followed = setup.readsEdges ? List.copyOf(graph.followed()) : List.of();
    followed.forEach(FollowedRelation::edges);
    List<EdgeView> views = followed.stream().map(FollowedRelation::view).toList();
    noteTimes(clock, views, table, corrections);
    visibility.notice().ifPresent(notices::add);
    notices.addAll(seeds.notices());
    List<ColumnRef> read =
        Stream.of(assembly.reads(), values.reads(), seeds.reads(), schedule.reads(), setup.reads)
            .flatMap(Collection::stream)
            .toList();
    Supplier<String> reads = PlanReads.find(spec, snapshot, read, views, clock, corrections);
    identify = () -> new Identity(corrections.idOf(spec), reads.get(), DrawKeys.SAMPLER_VERSION);
    // A query has no use for these hashes, which would be a fifth of its check.
    identity = isOneBatch ? null : identify.get();
    snapshot.expect(views, promise.keepsEdgeIds, assembly.reads());
  }

  /**
   * Checks a plan and prepares its sampler, and tells the snapshot what they will read.
   *
   * @throws IllegalArgumentException if it names something that the graph lacks
   */
  public static CheckedPlan of(Plan plan, Snapshot snapshot, Sampler sampler) {
    return check(plan, snapshot, sampler, false, new Corrections(true, true));
  }

  /**
   * As above, for one batch of all the rows of a seed table, in order. Its epoch and number may be
   * any, and only key the draws. Only a trial with no rows reads whole columns for its notices.
   */
  public static CheckedPlan once(Plan plan, Frame seeds, Snapshot snapshot, Sampler sampler) {
    return check(
        withOnly(seeds, plan), snapshot, sampler, true, new Corrections(true, seeds.length() == 0));
  }

  /**
   * As {@link #once}, by the rules of the first release. It is only for a batch that a log recorded
   * then, which must replay byte for byte.
   */
  public static CheckedPlan asFirstReleased(Plan plan, Frame seeds, Snapshot snapshot) {
    return check(
        withOnly(seeds, plan), snapshot, Samplers.NEIGHBOR, true, new Corrections(false, false));
  }

  private static Plan withOnly(Frame seeds, Plan plan) {
    return plan.seedTable(seeds)
        .batchSize((int) Math.min(Math.max(1, seeds.length()), Integer.MAX_VALUE));
  }

  private static CheckedPlan check(
      Plan plan, Snapshot snapshot, Sampler sampler, boolean isOneBatch, Corrections corrections) {
    try {
      return snapshot
          .lifetime()
          .pinned(() -> new CheckedPlan(plan, snapshot, sampler, isOneBatch, corrections));
    } catch (OutOfMemoryError e) {
      throw new GraphFluxException(
          "Java ran out of memory for the plan's own copy of the edges, or its sampler's tables."
              + " Raise -Xmx, or import with "
              + Setting.FORMATS.to("coo,csr,csc")
              + ".",
          e);
    }
  }

  /** The columns that a plan gathers unless it names its own. */
  public static List<String> defaultColumns(GraphInfo graph, PlanSpec plan) {
    return columns(plan.without(List.of(PlanKey.COLUMNS)), graph);
  }

  private static List<String> columns(PlanSpec plan, GraphInfo graph) {
    List<Part> parts = new ArrayList<>(Part.all(graph));
    if (plan.has(PlanKey.GRAPHS)) {
      parts.add(new Part.Graphs());
    }
    return Fields.columns(plan, graph, parts);
  }

  private void noteTimes(
      Clock clock, List<EdgeView> views, @Nullable TableRows table, Corrections corrections) {
    clock.notice().ifPresent(notices::add);
    if (clock.hidesUndated() && corrections.mayScan()) {
      Undated undated = new Undated(snapshot(), clock);
      undated.notice().ifPresent(notices::add);
      if (undated.changeBatches(spec, views, table != null && table.hasTime(EdgeView.MISSING))) {
        corrections.add(Correction.UNDATED);
      }
    }
  }

  private Assembly assemble(Setup setup, List<String> edgeColumns, Rewrite.Rule rewrites) {
    List<String> columns = spec.get(PlanKey.COLUMNS);
    boolean bothWays = setup.edges == Subgraph.BIDIRECTIONAL;
    Fields fields = new Fields(graph(), bothWays || setup.edges == null, rewrites);
    fields.addNodeTypes(columns);
    graph
        .followed()
        .forEach(
            followed ->
                fields.addRelation(followed.arrivesAs(), followed.view().relation(), edgeColumns));
    for (Mirror mirror : bothWays ? graph.mirrors() : List.<Mirror>of()) {
      if (mirror.own() == null) {
        fields.addRelation(
            mirror.relation(), mirror.origins().get(0).view().relation(), edgeColumns);
      }
    }
    if (spec.isDisjoint()) {
      graph.nodeTypes().forEach(type -> fields.add(Scope.NODES, type, Names.BATCH, Fields.INT32));
    }
    if (setup.ownItems.isEmpty()) {
      seeds.addFields(fields, columns);
    }
    setup.fields.forEach(fields::add);
    EdgeOrder order =
        setup.edges == null
            ? EdgeOrder.GIVEN
            : setup.edges == Subgraph.DIRECTIONAL ? EdgeOrder.HOP : EdgeOrder.DESTINATION;
    return fields.finish(
        snapshot(),
        new SampleSchema.Edges(order, spec.has(PlanKey.SAMPLER) && spec.has(PlanKey.DIRECTION)));
  }

  /** Gives it another id, before it is shared. */
  void rename(String id) {
    identity = new Identity(id, identity().reads(), identity().sampler());
  }

  /** The hash of the resolved plan's JSON, and of the corrections that change its batches. */
  public String id() {
    return identity().plan();
  }

  public Identity identity() {
    Identity known = identity;
    return known != null ? known : snapshot().lifetime().pinned(identify);
  }

  public SampleSchema schema() {
    return assembly.schema();
  }

  /** What the check found that a user should know, a sentence or two each. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  public long batchCount() {
    return schedule.batchCount();
  }

  /** Null for the neighbour sampler. */
  public @Nullable Integer samplerVersion() {
    return spec.find(PlanKey.SAMPLER_VERSION).orElse(null);
  }

  public GraphInfo graph() {
    return snapshot().info();
  }

  public Snapshot snapshot() {
    return graph.snapshot();
  }

  /**
   * Its hops as a GPU draws them.
   *
   * @throws IllegalArgumentException if none can, with the reason as a sentence
   */
  public synchronized DeviceHops onDevice() {
    if (onDevice == null) {
      if (isOneBatch || promise.picksSeeds()) {
        throw new SettingException(
            "A GPU draws only around the seeds of a plan's epochs, and this sampler or query picks"
                + " its own.");
      }
      int batchSize = batchCount() == 0 ? 0 : seedPositions(0, 0).length;
      onDevice = new DeviceHops(spec, sampler, graph, seeds, batchSize, assembly);
    }
    return onDevice;
  }

  PlanSpec spec() {
    return spec;
  }

  VisibleGraph visible() {
    return graph;
  }

  SeedSource seeds() {
    return seeds;
  }

  Sampler.Prepared sampler() {
    return sampler;
  }

  Promise promise() {
    return promise;
  }

  Assembly assembly() {
    return assembly;
  }

  /** The positions in the seed list of one batch's seeds. */
  public long[] seedPositions(long epoch, long number) {
    return isOneBatch
        ? LongStream.range(0, seeds.count()).toArray()
        : schedule.positions(epoch, number);
  }

  /** Positions that a client chose for a batch, checked and in the batch's order. */
  public long[] chosen(long[] positions) {
    return schedule.chosen(positions);
  }
}
