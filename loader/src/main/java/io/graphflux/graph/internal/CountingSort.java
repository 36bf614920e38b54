package io.graphflux.graph.internal;

import io.graphflux.memory.internal.Halves;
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
 * bucket is then sorted where it lies. The heap holds two buckets, and 26 bytes for each owner.
 */
public final class CountingSort {
  private static final int SMALLEST_BUCKET = 1 << 19;
  private static final int MOST_FULL_BUCKETS = 1 << 14;
  private static final int BLOCK = 4096;

  private final Rows owners;
  private final Rows others;
  private final long edgeCount;
  private final Rows neighbors;

  /** How many edges of each owner lie in each half of the input. */
  private final long[][] degrees;

  /** Where each owner's group starts, and then the count. */
  private final long[] starts;

  private CountingSort(Rows owners, Rows others, int ownerCount, Space space) {
    this.owners = owners;
    this.others = others;
    edgeCount = owners.count();
    neighbors = Rows.allocate(space, edgeCount, Integer.BYTES);
    degrees = new long[2][ownerCount];
    starts = new long[ownerCount + 1];
  }

  /** Groups by {@code owners}, whose ids must all be below {@code ownerCount}, densely. */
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
    return new CountingSort(owners, others, ownerCount, space).run(space, bucketSize);
  }

  private Compressed run(Space space, int bucketSize) {
    boolean grouped = Halves.sum(edgeCount, edgeCount, this::countDegrees) == 0;
    for (int owner = 0; owner + 1 < starts.length; owner++) {
      starts[owner + 1] = starts[owner] + degrees[0][owner] + degrees[1][owner];
    }
    Rows offsets = Rows.allocate(space, starts.length, Long.BYTES);
    offsets.writeRange(0, starts, starts.length);
    if (grouped) {
      Halves.sum(edgeCount, edgeCount, this::copyNeighbors);
      return new Compressed(new DenseOffsets(offsets), neighbors, null);
    }
    Rows edgeIds =
        Rows.allocate(
            space, edgeCount, edgeCount <= Integer.MAX_VALUE ? Integer.BYTES : Long.BYTES);
    Rows ownerOfEntry = Rows.allocate(space, edgeCount, Integer.BYTES);
    Buckets buckets = new Buckets(bucketSize, ownerOfEntry, edgeIds);
    Halves.sum(edgeCount, edgeCount, buckets::deal);
    Halves.sum(buckets.count(), edgeCount, buckets::sort);
    for (int chunk = 0; chunk < ownerOfEntry.chunkCount(); chunk++) {
      space.discard(ownerOfEntry.chunk(chunk));
    }
    return new Compressed(new DenseOffsets(offsets), neighbors, edgeIds);
  }

  /** Gives 0 if no owner is lower than the one before it. */
  private long countDegrees(int half, long from, long to) {
    long[] block = newBlock();
    long[] counts = degrees[half];
    long falls = 0;
    long previous = from == 0 ? 0 : owners.integer(from - 1);
    for (long first = from; first < to; first += BLOCK) {
      int n = owners.readRange(first, to, block);
      for (int i = 0; i < n; i++) {
        counts[(int) block[i]]++;
        falls |= block[i] - previous;
        previous = block[i];
      }
    }
    return falls >>> 63;
  }

  private long copyNeighbors(int half, long from, long to) {
    long[] block = newBlock();
    for (long first = from; first < to; first += BLOCK) {
      neighbors.writeRange(first, block, others.readRange(first, to, block));
    }
    return 0;
  }

  private long[] newBlock() {
    return new long[(int) Math.min(BLOCK, edgeCount)];
  }

  /**
   * Runs of owners whose edges together fit the cache. An owner with more edges than that is alone.
   */
  private final class Buckets {
    private final int largest;
    private final Rows ownerOfEntry;
    private final Rows edgeIds;
    private final char[] bucketOf = new char[starts.length];
    private final IntList firstOwners = new IntList(0);

    Buckets(int size, Rows ownerOfEntry, Rows edgeIds) {
      this.ownerOfEntry = ownerOfEntry;
      this.edgeIds = edgeIds;
      largest = (int) Math.min(size, edgeCount);
      for (int owner = 1, first = 0; owner < starts.length - 1; owner++) {
        if (starts[owner + 1] - starts[first] > size) {
          firstOwners.add(owner);
          first = owner;
        }
        bucketOf[owner] = (char) (firstOwners.size() - 1);
      }
      firstOwners.add(starts.length - 1);
    }

    int count() {
      return firstOwners.size() - 1;
    }

    private int firstOwner(long bucket) {
      return firstOwners.array()[(int) bucket];
    }

    /** In each bucket, the second half's edges come after the first's. */
    long deal(int half, long from, long to) {
      long[] next = new long[count()];
      Arrays.setAll(
          next,
          bucket ->
              starts[firstOwner(bucket)]
                  + (half == 0
                      ? 0
                      : Arrays.stream(degrees[0], firstOwner(bucket), firstOwner(bucket + 1L))
                          .sum()));
      long[] block = newBlock();
      long[] entries = newBlock();
      for (long first = from; first < to; first += BLOCK) {
        int n = owners.readRange(first, to, block);
        // A pass of its own, so that the cache misses overlap.
        for (int i = 0; i < n; i++) {
          entries[i] = bucketOf[(int) block[i]];
        }
        for (int i = 0; i < n; i++) {
          entries[i] = next[(int) entries[i]]++;
        }
        ownerOfEntry.writeIntegers(entries, n, block);
        neighbors.writeIntegers(entries, others.readRange(first, to, block), block);
        for (int i = 0; i < n; i++) {
          block[i] = first + i;
        }
        edgeIds.writeIntegers(entries, n, block);
      }
      return 0;
    }

    /** Uses {@code degrees[0]} for the next free entry of each owner. */
    long sort(int half, long from, long to) {
      long[] next = degrees[0];
      long[] places = new long[largest];
      long[] values = new long[largest];
      for (long bucket = from; bucket < to; bucket++) {
        int first = firstOwner(bucket);
        int end = firstOwner(bucket + 1);
        if (end - first > 1) {
          System.arraycopy(starts, first, next, first, end - first);
          int n = ownerOfEntry.readRange(starts[first], starts[end], places);
          for (int i = 0; i < n; i++) {
            places[i] = next[(int) places[i]]++;
          }
          for (Rows column : List.of(neighbors, edgeIds)) {
            column.writeIntegers(
                places, column.readRange(starts[first], starts[end], values), values);
          }
        }
      }
      return 0;
    }
  }
}
