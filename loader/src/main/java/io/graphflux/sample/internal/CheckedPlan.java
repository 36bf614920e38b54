package io.graphflux.sample.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.Plan;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan that fits a snapshot, with its defaults resolved. Immutable, and shared by all threads.
 */
public final class CheckedPlan {
  private final Snapshot snapshot;
  private final SeedList seeds;
  private final PlanSpec spec;
  private final List<String> columns;
  private final String id;
  private final SampleSchema schema;
  private final boolean needsEdgeIds;

  private CheckedPlan(PlanSpec plan, Snapshot snapshot) {
    this.snapshot = snapshot;
    GraphInfo graph = snapshot.info();
    seeds = SeedList.of(plan, snapshot);
    columns = resolveColumns(plan.find(PlanKey.COLUMNS).orElse(null), graph);
    spec =
        (seeds.seeds() instanceof Seeds.Named named
                ? plan.with(PlanKey.SEEDS, named.split())
                : plan)
            .with(PlanKey.NODE_TYPE, seeds.type())
            .with(PlanKey.COLUMNS, columns);
    id = new Sha256().add(ByteBuffer.wrap(spec.toJson().toString().getBytes(UTF_8))).finish();
    schema = SampleSchema.of(graph, columns);
    needsEdgeIds = schema.fields().stream().anyMatch(field -> field.scope() == Scope.EDGES);
  }

  /**
   * Checks a plan, and tells the snapshot what it will read.
   *
   * @throws IllegalArgumentException if it names something that the graph lacks
   */
  public static CheckedPlan of(Plan plan, Snapshot snapshot) {
    return snapshot
        .lifetime()
        .pinned(
            () -> {
              CheckedPlan checked = new CheckedPlan(plan.spec(), snapshot);
              snapshot.expect(
                  checked.needsEdgeIds,
                  checked.schema.fields().stream()
                      .flatMap(field -> field.source().stream())
                      .toList());
              return checked;
            });
  }

  /** Every column name in the graph that is gathered unless a plan says otherwise. */
  public static List<String> defaultColumns(GraphInfo graph) {
    return Stream.concat(
            Stream.of(Names.EDGE_ID),
            allColumns(graph)
                .filter(column -> column.getValue().element() != ElementType.TEXT)
                .map(Map.Entry::getKey))
        .distinct()
        .toList();
  }

  private static List<String> resolveColumns(@Nullable List<String> asked, GraphInfo graph) {
    if (asked == null) {
      return defaultColumns(graph);
    }
    Map<String, ColumnType> known =
        new TreeMap<>(Map.of(Names.EDGE_ID, ColumnType.of(ElementType.INT64)));
    allColumns(graph).forEach(column -> known.put(column.getKey(), column.getValue()));
    asked.forEach(name -> Messages.named(known, name, "column"));
    return asked;
  }

  private static Stream<Map.Entry<String, ColumnType>> allColumns(GraphInfo graph) {
    return Stream.concat(graph.nodeTypes().values().stream(), graph.relations().values().stream())
        .flatMap(type -> type.columns().entrySet().stream());
  }

  /** The hash of the resolved plan's JSON. */
  public String id() {
    return id;
  }

  public SampleSchema schema() {
    return schema;
  }

  public List<String> notices() {
    return List.of();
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

  SeedList seeds() {
    return seeds;
  }

  boolean needsEdgeIds() {
    return needsEdgeIds;
  }

  /** The positions in the seed list of one batch's seeds. */
  long[] seedPositions(long epoch, long number) {
    long first = Objects.checkIndex(number, batchCount()) * spec.batchSize();
    LongStream places = LongStream.range(first, Math.min(first + spec.batchSize(), seeds.count()));
    return (spec.get(PlanKey.SHUFFLE)
            ? places.map(new SeedOrder(seeds.count(), spec.get(PlanKey.SEED), epoch)::seedPosition)
            : places)
        .toArray();
  }
}
