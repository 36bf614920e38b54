package io.graphflux.live.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.LocalCandidates;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.ColumnRows;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.RowIds;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a live graph. It holds no state: each call reads the current one, which gives the
 * same answers before and after a compaction.
 */
public final class LiveSnapshot implements Snapshot {
  private final States history;
  private final Horizon horizon;
  private final GraphInfo info;

  /** By relation, the edges that were removed up to this version, from a state's floor on. */
  private final Map<Part, Removed> removed;

  private record Removed(long floor, long[] rows) {}

  /** The graph's states, of which a compaction may replace the current one at any time. */
  public interface States {
    <T> T read(Function<State, T> reader);

    Version oldest();

    Lifetime lifetime();

    boolean isLive();
  }

  public LiveSnapshot(States history, State state, Viewpoint viewpoint) {
    this.history = history;
    horizon = new Horizon(state, viewpoint);

    removed = new ConcurrentHashMap<>();
    Map<String, TypeInfo> nodeTypes = new LinkedHashMap<>();
    Map<Relation, TypeInfo> relations = new LinkedHashMap<>();
    for (Table table : state.tables) {
      TypeInfo stored = table.part.info(state.graph.info());
      Map<String, Long> splits = new LinkedHashMap<>(stored.splits());
      if (table instanceof EdgeTable edges) {
        if (edges.hasRemovalsBy(commit())) {
          splits.replaceAll((name, size) -> (long) edges.split(name, commit()).length);
        }
        relations.put(
            edges.relation,
            new TypeInfo(horizon.count(table), table.schema, splits, stored.splitEnds()));
      } else {
        nodeTypes.put(
            table.part.toString(),
            new TypeInfo(horizon.count(table), table.schema, splits, stored.splitEnds()));
      }
    }
    info = state.graph.info().with(horizon.version.text(), nodeTypes, relations);
  }

  <T> T withState(Function<State, T> reader) {
    return history.read(
        state -> {
          if (horizon.earliest < state.floor) {
            throw new VersionGoneException(
                "Version " + horizon.earliest, history.oldest().commit());
          }
          return reader.apply(state);
        });
  }

  void run(Consumer<State> work) {
    withState(
        state -> {
          work.accept(state);
          return state;
        });
  }

  Horizon horizon() {
    return horizon;
  }

  private long commit() {
    return horizon.version.commit();
  }

  @Override
  public GraphInfo info() {
    return info;
  }

  @Override
  public Lifetime lifetime() {
    return history.lifetime();
  }

  @Override
  public Neighborhoods open(EdgeView view) {
    run(
        state -> {
          state.view(view.unweighted());
          state.edges(view.relation()).tails(view.outward());
        });
    return new LiveNeighborhoods(this, horizon, view, view.time(), view.latest());
  }

  @Override
  public void expect(List<EdgeView> views, boolean edgeIds, List<ColumnRef> columns) {
    run(state -> state.expect(views, edgeIds, columns));
  }

  @Override
  public long edgeIdBound(Relation relation) {
    return withState(
        state ->
            horizon.count(state.edges(relation))
                + horizon.version.removed()[state.edges(relation).index]);
  }

  @Override
  public long structureHash(Part part) {
    return hashOf(part, state -> state.stored.structureHash(part));
  }

  @Override
  public long columnHash(ColumnRef column) {
    return hashOf(column.part(), state -> state.stored.columnHash(column));
  }

  @Override
  public long splitHash(Part part, String split) {
    return hashOf(part, state -> state.stored.splitHash(part, split));
  }

  private long hashOf(Part part, ToLongFunction<State> unchanged) {
    return withState(
        state ->
            part instanceof Part.Graphs || !history.isLive()
                ? unchanged.applyAsLong(state)
                : horizon.version.changes()[state.table(part).index]);
  }

  @Override
  public long[] findSeeds(Part part, String split, long[] seedPositions) {
    return withState(
        state -> {
          if (!(part instanceof Part.Edges relation)) {
            return state.stored.findSeeds(part, split, seedPositions);
          }
          EdgeTable edges = state.edges(relation.relation());
          if (split.equals(Names.ALL)) {
            long[] holes = removedRows(state, edges);
            return Arrays.stream(seedPositions)
                .map(
                    rank ->
                        rank
                            + Search.first(
                                0, holes.length, hole -> holes[(int) hole] - hole > rank))
                .map(
                    row ->
                        row < edges.storedRows
                            ? edges.idOf(row)
                            : edges.folded + row - edges.storedRows)
                .toArray();
          }
          if (!edges.hasRemovalsBy(commit())) {
            return Arrays.stream(state.stored.findSeeds(part, split, seedPositions))
                .map(edges::idOf)
                .toArray();
          }
          long[] left = edges.split(split, commit());
          return Arrays.stream(seedPositions).map(position -> left[(int) position]).toArray();
        });
  }

  /** Counted through the stored rows and then the added ones. */
  private long[] removedRows(State state, EdgeTable edges) {
    return requireNonNull(
            removed.compute(
                edges.part,
                (part, known) ->
                    known != null && known.floor == state.floor
                        ? known
                        : new Removed(
                            state.floor,
                            Arrays.stream(edges.removedBy(commit()))
                                .map(
                                    id ->
                                        id < edges.folded
                                            ? edges.rowOf(id)
                                            : edges.storedRows + id - edges.folded)
                                .toArray())))
        .rows;
  }

