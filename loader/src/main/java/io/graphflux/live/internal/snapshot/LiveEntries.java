package io.graphflux.live.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Drawing;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Entries;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.StoredGroup;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.StoredView;
import io.graphflux.live.internal.overlay.Tails;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The adjacency lists of a live relation, for one draw. A node's edges are a <i>prefix</i> of its
 * stored list and then a <i>suffix</i>. The suffix is its {@linkplain Tails tail}, unless some
 * edges are hidden or out of time order: then all from the first such edge on are copied to a new
 * list.
 */
final class LiveEntries implements Entries {
  /** An entry is an owner's place in the block, above its rank. */
  private static final int RANK_BITS = 48;

  private static final long RANK = (1L << RANK_BITS) - 1;

  /** A block ends early once so many edges are listed. */
  private static final int MOST_LISTED = 1 << 20;

  private static final int TAIL = -1;

  private final State state;
  private final EdgeView view;
  private final EdgeTable table;
  private final ResolvedViewpoint horizon;
  private final StoredView stored;
  private final int storedOwners;
  private final Tails tails;
  private final Map<Integer, IntList> brought;
  private final Viewers viewers;
  private final EdgeTimes times;
  private final int clock;

  /** For times that no update has changed. */
  private final ReadPoint whole;

  /**
   * Whether the stored groups hide and order by time, which an updated or a later column would
   * belie.
   */
  private final boolean storedByView;

  private final int[] owners;
  private final int[] ownersInStore;
  private final long[] starts;
  private final long[] prefixes;
  private final long[] tailLengths;

  /** Where each suffix starts in the list, unless it is the tail. */
  private final int[] listedFrom;

  private final EdgeListing listed = new EdgeListing();
  private final LongList storedEntries = new LongList();
  private final IntList places = new IntList();
  private final IntList tailOwners = new IntList();
  private final IntList tailRanks = new IntList();
  private final LongList late = new LongList();

  /**
   * By an owner's index in the frontier, who looks at its edges.
   *
   * @param seedRows null where all see the whole version
   * @param latest the last time that it sees; null for all seeds at once, to whom an edge has the
   *     time from which any of them sees it
   */
  record Viewers(int @Nullable [] seedRows, @Nullable IntToLongFunction latest) {
    static final Viewers ALL = new Viewers(null, null);
  }

  LiveEntries(
      State state, ResolvedViewpoint horizon, EdgeView view, int mostOwners, Viewers viewers) {
    this.state = state;
    this.viewers = viewers;
    this.view = view;
    this.horizon = horizon;
    table = state.edges(view.relation());
    times = new EdgeTimes(state, horizon, view, viewers.latest == null && horizon.datesUpdates());
    clock = horizon.clockOf(state, view.time());
    whole = horizon.whole();
    storedByView =
        !times.haveUpdatesBy(horizon.lastCommit())
            && !horizon.lacks(table, view.time())
            && !horizon.lacks(state.nodes(view.neighborType()), view.time());
    stored = state.view((storedByView ? view : view.timeless()).unweighted());
    storedOwners = (int) state.nodes(view.ownerType()).folded;
    tails = table.tails(view.outward());
    brought = horizon.broughtEdges(table, view.outward());
    int block = Math.min(mostOwners, Drawing.BLOCK);
    owners = new int[block];
    ownersInStore = new int[block];
    starts = new long[block];
    prefixes = new long[block];
    tailLengths = new long[block];

    listedFrom = new int[block];
  }

  @Override
  public EdgeView view() {
    return view;
  }

  @Override
  public int readBounds(Frontier frontier, int first, int count, long[] bounds) {
    readStored(frontier.nodeIds(), first, count, bounds);
    System.arraycopy(frontier.nodeIds(), first, owners, 0, count);
    Arrays.fill(listedFrom, 0, count, TAIL);
    long bound = horizon.version.added(table.index);
    tails.lengths(owners, count, bound - table.folded, tailLengths);
    for (int i = 0; i < count; i++) {
      bounds[2 * i] = (long) i << RANK_BITS;
      bounds[2 * i + 1] = bounds[2 * i] + prefixes[i] + tailLengths[i];
    }
    boolean plain =
        view.time() == null
            && view.splits() == null
            && bound >= table.folded
            && !table.hasRemovalsBy(horizon.version.commit())
            && brought.isEmpty()
            && (viewers.seedRows == null || !horizon.isSpecial());
    listed.clear();
    for (int i = 0; !plain && i < count; i++) {
      int seedRow =
          viewers.seedRows == null ? ResolvedViewpoint.NO_SEED : viewers.seedRows[first + i];
      long latest = viewers.latest == null ? view.latest() : viewers.latest.applyAsLong(first + i);
      ReadPoint point = horizon.point(seedRow, clock, latest);
      times.checkRetained(point);
      int suffix =
          settle(
              i,
              owners[i],
              point,
              horizon.edgeBound(state, table, view.ownerType(), owners[i], seedRow));
      bounds[2 * i + 1] = bounds[2 * i] + prefixes[i] + suffix;
      if (listed.size() > MOST_LISTED) {
        return i + 1;
      }
    }
    return count;
  }

