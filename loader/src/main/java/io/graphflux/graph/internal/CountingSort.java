package io.graphflux.graph.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.Arrays;
import java.util.List;

/**
 * Groups edges by one end in linear time. It is stable, so each group stays in edge-id order.
 *
 * <p>Placing each edge at once would miss the cache every time, and thrash a mapped file. So edges
 * are first dealt into buckets of neighbouring owners, a few hundred sequential writes, and each
 * bucket is then sorted where it lies. The heap holds one bucket, and 10 bytes for each owner.
 */
public final class CountingSort {
  private static final int SMALLEST_BUCKET = 1 << 20;
  private static final int MOST_FULL_BUCKETS = 1 << 14;
  private static final int BLOCK = 4096;

  private final Rows owners;
  private final Rows others;
  private final Rows offsets;
  private final Rows neighbors;
  private final long[] ownerBlock;
  private final long[] otherBlock;

  private CountingSort(Rows owners, Rows others, int ownerCount, Space space) {
    this.owners = owners;
    this.others = others;
    offsets = Rows.allocate(space, ownerCount + 1L, Long.BYTES);
    neighbors = Rows.allocate(space, owners.count(), Integer.BYTES);
    ownerBlock = new long[(int) Math.min(BLOCK, owners.count())];
    otherBlock = new long[ownerBlock.length];
  }

  /** Groups by {@code owners}, whose ids must all be below {@code ownerCount}. */
  public static Compressed compress(Rows owners, Rows others, int ownerCount, Space space) {
    return compress(
        owners,
        others,
        ownerCount,
        space,
        (int) Math.max(SMALLEST_BUCKET, owners.count() / MOST_FULL_BUCKETS + 1));
  }

  static Compressed compress(
      Rows owners, Rows others, int ownerCount, Space space, int bucketSize) {
    CountingSort sort = new CountingSort(owners, others, ownerCount, space);
    long[] starts = new long[ownerCount + 1];
    if (sort.findStarts(starts)) {
      sort.copyNeighbors();
      return new Compressed(sort.offsets, sort.neighbors, null);
    }
    long edgeCount = owners.count();
    Rows edgeIds =
        Rows.allocate(
            space, edgeCount, edgeCount <= Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES);
    Rows ownerOfEntry = Rows.allocate(space, edgeCount, Integer.BYTES);
    int[] firstOwners = cutIntoBuckets(starts, bucketSize);
    sort.deal(starts, firstOwners, ownerOfEntry, edgeIds);
    sort.sortBuckets(
        starts, firstOwners, ownerOfEntry, edgeIds, (int) Math.min(bucketSize, edgeCount));
    return new Compressed(sort.offsets, sort.neighbors, edgeIds);
  }

  /** Fills in where each group starts, and says whether the edges are grouped already. */
  private boolean findStarts(long[] starts) {
    long falls = 0;
    long previous = 0;
    for (long first = 0; first < owners.count(); first += BLOCK) {
      int n = owners.readRange(first, ownerBlock);
      for (int i = 0; i < n; i++) {
        starts[(int) ownerBlock[i] + 1]++;
        falls |= ownerBlock[i] - previous;
        previous = ownerBlock[i];
      }
    }
    for (int owner = 1; owner < starts.length; owner++) {
      starts[owner] += starts[owner - 1];
    }
    offsets.writeRange(0, starts, starts.length);
    return falls >= 0;
  }

  private void copyNeighbors() {
    for (long first = 0; first < others.count(); first += BLOCK) {
      neighbors.writeRange(first, otherBlock, others.readRange(first, otherBlock));
    }
  }

  /**
   * The first owner of each bucket, and then the count. An owner too large for a bucket is alone.
   */
  private static int[] cutIntoBuckets(long[] starts, int bucketSize) {
    IntList firstOwners = new IntList(0);
    for (int owner = 1, first = 0; owner < starts.length - 1; owner++) {
      if (starts[owner + 1] - starts[first] > bucketSize) {
        firstOwners.add(owner);
        first = owner;
      }
    }
    firstOwners.add(starts.length - 1);
    return firstOwners.toArray();
  }

  private void deal(long[] starts, int[] firstOwners, Rows ownerOfEntry, Rows edgeIds) {
    char[] bucketOf = new char[starts.length];
    long[] next = new long[firstOwners.length - 1];
    for (int bucket = 0; bucket < next.length; bucket++) {
      Arrays.fill(bucketOf, firstOwners[bucket], firstOwners[bucket + 1], (char) bucket);
      next[bucket] = starts[firstOwners[bucket]];
    }
    long[] entries = new long[ownerBlock.length];
    long[] ids = new long[ownerBlock.length];
    for (long first = 0; first < owners.count(); first += BLOCK) {
      int n = owners.readRange(first, ownerBlock);
      others.readRange(first, otherBlock);
      // A pass of its own, so that the cache misses overlap.
      for (int i = 0; i < n; i++) {
        entries[i] = bucketOf[(int) ownerBlock[i]];
      }
      for (int i = 0; i < n; i++) {
        entries[i] = next[(int) entries[i]]++;
        ids[i] = first + i;
      }
      ownerOfEntry.writeIntegers(entries, n, ownerBlock);
      neighbors.writeIntegers(entries, n, otherBlock);
      edgeIds.writeIntegers(entries, n, ids);
    }
  }

  private void sortBuckets(
      long[] starts, int[] firstOwners, Rows ownerOfEntry, Rows edgeIds, int largest) {
    long[] places = new long[largest];
    long[] values = new long[largest];
    for (int bucket = 0; bucket + 1 < firstOwners.length; bucket++) {
      if (firstOwners[bucket + 1] - firstOwners[bucket] > 1) {
        long first = starts[firstOwners[bucket]];
        int n = (int) (starts[firstOwners[bucket + 1]] - first);
        ownerOfEntry.readRange(first, places, n);
        for (int i = 0; i < n; i++) {
          places[i] = starts[(int) places[i]]++;
        }
        for (Rows column : List.of(neighbors, edgeIds)) {
          column.readRange(first, values, n);
          column.writeIntegers(places, n, values);
        }
      }
    }
  }
}
