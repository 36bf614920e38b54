package io.graphflux.live.internal.staging;

import io.graphflux.graph.internal.Compressed;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Mix;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.Tails;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Finds the edges between two nodes, among a version's and those that are staged after it. */
final class EdgeFinder {
  private static final int RUN = 256;

  private final EdgeTable table;
  private final StagedTable stage;
  private final long commit;
  private final Compressed stored;
  private final Map<Long, LongList> staged = new HashMap<>();
  private final Set<Long> removed = new HashSet<>();
  private final long[] run = new long[RUN];
  private int indexed;

  EdgeFinder(StagedTable stage, long commit) {
    this.stage = stage;
    this.commit = commit;
    table = (EdgeTable) stage.table;
    stored = table.stored.adjacency().csc();
  }

  /** In ascending order. It reads all edges of the destination. */
  long[] find(int source, int destination, Cells filter, boolean removedToo) {
    LongStream found =
        between(source, destination)
            .filter(id -> removedToo || !(removed.contains(id) || table.isRemovedBy(id, commit)));
    for (int i = 0; i < filter.names().length; i++) {
      found = found.filter(having(filter.names()[i], filter.values()[i]));
    }
    return found.toArray();
  }

  void remove(long id, int source, int destination, int step) {
    stage.section.removedAt.add(step);
    removed.add(id);
    stage.section.removed.add(id);
    stage.section.removedSources.add(source);
    stage.section.removedDestinations.add(destination);
  }

  private LongPredicate having(String name, Object value) {
    if (name.equals(Names.EDGE_ID)) {
      long wanted = CellCodec.wholeNumber(name, value);
      return id -> id == wanted;
    }
    CellCodec codec = new CellCodec(name, table.column(name).type);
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
    if (destination < stored.offsets().count() - 1) {
      long end = stored.offsets().integer(destination + 1L);
      for (long first = stored.offsets().integer(destination); first < end; first += RUN) {
        int count = stored.neighbors().readRange(first, end, run);
        for (int i = 0; i < count; i++) {
          if (run[i] == source) {
            ids.add(table.idOf(stored.edgeId(first + i)));
          }
        }
      }
    }
    int[] tail = table.tails(false).of(destination);
    for (int rank = 0, length = Tails.length(tail, stage.first - table.folded);
        rank < length;
        rank++) {
      if (Tails.neighbor(tail, rank) == source) {
        ids.add(table.folded + Tails.edge(tail, rank));
      }
    }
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
