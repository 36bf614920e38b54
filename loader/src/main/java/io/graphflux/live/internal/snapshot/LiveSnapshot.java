package io.graphflux.live.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.LocalCandidates;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.frame.ColumnType;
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
import io.graphflux.memory.internal.IntList;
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
 * One version of a live graph. It pins no {@link State}: each call reads the current one, which
 * gives the same answers before and after a compaction.
 */
public final class LiveSnapshot implements Snapshot {
  private final States history;
  private final ResolvedViewpoint horizon;
  private final GraphInfo info;

  /** By part, the rows that were removed up to this version, from a state's floor on. */
  private final Map<Part, Removed> removed;

  private record Removed(long floor, long[] ranks) {}

  /** The graph's states, of which a compaction may replace the current one at any time. */
  public interface States {
    <T> T read(Function<State, T> reader);

    Version oldest();

    Lifetime lifetime();

    boolean isLive();
  }

  public LiveSnapshot(States history, State state, Viewpoint viewpoint) {
    this.history = history;
    horizon = new ResolvedViewpoint(state, viewpoint);

    removed = new ConcurrentHashMap<>();
    Map<String, TypeInfo> nodeTypes = new LinkedHashMap<>();
    Map<Relation, TypeInfo> relations = new LinkedHashMap<>();
    for (Table table : state.tablesAt(commit())) {
      TypeInfo stored = table.part.info(state.graph().info());
      Map<String, Long> splits = new LinkedHashMap<>(stored.splits());
      splits.remove(Names.DELETED);
      if (table.hasRemovalsBy(commit())) {
        splits.replaceAll((name, size) -> (long) table.split(name, commit()).length);
      }
      // A batch's own events may bring a class.
      Map<String, ColumnType> schema = table.schemaAt(horizon.lastCommit());
      if (table instanceof EdgeTable edges) {
        relations.put(
            edges.relation, new TypeInfo(horizon.count(table), schema, splits, stored.splitEnds()));
      } else {
        nodeTypes.put(
            table.part.toString(),
            new TypeInfo(
                horizon.count(table),
                horizon.version.removed(table.index),
                schema,
                splits,
                stored.splitEnds()));
      }
    }
    info = state.graph().info().with(horizon.version.text(), nodeTypes, relations);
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
                + horizon.version.removed(state.edges(relation).index));
  }

  @Override
  public long structureHash(Part part) {
    return hashOf(part, state -> state.stored().structureHash(part));
  }

  @Override
  public long columnHash(ColumnRef column) {
    return hashOf(column.part(), state -> state.stored().columnHash(column));
  }

  @Override
  public long splitHash(Part part, String split) {
    return hashOf(part, state -> state.stored().splitHash(part, split));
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
          if (part instanceof Part.Graphs) {
            return state.stored().findSeeds(part, split, seedPositions);
          }
          Table table = state.table(part);
          if (split.equals(Names.ALL)) {
            return Arrays.stream(seedPositions).map(idsLeft(state, table)).toArray();
          }
          if (!table.hasRemovalsBy(commit())) {
            return Arrays.stream(state.stored().findSeeds(part, split, seedPositions))
                .map(table::idOf)
                .toArray();
          }
          long[] left = table.split(split, commit());
          return Arrays.stream(seedPositions).map(position -> left[(int) position]).toArray();
        });
  }

  /**
   * From a position among the rows that the version has, to the id. Of nodes, it outlasts the pin.
   */
  private LongUnaryOperator idsLeft(State state, Table table) {
    long[] holes =
        requireNonNull(
                removed.compute(
                    table.part,
                    (part, known) ->
                        known != null && known.floor == state.floor
                            ? known
                            : new Removed(
                                state.floor,
                                Arrays.stream(table.removedBy(commit()))
                                    .map(table::rankOf)
                                    .toArray())))
            .ranks;
    return position ->
        table.idAtRank(
            position + Search.first(0, holes.length, hole -> holes[(int) hole] - hole > position));
  }

  @Override
  public void checkNodes(
      String type, @Nullable IntList ids, int seeds, @Nullable String timeColumn) {
    run(
        state -> {
          ErasureCheck check = new ErasureCheck(state, horizon);
          check.checkTimes(timeColumn);
          if (ids == null) {
            check.checkAnyOf(state.nodes(type));
          } else {
            check.checkBatch(state.nodes(type), ids, seeds);
          }
        });
  }

  @Override
  public double[] numbers(ColumnRef column, RowIds rows) {
    double[] numbers = Snapshot.super.numbers(column, rows);
    run(state -> new ErasureCheck(state, horizon).checkValues(column, rows));
    return numbers;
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
                  horizon.version.added(nodes.index) - horizon.version.removed(nodes.index),
                  horizon.version.removed(nodes.index) == 0 ? id -> id : idsLeft(state, nodes),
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
    return withState(state -> state.stored().nodeRanges(type, graphs));
  }

  @Override
  public long[] integers(ColumnRef column, RowIds rows) {
    return withState(
        state -> {
          new ErasureCheck(state, horizon).checkValues(column, rows);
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
            horizon.earliest == commit()
                ? ResolvedViewpoint.NO_SEED
                : rows.seedRows().applyAsInt(place),
            clock,
            cutoff == null ? Long.MAX_VALUE : cutoff.latest().applyAsLong(place));
  }

  private ColumnReader reader(State state, ColumnRef column) {
    return horizon.reader(state.table(column.part()), column.name());
  }
}