  private void readStored(int[] nodeIds, int first, int count, long[] bounds) {
    for (int i = 0; i < count; i++) {
      ownersInStore[i] = Math.min(nodeIds[first + i], storedOwners - 1);
    }
    if (storedOwners > 0) {
      stored.edges.readBounds(ownersInStore, 0, count, bounds);
    }
    for (int i = 0; i < count; i++) {
      starts[i] = bounds[2 * i];
      prefixes[i] = nodeIds[first + i] < storedOwners ? bounds[2 * i + 1] - bounds[2 * i] : 0;
    }
  }

  /** Settles one owner's prefix and suffix as of a point, and gives the suffix's length. */
  private int settle(int i, int owner, ReadPoint point, long bound) {
    int[] tail = tails.of(owner);
    // An edge that came after the splits were made is in none of them.
    int length = view.splits() == null ? Tails.length(tail, bound - table.folded) : 0;
    IntList more = view.splits() == null ? brought.get(owner) : null;
    long start = starts[i];
    long end = start + prefixes[i];
    long cut = end;
    if (!storedByView
        || table.hasLostEdgesBy(owner, view.outward(), Moment.lastCommit(point.moment()))
        || (bound < table.folded && view.byTime())) {
      cut = start;
    } else if (bound < table.folded) {
      end = Search.first(start, end, entry -> storedId(entry) >= bound);
      cut = end;
    } else if (more == null && (length == 0 || view.time() == null)) {
      return length;
    } else if (more == null && view.byTime() && isInOrder(i, owner, length)) {
      return (int) Search.first(0, length, rank -> tailTime(tail, (int) rank) > view.latest());
    } else if (view.byTime()) {
      cut = stored.edges.endUpTo(start, end, earliestOf(tail, length, more));
    }
    prefixes[i] = cut - start;

    listedFrom[i] = listed.size();
    listStored(cut, end, point, bound);
    forEachLater(tail, length, more, (neighbor, id) -> list(neighbor, id, point));
    if (view.byTime()) {
      listed.sortByTime(listedFrom[i]);
    }
    return listed.size() - listedFrom[i];
  }

  private void listStored(long from, long end, ReadPoint point, long bound) {
    for (long entry = from; entry < end; entry++) {
      long id = storedId(entry);
      if (id < bound) {
        list((int) stored.edges.groups().neighbors().integer(entry), id, point);
      }
    }
  }

  private void forEachLater(
      int[] tail, int length, @Nullable IntList more, EdgeTable.Visitor visitor) {
    for (int rank = 0; rank < length; rank++) {
      visitor.visit(Tails.neighbor(tail, rank), table.folded + Tails.edge(tail, rank));
    }
    for (int i = 0; more != null && i < more.size(); i++) {
      Section edges = requireNonNull(horizon.brought(table));
      int edge = more.array()[i];
      visitor.visit(
          (view.outward() ? edges.destinations : edges.sources).array()[edge],
          horizon.committed(table) + edge);
    }
  }

  private long earliestOf(int[] tail, int length, @Nullable IntList more) {
    long[] earliest = {Long.MAX_VALUE};
    forEachLater(
        tail,
        length,
        more,
        (neighbor, id) -> earliest[0] = Math.min(earliest[0], times.timeOf(neighbor, id, whole)));
    return earliest[0];
  }

  /** Whether no edge of a tail came late or is undated. Each is looked at once, whoever asks. */
  private boolean isInOrder(int i, int owner, int length) {
    int known = stored.inOrder(owner);
    if (known >= length) {
      return true;
    }
    int[] tail = tails.of(owner);
    long last =
        known > 0
            ? tailTime(tail, known - 1)
            : prefixes[i] > 0 ? stored.edges.time(starts[i] + prefixes[i] - 1) : Long.MIN_VALUE;
    for (; known < length; known++) {
      int neighbor = Tails.neighbor(tail, known);
      long id = table.folded + Tails.edge(tail, known);
      long time = times.timeOf(neighbor, id, whole);
      if (time < last || (time <= view.latest() && !times.shows(neighbor, id, whole))) {
        break;
      }
      last = time;
    }
    stored.learn(tails, owner, known);
    return known == length;
  }

  private void list(int neighbor, long id, ReadPoint point) {
    if (times.shows(neighbor, id, point) && !table.isRemovedBefore(id, point.moment())) {
      listed.add(neighbor, id, times.timeOf(neighbor, id, point));
    }
  }