  @Override
  public int[] lookUp(String type, List<String> keys) {
    return withState(
        state -> {
          NodeTable nodes = state.nodes(type);
          return keys.stream().mapToInt(key -> horizon.find(nodes, key)).toArray();
        });
  }

  /** Only the version's own: those that a batch's events bring are its future. */
  @Override
  public Candidates nodes(String type, @Nullable String time, boolean hidesUndated) {
    return withState(
        state -> {
          NodeTable nodes = state.nodes(type);
          return horizon.isByEvent()
              ? SeedCandidates.ofNodes(this, horizon, type, time, hidesUndated)
              : LocalCandidates.of(
                  timesOf(nodes, time),
                  hidesUndated,
                  horizon.version.added()[nodes.index],
                  id -> id,
                  null);
        });
  }

  @Nullable LongUnaryOperator timesOf(NodeTable nodes, @Nullable String time) {
    ColumnReader times = horizon.times(nodes, time);
    ReadPoint whole = horizon.whole();
    if (times == null) {
      return null;
    }
    return horizon.datesUpdates()
        ? id -> times.earliest(id, whole)
        : id -> times.integer(id, whole);
  }

  @Override
  public Ends ends(Relation relation, long[] edgeIds) {
    return withState(
        state -> {
          EdgeTable edges = state.edges(relation);
          return new Ends(
              Arrays.stream(edgeIds).map(edges.ends(true)).mapToInt(Math::toIntExact).toArray(),
              Arrays.stream(edgeIds).map(edges.ends(false)).mapToInt(Math::toIntExact).toArray());
        });
  }

  @Override
  public int[] nodeRanges(String type, long[] graphs) {
    return withState(state -> state.stored.nodeRanges(type, graphs));
  }

  @Override
  public long[] integers(ColumnRef column, RowIds rows) {
    return withState(
        state -> {
          ColumnReader reader = reader(state, column);
          return IntStream.range(0, rows.size())
              .mapToLong(
                  i ->
                      reader.integer(
                          rows.get(i), horizon.point(i, ReadPoint.UNTIMED, Long.MAX_VALUE)))
              .toArray();
        });
  }

  @Override
  public void read(FeatureRequest request) {
    gather(request.wanted(), List.of(request.target()));
  }

  @Override
  public Content text(ColumnRows rows) {
    long bytes =
        withState(
            state -> reader(state, rows.column()).textBytes(rows.ids(), pointsOf(state, rows)));
    return new Content(rows.ids().size(), bytes, buffers -> gather(rows, buffers));
  }

  private void gather(ColumnRows rows, List<Region> buffers) {
    run(state -> reader(state, rows.column()).gather(rows.ids(), pointsOf(state, rows), buffers));
  }

  @Override
  public boolean wasUpdated(ColumnRef column) {
    return withState(
        state ->
            !(column.part() instanceof Part.Graphs)
                && state.table(column.part()).column(column.name()).wasEverUpdatedBy(commit()));
  }

  /** Every row counts as changed since a version that is another graph's, or is not retained. */
  @Override
  public IntPredicate changedSince(String version, ColumnRows rows) {
    long since = Version.commitOf(version);
    return withState(
        state -> {
          if (since < state.floor
              || since > state.latest().commit()
              || !state.version(since).text().equals(version)) {
            return place -> true;
          }
          ColumnReader reader = reader(state, rows.column());
          boolean isThatVersion =
              since == commit() && !horizon.isSpecial() && rows.cutoff() == null;

          if (isThatVersion || reader.isConstantUpTo(Math.max(since, horizon.lastCommit()))) {
            return UNCHANGED;
          }
          ReadPoint held = ReadPoint.after(since);
          IntFunction<ReadPoint> points = pointsOf(state, rows);
          BitSet changed = new BitSet(rows.ids().size());
          for (int place = 0; place < rows.ids().size(); place++) {
            changed.set(place, reader.differs(rows.ids().get(place), held, points.apply(place)));
          }
          return changed::get;
        });
  }

  /** The point that each row is read at. */
  private IntFunction<ReadPoint> pointsOf(State state, ColumnRows rows) {
    ColumnRows.Cutoff cutoff = rows.cutoff();
    ReadPoint whole = horizon.whole();
    if ((cutoff == null && horizon.earliest == commit())
        || reader(state, rows.column()).isConstantUpTo(horizon.lastCommit())) {
      return place -> whole;
    }
    int clock = horizon.clockOf(state, cutoff == null ? null : cutoff.timeColumn());
    return place ->
        horizon.point(
            horizon.earliest == commit() ? Horizon.NO_SEED : rows.seedRows().applyAsInt(place),
            clock,
            cutoff == null ? Long.MAX_VALUE : cutoff.latest().applyAsLong(place));
  }

  private ColumnReader reader(State state, ColumnRef column) {
    return horizon.reader(state.table(column.part()), column.name());
  }
}
