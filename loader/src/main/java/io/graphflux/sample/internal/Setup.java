package io.graphflux.sample.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.LongList;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.Topology;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.seeds.SeedSchedule;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.subgraph.BatchTopology;
import io.graphflux.sample.internal.subgraph.FollowedRelation;
import io.graphflux.sample.internal.subgraph.Mirror;
import io.graphflux.sample.internal.subgraph.SampledIds;
import io.graphflux.sample.internal.subgraph.SubgraphScratch;
import io.graphflux.sample.internal.subgraph.VisibleGraph;
import io.graphflux.tune.internal.Trial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link SamplerSetup} of one plan. It records which options and columns the sampler read, and
 * which fields it declared.
 */
final class Setup implements SamplerSetup {
  private static final List<PlanKey<?>> OF_FANOUT =
      List.of(PlanKey.FANOUT, PlanKey.FANOUTS, PlanKey.REPLACE, PlanKey.LABOR, PlanKey.MOST_RECENT);

  /** The graph's columns that the sampler has read. */
  final List<ColumnRef> reads = new ArrayList<>();

  /** Those that the sampler adds to each sample. */
  final Set<SampleField> fields = new LinkedHashSet<>();

  /** Null unless it has promised a kind. */
  @Nullable Subgraph edges;

  boolean keepsEdgeIds;

  /** How many items of its own the sampler has, if it picks its seeds. */
  OptionalLong ownItems = OptionalLong.empty();

  /** Both are false only for {@link GivenSamples}. */
  boolean readsEdges = true;

  boolean hasEdgeIds = true;

  private final VisibleGraph graph;
  private final SeedSource seeds;
  private final Sampler sampler;
  private final SamplerOptions options;
  private @Nullable SubgraphScratch scratch;
  private final Set<String> edgeFields = new LinkedHashSet<>();
  private final List<PlanKey<?>> unread = new ArrayList<>(OF_FANOUT);
  private PlanSpec plan;

  /** For a plan whose seeds are resolved. */
  Setup(PlanSpec plan, VisibleGraph graph, SeedSource seeds, Sampler sampler) {
    this.plan = plan;
    this.graph = graph;
    this.seeds = seeds;
    this.sampler = sampler;
    options = new SamplerOptions(sampler.name(), plan.get(PlanKey.SAMPLER_OPTIONS));
    unread.add(PlanKey.SUBGRAPH);
  }

  /**
   * The plan with the sampler's part resolved, unless it sets something that the sampler ignores.
   */
  PlanSpec finish() {
    for (PlanKey<?> key : unread) {
      if (plan.has(key)) {
        throw key.refuse(
            "The sampler "
                + sampler.name()
                + " does not take it"
                + (plan.has(PlanKey.SAMPLER_OPTIONS) ? " with these options" : "")
                + ". Leave it out.");
      }
    }
    Stream<Relation> relations =
        edges == Subgraph.BIDIRECTIONAL
            ? graph.mirrors().stream().map(Mirror::relation)
            : graph.relations().stream();
    relations.forEach(
        relation ->
            edgeFields.forEach(
                name ->
                    fields.add(
                        new SampleField(
                            Scope.EDGES, relation.toString(), name, Fields.FLOAT32, true))));
    return plan.with(PlanKey.SAMPLER_OPTIONS, options.finish());
  }

  @Override
  public int integer(String option, int byDefault, int least, int most) {
    return options.integers(option, List.of(byDefault), least, most, true).get(0);
  }

  @Override
  public List<Integer> integers(String option, List<Integer> byDefault, int least, int most) {
    return options.integers(option, byDefault, least, most, false);
  }

  @Override
  public double number(String option, double byDefault, double least, double most) {
    return options.number(option, byDefault, least, most);
  }

  @Override
  public Optional<String> text(String option) {
    return options.text(option);
  }

  @Override
  public String choice(String option, String byDefault, String... others) {
    return options.choice(option, byDefault, List.of(others));
  }

  /** Whole graphs have no hop. */
  @Override
  public List<Map<Relation, Draw>> fanout() {
    unread.removeAll(OF_FANOUT);
    Map<String, List<Integer>> own = new HashMap<>();
    plan.get(PlanKey.FANOUTS)
        .forEach(
            (name, fanout) -> {
              Relation relation =
                  PlanKey.FANOUTS.check(() -> Relations.named(graph.snapshot().info(), name));
              if (own.put(relation.toString(), fanout) != null) {
                throw PlanKey.FANOUTS.refuse(relation + " is given twice.");
              }
            });
    plan = plan.with(PlanKey.FANOUTS, own);
    List<Map<Relation, Draw>> hops =
        Stream.<Map<Relation, Draw>>generate(HashMap::new)
            .limit(plan.has(PlanKey.GRAPHS) ? 0 : plan.hops())
            .toList();
    for (FollowedRelation followed : graph.followed()) {
      Relation relation = followed.view().relation();
      List<Integer> fanout = own.getOrDefault(relation.toString(), plan.get(PlanKey.FANOUT));
      if (fanout.size() != plan.hops()) {
        throw PlanKey.FANOUT.refuse(
            "All fanouts must have one length, but that of "
                + relation
                + " has "
                + fanout.size()
                + " hops, and another "
                + plan.hops()
                + ". A relation that is not named takes the fanout for all, by default 10,10.");
      }
      for (int hop = 0; hop < hops.size(); hop++) {
        hops.get(hop).put(followed.arrivesAs(), new Draw(fanout.get(hop), method(), false));
      }
    }
    return hops;
  }