  private long tailTime(int[] tail, int rank) {
    return times.timeOf(Tails.neighbor(tail, rank), table.folded + Tails.edge(tail, rank), whole);
  }

  private long storedId(long entry) {
    return table.idOf(stored.edges.groups().edgeId(entry));
  }

  @Override
  public @Nullable StoredGroup storedGroup(long entry) {
    int i = (int) (entry >>> RANK_BITS);
    StoredGroup group = prefixes[i] > 0 ? stored.edges.storedGroup(starts[i]) : null;
    return group == null ? null : group.startingAt(entry & ~RANK, prefixes[i]);
  }

  @Override
  public long time(long entry) {
    int i = (int) (entry >>> RANK_BITS);
    long beyond = (entry & RANK) - prefixes[i];
    if (beyond < 0) {
      return stored.edges.time(starts[i] + (entry & RANK));
    }
    return listedFrom[i] != TAIL
        ? listed.time(listedFrom[i] + (int) beyond)
        : tailTime(tails.of(owners[i]), (int) beyond);
  }

  @Override
  public int readNeighbors(long first, long end, long[] into) {
    int i = (int) (first >>> RANK_BITS);
    int count = (int) Math.min(into.length, end - first);
    long rank = first & RANK;
    int fromStore = (int) Math.max(0, Math.min(count, prefixes[i] - rank));
    if (fromStore > 0) {
      stored.edges.readNeighbors(starts[i] + rank, starts[i] + rank + fromStore, into);
    }
    for (int j = fromStore; j < count; j++) {
      into[j] = suffixNeighbor(first + j);
    }
    return count;
  }

  @Override
  public void readNeighbors(long[] entries, int count, int[] into, int at) {
    int inSuffix = divide(entries, count);
    if (inSuffix < count) {
      stored.edges.readNeighbors(storedEntries.array(), count, into, at);
    }
    int[] others = places.array();
    if (listed.size() > 0) {
      for (int j = 0; j < inSuffix; j++) {
        into[at + others[j]] = suffixNeighbor(entries[others[j]]);
      }
      return;
    }
    int[] whose = tailOwners.reserve(inSuffix);
    int[] found = tailRanks.reserve(inSuffix);
    for (int j = 0; j < inSuffix; j++) {
      int i = (int) (entries[others[j]] >>> RANK_BITS);
      whose[j] = owners[i];
      found[j] = (int) ((entries[others[j]] & RANK) - prefixes[i]);
    }
    tails.neighbors(whose, found, inSuffix);
    for (int j = 0; j < inSuffix; j++) {
      into[at + others[j]] = found[j];
    }
  }

  @Override
  public void readEdgeIds(long[] entries, int count, long[] ids, int at) {
    int inSuffix = divide(entries, count);
    long[] suffixIds = late.reserve(inSuffix);
    for (int j = 0; j < inSuffix; j++) {
      suffixIds[j] = suffixId(entries[places.array()[j]]);
    }
    if (inSuffix < count) {
      stored.edges.readEdgeIds(storedEntries.array(), count, ids, at);
      for (int j = at; table.storedRows != table.folded && j < at + count; j++) {
        ids[j] = table.idOf(ids[j]);
      }
    }
    for (int j = 0; j < inSuffix; j++) {
      ids[at + places.array()[j]] = suffixIds[j];
    }
  }

  /**
   * Finds each entry in the store, with no branch. One of a suffix gets entry 0 for now, and its
   * place is listed. Gives how many of those there are.
   */
  private int divide(long[] entries, int count) {
    long[] found = storedEntries.reserve(count);
    int[] others = places.reserve(count + 1);
    int inSuffix = 0;
    for (int j = 0; j < count; j++) {
      int i = (int) (entries[j] >>> RANK_BITS);
      long rank = entries[j] & RANK;
      long isBeyond = (prefixes[i] - 1 - rank) >> 63;
      found[j] = (starts[i] + rank) & ~isBeyond;
      others[inSuffix] = j;
      inSuffix -= (int) isBeyond;
    }
    return inSuffix;
  }

  private int suffixNeighbor(long entry) {
    int i = (int) (entry >>> RANK_BITS);
    int rank = (int) ((entry & RANK) - prefixes[i]);
    return listedFrom[i] != TAIL
        ? listed.neighbor(listedFrom[i] + rank)
        : Tails.neighbor(tails.of(owners[i]), rank);
  }

  private long suffixId(long entry) {
    int i = (int) (entry >>> RANK_BITS);
    int rank = (int) ((entry & RANK) - prefixes[i]);
    return listedFrom[i] != TAIL
        ? listed.id(listedFrom[i] + rank)
        : table.folded + Tails.edge(tails.of(owners[i]), rank);
  }
}
