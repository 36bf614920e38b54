package io.graphflux.feed.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Columns;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.event.FrameBytes;
import io.graphflux.live.internal.log.LogFormat;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * One batch as its commit's note holds it. Numbers are little-endian.
 *
 * <pre>
 * int32    format version, 2
 * int32    sampler version
 * uint8    view
 * int32 n  n bytes: the plan's JSON
 * int32 k  k int64: the moment of each seed, or in format 1 the commit that it sees; none in the
 *          view BEFORE
 * the rest: the seed table
 * </pre>
 *
 * @param seen by seed, the {@link Moment} before which it sees the graph
 */
public record Recording(int format, int sampler, View view, Plan plan, Frame seeds, long[] seen) {
  /** The seed field that marks those drawn from earlier batches. */
  static final String MIXED = "mixed";

  /** Its batches are made by the rules of the first release. */
  static final int FIRST_FORMAT = 1;

  static final int FORMAT = 2;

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
    ByteWriter out = LogFormat.newRecord().putInt(FORMAT).putInt(sampler);
    out.putByte(STORED_VIEWS.indexOf(view)).putText(plan.toJson());
    FrameBytes.write(seeds, out.putLongs(view == View.BEFORE ? new long[0] : seen));
    return out.toBytes();
  }

  /** Reads the note that a commit carries. */
  static Recording read(byte[] note, long commit) {
    try {
      return ByteReader.read(note, in -> read(in, commit));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new GraphFluxException(
          "The batch of commit " + commit + " cannot be read: " + Messages.clause(e) + ".", e);
    }
  }

  private static Recording read(ByteReader in, long commit) {
    int format = in.getInt();
    if (format != FORMAT && format != FIRST_FORMAT) {
      throw new IllegalArgumentException(
          "it has format "
              + format
              + ", and this release reads up to "
              + FORMAT
              + ". Upgrade GraphFlux");
    }
    int sampler = in.getInt();
    View view = STORED_VIEWS.get(in.getByte());
    Plan plan = Plan.fromJson(in.text());
    long[] moments =
        Arrays.stream(in.longs())
            .map(each -> format == FIRST_FORMAT ? Moment.after(each) : each)
            .toArray();
    Frame seeds = FrameBytes.read(in);
    long[] seen = new long[(int) seeds.length()];
    Arrays.setAll(seen, row -> view == View.BEFORE ? Moment.after(commit - 1) : moments[row]);
    return new Recording(format, sampler, view, plan, seeds, seen);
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
    seeds.columns().forEach((name, column) -> types.put(name, column.type().asIndex(-1, false)));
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

  List<String> keys() {
    Column keys = seeds.column(Names.KEY);
    return LongStream.range(0, size()).mapToObj(keys::getText).toList();
  }

  /** How its seeds see the graph, if this commit carries it. */
  private Viewpoint viewpoint(long commit) {
    Viewpoint before =
        Viewpoint.at(commit - 1)
            .withNodesOf(commit)
            .with(
                format == FIRST_FORMAT ? Viewpoint.Rule.UNDATED_UPDATES : Viewpoint.Rule.BY_COMMIT);
    return switch (view) {
      case BEFORE -> before;
      case BY_SEED -> before.withSeedMoments(seen);
      case WITH_OWN_EDGES ->
          before.withSeedMoments(seen).withOwnEdges(plan.spec().only(PlanKey.NODE_TYPE), keys());
      case BY_EVENT -> Viewpoint.at(commit).withSeedMoments(seen).with(Viewpoint.Rule.BY_EVENT);
    };
  }

  /** Its plan on the graph that its seeds see, if this commit carries it. */
  CheckedPlan check(History history, long commit) {
    Snapshot snapshot = history.snapshot(viewpoint(commit));
    return format == FIRST_FORMAT
        ? CheckedPlan.asFirstReleased(plan, seeds, snapshot)
        : CheckedPlan.once(plan, seeds, snapshot, Samplers.NEIGHBOR);
  }
}
