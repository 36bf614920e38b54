package io.graphflux.live.internal.overlay;

import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.memory.internal.PairTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The erased nodes of retained versions. They keep their ids, edges and times, so that other
 * batches stay as they were. A read of their other values is refused, whether or not this state
 * still has them.
 */
public final class ErasedNodes {
  private final List<Table> tables;
  private final Map<Long, Erasure.Node> nodes = new ConcurrentHashMap<>();

  /** No version from this one on has any of them. */
  private volatile long deletedBy;

  private volatile long lastOrder = -1;
  private volatile long floor;

  /** The clocks that all orders since the last compaction keep; null if there was none. */
  private volatile @Nullable List<String> keptClocks;

  ErasedNodes(List<Table> tables) {
    this.tables = tables;
  }

  /** Before a commit's changes are applied. */
  synchronized void take(Commit commit) {
    commit.erasure().nodes().forEach(this::add);
  }

  /** Takes in the nodes that a record has lost since it was applied. */
  public synchronized void takeLost(Commit commit) {
    commit.erasure().nodes().stream()
        .filter(node -> !has(tables.get(node.part()), node.id()))
        .forEach(this::add);
  }

  private void add(Erasure.Node node) {
    deletedBy = Long.MAX_VALUE;
    nodes.put(PairTable.pair(node.part(), node.id()), node);
  }

  /**
   * After them. A node is deleted by the time that its erasure is ordered, but the tables tell that
   * only once they have all commits up to the one that is {@code folded}.
   */
  synchronized void settle(Commit commit, long folded) {
    long number = commit.version().commit();
    lastOrder = commit.erasure().isOrder() ? number : lastOrder;
    floor = Math.max(floor, commit.erasure().floor());
    if (commit.erasure().isOrder() && number > folded) {
      keptClocks = commit.erasure().kept().stream().filter(this::keepsWatermarksOf).toList();
    }
    if (number == Math.max(folded, lastOrder) && lastOrder >= 0 && in(lastOrder).isEmpty()) {
      deletedBy = Math.min(deletedBy, lastOrder);
    }
  }

  /** False if a clock's watermarks so far may be values that are yet to be erased. */
  public boolean keepsWatermarksOf(String clock) {
    List<String> kept = keptClocks;
    return kept == null || kept.contains(clock);
  }

  /** The least floor that the orders so far allow. */
  public long floor() {
    return floor;
  }

  /** The last commit that ordered an erasure, or -1. */
  public long lastOrder() {
    return lastOrder;
  }

  /** Those that were deleted by a commit, to which no later erasure adds. */
  public ErasedNodes deletedBy(long commit) {
    ErasedNodes some = new ErasedNodes(tables);
    nodes.forEach(
        (place, node) -> {
          if (tables.get(node.part()).isRemovedBy(node.id(), commit)) {
            some.nodes.put(place, node);
          }
        });
    return some;
  }

  /**
   * Some of these, and with them every node that a commit has deleted. A replica that compacts
   * later than its writer still has nodes that the writer has forgotten, and so cannot name in an
   * order.
   */
  public ErasedNodes plusAllDeletedBy(long commit, ErasedNodes some) {
    ErasedNodes more = new ErasedNodes(tables);
    List<String> kept = Objects.requireNonNullElse(keptClocks, List.of());
    for (Table table : tables) {
      for (long id : table instanceof NodeTable ? table.removedBy(commit) : new long[0]) {
        more.nodes.put(
            PairTable.pair(table.index, (int) id), new Erasure.Node(table.index, (int) id, kept));
      }
    }
    more.nodes.putAll(some.nodes);
    return more;
  }

  public Collection<Erasure.Node> all() {
    return nodes.values();
  }

  /** False if it is sure at once that a version has none of them. */
  public boolean mayBeIn(long commit) {
    return commit < deletedBy;
  }

  /** Those that a version has. */
  public List<Erasure.Node> in(long commit) {
    return !mayBeIn(commit)
        ? List.of()
        : nodes.values().stream()
            .filter(node -> !tables.get(node.part()).isRemovedBy(node.id(), commit))
            .toList();
  }

  public boolean has(Table type, long id) {
    return !nodes.isEmpty() && nodes.containsKey(PairTable.pair(type.index, (int) id));
  }

  /** The node with this id if it is erased, or else none. */
  public List<Erasure.Node> at(Table type, long id) {
    Erasure.Node node = nodes.get(PairTable.pair(type.index, (int) id));
    return node == null ? List.of() : List.of(node);
  }

  /** Those among two nodes, each a part and an id. */
  public List<Erasure.Node> among(int part, long id, int otherPart, long otherId) {
    Erasure.Node one = nodes.get(PairTable.pair(part, (int) id));
    Erasure.Node other = nodes.get(PairTable.pair(otherPart, (int) otherId));
    return one == null && other == null
        ? List.of()
        : Stream.of(one, other).filter(Objects::nonNull).distinct().toList();
  }

  /** By id, the erased nodes that a row is, or is an edge of. */
  public LongFunction<List<Erasure.Node>> behind(Table table) {
    if (!(table instanceof EdgeTable edges)) {
      return id -> at(table, id);
    }
    LongUnaryOperator sources = edges.ends(true);
    LongUnaryOperator destinations = edges.ends(false);
    return id ->
        among(
            edges.sourceIndex,
            sources.applyAsLong(id),
            edges.destinationIndex,
            destinations.applyAsLong(id));
  }

  /** Whether the erasure of any of these nodes takes a column's value. */
  public static boolean takes(Collection<Erasure.Node> some, String column) {
    return !some.isEmpty() && some.stream().anyMatch(node -> !node.kept().contains(column));
  }

  /** Refuses a column that a version has lost any value of. */
  public void checkWhole(String column, long commit) {
    if (!mayBeIn(commit)) {
      return;
    }
    for (Erasure.Node node : nodes.values()) {
      if (!node.kept().contains(column)
          && !tables.get(node.part()).isRemovedBy(node.id(), commit)
          && tables.stream().anyMatch(table -> table.has(column) && touches(table, node.part()))) {
        throw ErasedException.needing(column);
      }
    }
  }

  private static boolean touches(Table table, int part) {
    return table instanceof EdgeTable edges
        ? edges.sourceIndex == part || edges.destinationIndex == part
        : table.index == part;
  }
}
