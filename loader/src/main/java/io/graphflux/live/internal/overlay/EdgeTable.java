package io.graphflux.live.internal.overlay;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.EdgeList;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Section;
import io.graphflux.memory.internal.Rows;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/**
 * A relation in all retained versions: the ends of its edges, its {@link Tails} and its removals.
 */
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

  /** By end, the first commit that removed any of its edges. */
  private final LongsById sourceLosses;

  private final LongsById destinationLosses;

  /** Sees each edge of one node. */
  public interface Visitor {
    void visit(int neighbor, long id);
  }

  EdgeTable(
      Relation relation,
      int index,
      Graph graph,
      TableContext basis,
      Function<String, NodeTable> nodes) {
    super(
        new Part.Edges(relation),
        index,
        graph.edges(relation),
        graph.edgeSet(relation).splits(),
        basis);
    this.relation = relation;
    stored = graph.edgeSet(relation);
    isOneOfMany = graph.edgeSets().size() > FEW_RELATIONS;
    sourceIndex = nodes.apply(relation.source()).index;
    destinationIndex = nodes.apply(relation.destination()).index;
    sourceLosses = new LongsById(basis.scratch());
    destinationLosses = new LongsById(basis.scratch());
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
    return id -> id < folded ? folds.integer(rowOf(id)) : added.integer(id - folded);
  }

  /**
   * Visits a node's edges below an id, in ascending order, also the removed ones that are retained.
   */
  public void forEachEdgeOf(int owner, boolean isOutward, long bound, Visitor visitor) {
    if (storedRows > 0) {
      Compressed groups = isOutward ? stored.adjacency().csr() : stored.adjacency().csc();
      long end = owner < groups.offsets().count() - 1 ? groups.offsets().integer(owner + 1L) : 0;
      for (long entry = end == 0 ? 0 : groups.offsets().integer(owner); entry < end; entry++) {
        long id = idOf(groups.edgeId(entry));
        if (id < bound) {
          visitor.visit((int) groups.neighbors().integer(entry), id);
        }
      }
    }
    int[] tail = tails(isOutward).of(owner);
    for (int rank = 0, length = Tails.length(tail, bound - folded); rank < length; rank++) {
      visitor.visit(Tails.neighbor(tail, rank), folded + Tails.edge(tail, rank));
    }
  }

  public boolean hasLostEdgesBy(int owner, boolean isOutward, long commit) {
    long first =
        hasRemovalsBy(commit) ? (isOutward ? sourceLosses : destinationLosses).get(owner) : 0;
    return first != 0 && first <= commit;
  }

  @Override
  public long rankOf(long id) {
    return id < folded ? rowOf(id) : storedRows + id - folded;
  }

  @Override
  public long idAtRank(long rank) {
    return rank < storedRows ? idOf(rank) : folded + rank - storedRows;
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
      noteLoss(sourceLosses, section.removedSources.array()[i], commit);
      noteLoss(destinationLosses, section.removedDestinations.array()[i], commit);
    }
  }

  private static void noteLoss(LongsById losses, int owner, long commit) {
    if (losses.get(owner) == 0) {
      losses.set(owner, commit);
    }
  }
}
