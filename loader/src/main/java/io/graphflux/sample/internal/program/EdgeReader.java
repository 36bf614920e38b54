package io.graphflux.sample.internal.program;

import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.Exclusions;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.stream.IntStream;

/**
 * Reads one relation's visible edges in the order in which draws rank them. It asks as a sampler
 * does, so it serves any kind of graph. The caller pins the snapshot.
 */
final class EdgeReader {
  private static final int BLOCK = 1024;

  private final Neighborhoods edges;
  private final int owners;

  /** The first entry of each block of owners, and then the number of entries. */
  private final long[] blockStarts;

  private int largestDegree;

  /** Takes a pass over the owners. */
  EdgeReader(Neighborhoods edges, int owners) {
    this.edges = edges;
    this.owners = owners;
    blockStarts = new long[(int) ((owners + BLOCK - 1L) / BLOCK) + 1];
    for (int block = 0; block + 1 < blockStarts.length; block++) {
      IntSummaryStatistics degrees = Arrays.stream(degrees(block)).summaryStatistics();
      blockStarts[block + 1] = blockStarts[block] + degrees.getSum();
      largestDegree = Math.max(largestDegree, degrees.getMax());
    }
  }

  long entries() {
    return blockStarts[blockStarts.length - 1];
  }

  int largestDegree() {
    return largestDegree;
  }

  /**
   * Where the entries of so many owners start. The one after the last owner has the number of
   * entries.
   */
  LongList offsets(long firstOwner, int count) {
    LongList all = new LongList();
    int skipped = (int) (firstOwner % BLOCK);
    all.add(blockStarts[(int) (firstOwner / BLOCK)]);
    for (int block = (int) (firstOwner / BLOCK); all.size() < skipped + count; block++) {
      for (int degree : degrees(block)) {
        all.add(all.get(all.size() - 1) + degree);
      }
    }
    return new LongList(Arrays.copyOfRange(all.array(), skipped, skipped + count));
  }

  /** The owners of some entries, each in the high half of a number. */
  LongList owners(long firstEntry, int count) {
    LongList all = new LongList();
    for (int block = blockOf(firstEntry); all.size() < count; block++) {
      int[] degrees = degrees(block);
      long entry = blockStarts[block];
      for (int i = 0; i < degrees.length; i++) {
        for (long end = entry + degrees[i]; entry < end; entry++) {
          if (entry >= firstEntry && all.size() < count) {
            all.add(PairTable.pair(block * BLOCK + i, 0));
          }
        }
      }
    }
    return all;
  }

  IntList neighbors(long firstEntry, int count) {
    Draws drawn = new Draws();
    int skipped = drawAround(firstEntry, count, false, drawn);
    return new IntList(Arrays.copyOfRange(drawn.neighbors().array(), skipped, skipped + count));
  }

  LongList edgeIds(long firstEntry, int count) {
    Draws drawn = new Draws();
    int skipped = drawAround(firstEntry, count, true, drawn);
    return new LongList(Arrays.copyOfRange(drawn.edgeIds().array(), skipped, skipped + count));
  }

  /**
   * Takes all edges of the owners of some entries, and gives how many come before the first of
   * those.
   */
  private int drawAround(long firstEntry, int count, boolean edgeIds, Draws into) {
    int first = ownerOf(firstEntry);
    draw(Hop.all(edgeIds), first, ownerOf(firstEntry + count - 1) + 1, into);
    return (int) (firstEntry - offsets(first, 1).get(0));
  }

  private int blockOf(long entry) {
    return (int) Search.first(0, blockStarts.length - 1, at -> blockStarts[(int) at + 1] > entry);
  }

  private int ownerOf(long entry) {
    int block = blockOf(entry);
    int[] degrees = degrees(block);
    int owner = 0;
    for (long end = blockStarts[block] + degrees[0]; end <= entry; end += degrees[owner]) {
      owner++;
    }
    return block * BLOCK + owner;
  }

  private int[] degrees(int block) {
    Draws counted = new Draws();
    draw(
        new Hop(-1, Hop.Method.COUNT, 0, false),
        block * BLOCK,
        (int) Math.min(owners, (block + 1L) * BLOCK),
        counted);
    return counted.counts().toArray();
  }

  private void draw(Hop hop, int from, int to, Draws into) {
    // Few edges may lie among very many owners.
    for (long first = from; first < to; first += BLOCK) {
      int[] some = IntStream.range((int) first, (int) Math.min(to, first + BLOCK)).toArray();
      into.counts().resize(0);
      edges.draw(hop, new Frontier(some, null, 0, some.length, null, Exclusions.NONE), into);
    }
  }
}
