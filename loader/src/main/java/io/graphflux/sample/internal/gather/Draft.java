package io.graphflux.sample.internal.gather;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One sample before its gather: the fields that a sampler fills, and the ids of rows to gather. */
public final class Draft {
  private final Map<Place, Content> contents = new HashMap<>();
  private final Map<Place, Gather> gathers = new HashMap<>();

  private final Map<String, IntList> seedRows = new HashMap<>();
  private final Map<String, IntUnaryOperator> edgeSeedRows = new HashMap<>();

  private Function<SampleField, ColumnRows.@Nullable Cutoff> cutoffs = field -> null;
  private final Map<String, Integer> seedCounts = new HashMap<>();
  private final Map<String, int[]> ptrs = new HashMap<>();
  private Frontier.@Nullable Spans spans;

  private record Place(Scope scope, String owner, String name) {}

  /** The graph's rows that the columns of one frame come from. */
  public record Gather(RowIds ids, boolean mayHaveGaps) {}

  /**
   * One relation's edges.
   *
   * @param rows the edge whose columns each edge has, which for a mirrored one is not its own
   */
  public record Edges(
      IntList sources, IntList destinations, LongList ids, Gather rows, IntList perHop) {
    public Edges(IntList sources, IntList destinations, LongList ids, IntList perHop) {
      this(sources, destinations, ids, new Gather(ids, false), perHop);
    }
  }

  public Draft(long epoch, long number) {
    put(Scope.POSITION, "", SampleField.EPOCH, Content.of(new LongList(epoch)));
    put(Scope.POSITION, "", SampleField.NUMBER, Content.of(new LongList(number)));
  }

  public void put(Scope scope, String owner, String name, Content content) {
    contents.put(new Place(scope, owner, name), content);
  }

  /** The seeds' own rows in the graph, where they are edges or graphs. */
  public void putSeeds(String idName, long[] ids) {
    put(Scope.SEEDS, "", idName, Content.of(ids));
    gathers.put(new Place(Scope.SEEDS, "", ""), new Gather(new LongList(ids), false));
  }

  public void putNodes(String type, IntList ids, IntList perHop, int batchSize) {
    seedCounts.put(type, batchSize);
    put(Scope.NODE_TYPE, type, Names.BATCH_SIZE, Content.of(batchSize));
    put(Scope.NODE_TYPE, type, Names.NUM_SAMPLED_NODES, Content.of(perHop));
    put(Scope.NODES, type, Names.NODE_ID, Content.of(ids));
    gathers.put(new Place(Scope.NODES, type, ""), new Gather(ids, false));
  }

  /** In a disjoint batch, the row of the seed that each node belongs to. */
  public void putSeedRows(String type, IntList rows) {
    put(Scope.NODES, type, Names.BATCH, Content.of(rows));
    seedRows.put(type, rows);
  }

  /** In a disjoint batch, the row of the seed that a row of a field belongs to. */
  int seedRow(SampleField field, int row) {
    return switch (field.scope()) {
      case NODES -> requireNonNull(seedRows.get(field.owner())).array()[row];
      case EDGES -> requireNonNull(edgeSeedRows.get(field.owner())).applyAsInt(row);
      default -> row;
    };
  }

  /**
   * Hides a live graph's updates that are later than a row's seed. What seeds are to predict comes
   * later by its nature, so their own labels show all, and so does a seed link's time.
   */
  public void hideUpdatesAfter(String timeColumn, long latest, boolean seedsAreNodes) {
    Frontier.Spans seen = spans;
    cutoffs =
        field -> {
          boolean isLabel = field.scope() == Scope.NODES && field.name().equals(Names.LABEL);
          int targets = isLabel && seedsAreNodes ? seedCount(field.owner()) : 0;
          IntToLongFunction upTo =
              row ->
                  row < targets
                      ? Long.MAX_VALUE
                      : seen == null ? latest : seen.latest()[seedRow(field, row)];
          boolean isSeedsOwn =
              field.scope() == Scope.SEEDS
                  && (field.name().equals(Names.LABEL) || field.name().equals(timeColumn));
          return isSeedsOwn ? null : new ColumnRows.Cutoff(timeColumn, upTo);
        };
  }

  ColumnRows.@Nullable Cutoff cutoffOf(SampleField field) {
    return cutoffs.apply(field);
  }

  public void putEdges(Relation relation, Edges edges) {
    String owner = relation.toString();
    edgeSeedRows.put(
        owner,
        edge ->
            requireNonNull(seedRows.get(relation.destination()))
                .array()[edges.destinations().array()[edge]]);
    put(Scope.RELATION, owner, Names.NUM_SAMPLED_EDGES, Content.of(edges.perHop()));
    put(Scope.RELATION, owner, Names.EDGE_INDEX, Content.of(edges.sources(), edges.destinations()));
    put(Scope.EDGES, owner, Names.EDGE_ID, Content.of(edges.ids()));
    gathers.put(new Place(Scope.EDGES, owner, ""), edges.rows());
  }

  /** In a temporal batch, the times that each seed may see. */
  public void putSpans(Frontier.@Nullable Spans seen) {
    spans = seen;
  }

  Frontier.@Nullable Spans spans() {
    return spans;
  }

  /** In a batch of whole graphs, where each graph's nodes of a type start. */
  public void putPtr(String type, int[] ptr) {
    put(Scope.NODE_TYPE, type, Names.PTR, Content.of(ptr));
    ptrs.put(type, ptr);
  }

  int[] ptr(String type) {
    return requireNonNull(ptrs.get(type));
  }

  /** How many of a type's first nodes are seeds. */
  int seedCount(String type) {
    return requireNonNull(seedCounts.get(type));
  }

  Content content(SampleField field) {
    return requireNonNull(contents.get(new Place(field.scope(), field.owner(), field.name())));
  }

  Gather gather(SampleField field) {
    return requireNonNull(gathers.get(new Place(field.scope(), field.owner(), "")));
  }
}
