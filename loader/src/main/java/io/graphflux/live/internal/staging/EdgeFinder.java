package io.graphflux.live.internal.staging;

import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Mix;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Finds the edges between two nodes, or of one, among a version's and those that are staged after
 * it.
 */
final class EdgeFinder {

  private final EdgeTable table;
  private final StagedTable stage;
  private final long commit;

  private final Map<Long, LongList> staged = new HashMap<>();

  /** By whether they are outward, and then by node. */
  private final Map<Boolean, ByNode> stagedByNode = new HashMap<>();

  private int indexed;

  private static final class ByNode {
    final Map<Integer, IntList> rows = new HashMap<>();
    int indexed;
  }

  EdgeFinder(StagedTable stage, long commit) {
    this.stage = stage;
    this.commit = commit;
    table = (EdgeTable) stage.table;
  }

  /** In ascending order. It reads all edges of the destination. */
  long[] find(int source, int destination, Cells filter, boolean removedToo) {
    LongStream found =
        between(source, destination).filter(id -> removedToo || !stage.isRemoved(id));
    for (int i = 0; i < filter.names().length; i++) {
      found = found.filter(having(filter.names()[i], filter.values()[i]));
    }
    return found.toArray();
  }

  /** Removes all edges that leave a node, or all that reach it. */
  void removeAll(int node, boolean isOutward, int step) {
    EdgeTable.Visitor remover =
        (neighbor, id) -> {
          if (!stage.isRemoved(id)) {
            remove(id, isOutward ? node : neighbor, isOutward ? neighbor : node, step);
          }
        };
    table.forEachEdgeOf(node, isOutward, stage.first, remover);
    Section section = stage.section;
    ByNode own = stagedByNode.computeIfAbsent(isOutward, absent -> new ByNode());
    for (int[] owners = (isOutward ? section.sources : section.destinations).array();
        own.indexed < section.added;
        own.indexed++) {
      own.rows.computeIfAbsent(owners[own.indexed], absent -> new IntList()).add(own.indexed);
    }
    for (int row : own.rows.getOrDefault(node, new IntList()).toArray()) {
      remover.visit(
          (isOutward ? section.destinations : section.sources).array()[row], stage.first + row);
    }
  }

  void remove(long id, int source, int destination, int step) {
    stage.remove(id, step);
    stage.section.removedSources.add(source);
    stage.section.removedDestinations.add(destination);
  }

  private LongPredicate having(String name, Object value) {
    if (name.equals(Names.EDGE_ID)) {
      long wanted = CellCodec.wholeNumber(name, value);
      return id -> id == wanted;
    }
    CellCodec codec = new CellCodec(name, stage.typeOf(name));
    if (codec.isNothing(value)) {
      return id -> true;
    }
    byte[] wanted = codec.encode(value);
    ColumnReader column = stage.reader(name, true);
    ReadPoint point = ReadPoint.after(commit);
    return id -> Arrays.equals(column.bytes(id, point), wanted);
  }

  private LongStream between(int source, int destination) {
    LongStream.Builder ids = LongStream.builder();
    table.forEachEdgeOf(
        destination,
        false,
        stage.first,
        (neighbor, id) -> {
          if (neighbor == source) {
            ids.add(id);
          }
        });
    for (Section section = stage.section; indexed < section.added; indexed++) {
      long pair =
          PairTable.pair(section.sources.array()[indexed], section.destinations.array()[indexed]);
      staged
          .computeIfAbsent(Mix.scramble(pair), absent -> new LongList())
          .add(stage.first + indexed);
    }
    LongList own =
        staged.getOrDefault(Mix.scramble(PairTable.pair(source, destination)), new LongList());
    IntStream.range(0, own.size()).forEach(i -> ids.add(own.get(i)));
    return ids.build();
  }
}