  private Draw.Method method() {
    if (plan.has(PlanKey.LABOR)) {
      return Draw.Method.LABOR;
    }
    if (plan.has(PlanKey.MOST_RECENT)) {
      return Draw.Method.MOST_RECENT;
    }
    return plan.has(PlanKey.REPLACE)
        ? Draw.Method.WITH_REPLACEMENT
        : Draw.Method.WITHOUT_REPLACEMENT;
  }

  /** Whole graphs have all their edges. */
  @Override
  public Subgraph subgraph() {
    unread.remove(PlanKey.SUBGRAPH);
    return plan.has(PlanKey.GRAPHS) ? Subgraph.INDUCED : plan.get(PlanKey.SUBGRAPH);
  }

  @Override
  public Topology graph() {
    return new BatchTopology(graph, scratch(), SeedSource.Start.NONE, keepsEdgeIds);
  }

  @Override
  public Relation relation(String name) {
    Relation stored = Relations.named(graph.snapshot().info(), name);
    return plan.get(PlanKey.DIRECTION) == Direction.OUT ? Relations.turned(stored) : stored;
  }

  @Override
  public long[] nodeColumn(String type, String column) {
    ColumnRef read = new ColumnRef(new Part.Nodes(type), column);
    ColumnType stored = read.type(graph.snapshot().info());
    if (!Elements.holdsTimes(stored)) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(column)
              + " of "
              + type
              + " is "
              + stored
              + ", and not one integer a row.");
    }
    graph.clock().checkAlwaysKnown(read);
    reads.add(read);
    return Snapshot.scan(
            graph.nodeCount(type), ids -> graph.snapshot().integers(read, new LongList(ids)))
        .toArray();
  }

  @Override
  public List<String> seedTypes() {
    return seeds.lists().stream()
        .flatMap(list -> SeedParts.endsOf(list.part()).stream())
        .map(Part::toString)
        .distinct()
        .toList();
  }

  @Override
  public Map<String, int[]> seedNodes() {
    if (plan.has(PlanKey.LINKS)) {
      throw PlanKey.LINKS.refuse("The sampler " + sampler.name() + " needs seeds that are nodes.");
    }
    Map<String, int[]> nodes = new LinkedHashMap<>();
    seeds
        .lists()
        .forEach(
            list ->
                nodes.put(
                    list.part().toString(),
                    Snapshot.scan(list.count(), list.idsAt())
                        .mapToInt(Math::toIntExact)
                        .toArray()));
    return nodes;
  }

  @Override
  public int batchSize() {
    return (int) Math.min(plan.batchSize(), seeds.count());
  }

  @Override
  public long batchCount() {
    return SeedSchedule.once(plan, seeds).batchCount();
  }

  @Override
  public Trial trial(long index) {
    for (PlanKey<?> key : List.of(PlanKey.SEED_WEIGHT, PlanKey.BALANCE)) {
      if (plan.has(key)) {
        throw key.refuse(
            "The sampler "
                + sampler.name()
                + " normalises by presampled batches, which would cancel this weighting. Leave it"
                + " out, or turn the presampling off.");
      }
    }
    SeedSchedule schedule = SeedSchedule.once(plan, seeds);
    // No trainer gets a negative epoch.
    long epoch = -1 - index / Math.max(1, schedule.batchCount());
    long number = index % Math.max(1, schedule.batchCount());
    long[] positions = schedule.positions(epoch, number);
    long seed = plan.get(PlanKey.SEED);
    long key = DrawKeys.ofBatch(seed, epoch, number);
    SeedSource.Start start = seeds.start(positions, key, new Draft(epoch, number));
    return new Trial(
        new BatchTopology(graph, scratch(), start, keepsEdgeIds),
        new BatchSeeds(seed, epoch, number, positions, start),
        key);
  }

  @Override
  public void batchOwnItems(long count, int defaultBatchSize) {
    if (count < 0) {
      throw new IllegalArgumentException("The number of items cannot be " + count + ".");
    }
    for (PlanKey<?> key :
        List.of(
            PlanKey.LINKS, PlanKey.TIME, PlanKey.DISJOINT, PlanKey.SEED_WEIGHT, PlanKey.BALANCE)) {
      if (plan.has(key)) {
        throw key.refuse(
            "The sampler "
                + sampler.name()
                + " picks its own seeds, and does not take it. Leave it out.");
      }
    }
    ownItems = OptionalLong.of(count);
    plan = plan.has(PlanKey.BATCH_SIZE) ? plan : plan.with(PlanKey.BATCH_SIZE, defaultBatchSize);
  }

  @Override
  public void declareEdges(Subgraph kind) {
    edges = kind;
  }

  @Override
  public void declareEdgeIds() {
    keepsEdgeIds = true;
  }

  @Override
  public void declareNodeField(String name) {
    Names.checkColumn(name);
    graph
        .nodeTypes()
        .forEach(
            type -> fields.add(new SampleField(Scope.NODES, type, name, Fields.FLOAT32, true)));
  }

  @Override
  public void declareEdgeField(String name) {
    Names.checkColumn(name);
    edgeFields.add(name);
  }

  @Override
  public void declareExtra(String name, ColumnType type) {
    Names.check("column", name);
    fields.add(SampledIds.extra(name, type));
  }

  /** Most samplers read no edges while they prepare, and a query prepares one each time. */
  private SubgraphScratch scratch() {
    if (scratch == null) {
      scratch = new SubgraphScratch(1);
    }
    return scratch;
  }
}
