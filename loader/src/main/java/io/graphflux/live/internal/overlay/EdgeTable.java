package io.graphflux.live.internal.overlay;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.Rows;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** A relation through all retained versions: its ends, its tails and its removals. */
public final class EdgeTable extends Table {
  private static final ColumnType END = ColumnType.of(ElementType.INT32);

  /** So many relations may each have arrays over all nodes for their tails. */
  private static final int FEW_RELATIONS = 16;

  public final Relation relation;
  public final EdgeSet stored;

  /** The places of its ends' tables. */
  public final int sourceIndex;

  public final int destinationIndex;

  private final boolean isOneOfMany;
  private final GrowingRows sources = new GrowingRows(END);
  private final GrowingRows destinations = new GrowingRows(END);

  /**
   * By whether sources own them. Each is made when it is first read, which a feed that only grows
   * the graph never does.
   */
  private final Map<Boolean, Tails> tails = new ConcurrentHashMap<>();

  /**
   * By edge id, the moment of its removal; and by end, the first commit that removed any of its
   * edges.
   */
  private final Map<Long, Long> removals = new ConcurrentHashMap<>();

  private final Map<Integer, Long> sourceLosses = new ConcurrentHashMap<>();
  private final Map<Integer, Long> destinationLosses = new ConcurrentHashMap<>();
  private volatile long firstRemoval = Long.MAX_VALUE;
  private final Map<String, Split> splits = new ConcurrentHashMap<>();

  private record Split(long commit, long[] ids) {}

  EdgeTable(
      Relation relation, int index, EdgeSet stored, Checkpoint checkpoint, List<String> types) {
    super(new Part.Edges(relation), index, stored.columns(), checkpoint);
    this.relation = relation;
    this.stored = stored;
    isOneOfMany = checkpoint.ids().length - types.size() > FEW_RELATIONS;
    sourceIndex = types.indexOf(relation.source());
    destinationIndex = types.indexOf(relation.destination());
  }

  public Tails tails(boolean isOutward) {
    Tails known = tails.get(isOutward);
    return known != null ? known : makeTails(isOutward);
  }

  /** Makes the tails that another table's readers use. */
  void makeTailsLike(EdgeTable other) {
    other.tails.keySet().forEach(this::tails);
  }

  private synchronized Tails makeTails(boolean isOutward) {
    return tails.computeIfAbsent(isOutward, absent -> extend(new Tails(isOneOfMany), isOutward, 0));
  }

  private Tails extend(Tails some, boolean isOutward, int firstEdge) {
    GrowingRows owners = isOutward ? sources : destinations;
    GrowingRows neighbors = isOutward ? destinations : sources;
    for (int edge = firstEdge; edge < owners.count(); edge++) {
      some.add((int) owners.integer(edge), (int) neighbors.integer(edge), edge);
    }
    return some;
  }

  /** The source or the destination of each edge, by id. */
  public LongUnaryOperator ends(boolean source) {
    EdgeList list = stored.adjacency().coo();
    Rows folds = source ? list.sources() : list.destinations();
    GrowingRows added = source ? sources : destinations;
    return id -> id < folded ? folds.integer(rowOf(id)) : added.integer((int) (id - folded));
  }

  public boolean hasRemovalsBy(long commit) {
    return firstRemoval <= commit;
  }

  public boolean isRemovedBy(long id, long commit) {
    return isRemovedBefore(id, Moment.after(commit));
  }

  public boolean isRemovedBefore(long id, long moment) {
    return firstRemoval != Long.MAX_VALUE && removals.getOrDefault(id, Long.MAX_VALUE) < moment;
  }

  public boolean hasLostEdgesBy(int owner, boolean isOutward, long commit) {
    return firstRemoval <= commit
        && (isOutward ? sourceLosses : destinationLosses).getOrDefault(owner, Long.MAX_VALUE)
            <= commit;
  }

  /** The ids, in ascending order, of the edges that are removed at a commit and not yet dropped. */
  public long[] removedBy(long commit) {
    return removals.entrySet().stream()
        .filter(each -> each.getValue() < Moment.after(commit))
        .mapToLong(Map.Entry::getKey)
        .sorted()
        .toArray();
  }

  /** The ids of a split's edges that are left at a commit. The last answer is remembered. */
  public long[] split(String name, long commit) {
    Split known = splits.get(name);
    if (known == null || known.commit != commit) {
      Rows rows = Messages.named(stored.splits(), name, "split").rows();
      known =
          new Split(
              commit,
              LongStream.range(0, rows.count())
                  .map(rows::integer)
                  .map(this::idOf)
                  .filter(id -> !isRemovedBy(id, commit))
                  .toArray());
      splits.put(name, known);
    }
    return known.ids;
  }

  @Override
  synchronized void apply(
      long commit, Section section, boolean isStored, LiveColumn.Dating dating) {
    super.apply(commit, section, isStored, dating);
    int firstEdge = sources.count();
    for (int i = 0; !isStored && i < section.added; i++) {
      sources.addInt(section.sources.array()[i]);
      destinations.addInt(section.destinations.array()[i]);
    }
    tails.forEach((isOutward, known) -> extend(known, isOutward, firstEdge));
    for (int i = 0; i < section.removed.size(); i++) {
      removals.put(section.removed.get(i), Moment.of(commit, section.removedAt.array()[i]));
      sourceLosses.putIfAbsent(section.removedSources.array()[i], commit);
      destinationLosses.putIfAbsent(section.removedDestinations.array()[i], commit);
    }
    if (section.removed.size() > 0 && firstRemoval > commit) {
      firstRemoval = commit;
    }
  }
}
