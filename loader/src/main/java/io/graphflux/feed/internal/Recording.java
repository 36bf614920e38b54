package io.graphflux.feed.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Note;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A recorded batch: the plan and the seeds that its commit's {@link Note} stores.
 *
 * @param seeds its nodes as int32 ids, or in a note of an earlier release as keys
 * @param seen by seed, the {@link Moment} before which it sees the graph
 */
public record Recording(int format, int sampler, View view, Plan plan, Frame seeds, long[] seen) {
  /** The seed field that marks those drawn from earlier batches. */
  static final String MIXED = "mixed";

  private static final List<View> STORED_VIEWS = List.of(View.values());

  /** What the seeds see. A constant's place is its number in the note. */
  public enum View {
    /** All see the commit before the batch's own. */
    BEFORE,
    /** Each sees its own commit. */
    BY_SEED,
    /** Likewise, and a node also has the edges that it came with. */
    WITH_OWN_EDGES,
    /** Each sees what came before its own event, even within a commit. */
    BY_EVENT
  }

  public int size() {
    return (int) seeds.length();
  }

  public byte[] toBytes() {
    return new Note(
            Note.FORMAT,
            sampler,
            STORED_VIEWS.indexOf(view),
            plan.toJson(),
            view == View.BEFORE ? new long[0] : seen,
            seeds)
        .toBytes();
  }

  static Recording of(History.Recorded batch) {
    Note note = batch.note();
    long commit = batch.version().commit();
    try {
      View view = STORED_VIEWS.get(note.view());
      long[] seen = new long[(int) note.seeds().length()];
      Arrays.setAll(
          seen,
          row ->
              view == View.BEFORE
                  ? Moment.after(commit - 1)
                  : note.format() == Note.FIRST_FORMAT
                      ? Moment.after(note.seen()[row])
                      : note.seen()[row]);
      return new Recording(
          note.format(), note.sampler(), view, Plan.fromJson(note.plan()), note.seeds(), seen);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new GraphFluxException(
          "The batch of commit " + commit + " cannot be read: " + Messages.clause(e) + ".", e);
    }
  }

  /** Whether the other's seeds could stand in one table with these, under this plan. */
  boolean isLike(Recording other) {
    return plan.spec().findOnly(PlanKey.LINKS).equals(other.plan.spec().findOnly(PlanKey.LINKS))
        && plan.spec()
            .findOnly(PlanKey.NODE_TYPE)
            .equals(other.plan.spec().findOnly(PlanKey.NODE_TYPE))
        && (view == View.WITH_OWN_EDGES) == (other.view == View.WITH_OWN_EDGES)
        && (view == View.BY_EVENT) == (other.view == View.BY_EVENT)
        && types().equals(other.types());
  }

  private Map<String, ColumnType> types() {
    Map<String, ColumnType> types = new HashMap<>();
    seeds
        .columns()
        .forEach(
            (name, column) ->
                types.put(name, column.type().asIndex(-1, false).withClasses(List.of())));
    types.remove(MIXED);
    return types;
  }

  /** These rows of the seeds of several recordings, counted through all. It has no mixed mark. */
  static Recording rowsOf(List<Recording> parts, int[] rows) {
    Recording first = parts.get(0);
    Map<String, Column> columns = new TreeMap<>();
    first.types().forEach((name, type) -> columns.put(name, take(parts, name, rows)));
    long[] all = parts.stream().flatMapToLong(part -> Arrays.stream(part.seen)).toArray();
    long[] seen = Arrays.stream(rows).mapToLong(row -> all[row]).toArray();
    return new Recording(
        first.format, first.sampler, first.view, first.plan, Frame.of(rows.length, columns), seen);
  }

  /** Only these of its seeds. */
  Recording only(int[] rows) {
    Recording some = rowsOf(List.of(this), rows);
    return seeds.columns().containsKey(MIXED)
        ? some.marked(take(List.of(this), MIXED, rows))
        : some;
  }

  Recording marked(Column mixed) {
    Map<String, Column> columns = new TreeMap<>(seeds.columns());
    columns.put(MIXED, mixed);
    return new Recording(format, sampler, view, plan, Frame.of(size(), columns), seen);
  }

  private static Column take(List<Recording> parts, String name, int[] rows) {
    List<Column> columns = parts.stream().map(part -> part.seeds.column(name)).toList();
    return Columns.concatAndTake(
        Space.COLLECTED,
        Lifetime.COLLECTED,
        columns.get(0).type(),
        columns,
        rows.length,
        row -> rows[(int) row]);
  }

  /** By the seed table's columns that name nodes, the type of those. */
  Map<String, String> nodeColumns() {
    return plan.spec()
        .findOnly(PlanKey.LINKS)
        .map(Relation::parse)
        .map(
            relation ->
                Map.of(
                    SeedTable.SOURCE,
                    relation.source(),
                    SeedTable.DESTINATION,
                    relation.destination()))
        .orElseGet(() -> Map.of(Names.KEY, plan.spec().only(PlanKey.NODE_TYPE)));
  }

  /** The same with ids in place of any keys, unless one of its seeds was erased. */
  Recording withIds(Snapshot graph) {
    Map<String, Column> columns = new TreeMap<>(seeds.columns());
    nodeColumns()
        .forEach(
            (name, type) -> {
              Column nodes = seeds.column(name);
              int[] ids =
                  nodes.type().element() == ElementType.TEXT
                      ? graph.lookUp(
                          type, LongStream.range(0, size()).mapToObj(nodes::getText).toList())
                      : nodes.toIntArray();
              if (Arrays.stream(ids).anyMatch(id -> id < 0)) {
                throw new ErasedException("The batch would hold a seed that was erased.");
              }
              graph.checkNodes(type, new IntList(ids), 0, null);
              columns.put(name, Column.of(ids));
            });
    return new Recording(format, sampler, view, plan, Frame.of(size(), columns), seen);
  }

  /** Those of a node plan's seeds, once it has ids. */
  int[] nodeIds() {
    return seeds.column(Names.KEY).toIntArray();
  }

  /** How its seeds see the graph, if this commit carries it. */
  private Viewpoint viewpoint(long commit) {
    Viewpoint before =
        Viewpoint.at(commit - 1)
            .withNodesOf(commit)
            .with(
                format == Note.FIRST_FORMAT
                    ? Viewpoint.Rule.UNDATED_UPDATES
                    : Viewpoint.Rule.BY_COMMIT);
    return switch (view) {
      case BEFORE -> before;
      case BY_SEED -> before.withSeedMoments(seen);
      case WITH_OWN_EDGES ->
          before.withSeedMoments(seen).withOwnEdges(plan.spec().only(PlanKey.NODE_TYPE), nodeIds());
      case BY_EVENT -> Viewpoint.at(commit).withSeedMoments(seen).with(Viewpoint.Rule.BY_EVENT);
    };
  }

  /** Its plan on the graph that its seeds see, if this commit carries it. */
  CheckedPlan check(History history, long commit) {
    Snapshot snapshot = history.snapshot(viewpoint(commit));
    return format == Note.FIRST_FORMAT
        ? CheckedPlan.asFirstReleased(plan, seeds, snapshot)
        : CheckedPlan.once(plan, seeds, snapshot, Samplers.NEIGHBOR);
  }
}
