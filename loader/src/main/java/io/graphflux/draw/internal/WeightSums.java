package io.graphflux.draw.internal;

/**
 * Partial sums of one stored adjacency list's weights, for {@link HubRanks}. It has the sum and the
 * number of positive weights of each <i>span</i>: a range of ranks whose length is a power of two,
 * at least a block, and divides its start. A span with an invalid weight has the sum NaN.
 */
final class WeightSums {
  static final int BLOCK = 32;

  /** By the span's middle, in half blocks, which no two spans share. */
  private final double[] sums;

  private final int[] positives;

  WeightSums(StoredGroup group, EdgeWeights.OfColumn column) {
    sums = new double[spansOf(group.size())];
    positives = new int[sums.length];
    long[] ids = new long[BLOCK];
    for (int from = 0; from + BLOCK <= group.size(); from += BLOCK) {
      for (int i = 0; i < BLOCK; i++) {
        ids[i] = group.start() + from + i;
      }
      group.edges().readEdgeIds(ids, BLOCK, ids, 0);
      int place = placeOf(from, from + BLOCK);
      for (long id : ids) {
        double weight = column.of(id, 0);
        sums[place] += weight >= 0 ? weight : Double.NaN;
        positives[place] += weight > 0 ? 1 : 0;
      }
    }
    for (int half = 1; 4 * half <= sums.length; half *= 2) {
      for (int place = 2 * half; place + 2 * half <= sums.length; place += 4 * half) {
        sums[place] = sums[place - half] + sums[place + half];
        positives[place] = positives[place - half] + positives[place + half];
      }
    }
  }

  static long bytesFor(int size) {
    return (long) spansOf(size) * (Double.BYTES + Integer.BYTES);
  }

  static boolean isSpan(int from, int to) {
    return to - from >= BLOCK && Integer.bitCount(to - from) == 1 && from % (to - from) == 0;
  }

  double sum(int from, int to) {
    return sums[placeOf(from, to)];
  }

  int positives(int from, int to) {
    return positives[placeOf(from, to)];
  }

  private static int spansOf(int size) {
    return size / BLOCK * 2;
  }

  private static int placeOf(int from, int to) {
    return (from + to) / BLOCK;
  }
}
