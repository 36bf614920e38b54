package io.graphflux.sample.internal.samplers;

import java.util.Arrays;

/**
 * A hash map from node id to a score, in insertion order. A node's <i>slot</i> is its place in that
 * order.
 */
final class Scores {
  private static final int GOLDEN = 0x9e3779b9;

  /** Each holds a node id above its slot + 1, or 0. At most half are taken. */
  private long[] table;

  private int[] nodes;
  private double[] scores;
  private int size;

  Scores(int expected) {
    int room = Integer.highestOneBit(Math.max(8, expected) - 1) * 2;
    table = new long[2 * room];
    nodes = new int[room];
    scores = new double[room];
  }

  int size() {
    return size;
  }

  int node(int slot) {
    return nodes[slot];
  }

  double get(int slot) {
    return scores[slot];
  }

  void set(int slot, double score) {
    scores[slot] = score;
  }

  /** Adds to a node's score, which starts at 0, and gives its slot. */
  int add(int node, double amount) {
    if (size == nodes.length) {
      grow();
    }
    int at = placeOf(node);
    if (table[at] == 0) {
      nodes[size++] = node;
      table[at] = (long) node << Integer.SIZE | size;
    }
    int slot = (int) table[at] - 1;
    scores[slot] += amount;
    return slot;
  }

  private int placeOf(int node) {
    int mask = table.length - 1;
    int at = (node * GOLDEN) >>> Integer.numberOfLeadingZeros(mask);
    while (table[at] != 0 && table[at] >>> Integer.SIZE != node) {
      at = (at + 1) & mask;
    }
    return at;
  }

  private void grow() {
    nodes = Arrays.copyOf(nodes, 2 * size);
    scores = Arrays.copyOf(scores, 2 * size);
    table = new long[4 * size];
    for (int slot = 0; slot < size; slot++) {
      table[placeOf(nodes[slot])] = (long) nodes[slot] << Integer.SIZE | (slot + 1);
    }
  }

  /**
   * The places of the largest values above 0, at most so many, in ascending order. Among equal
   * values the earlier place wins.
   */
  static int[] largest(double[] values, int count) {
    double least =
        count >= values.length
            ? 0
            : count == 0 ? Double.POSITIVE_INFINITY : nthLargest(values.clone(), count - 1);
    int ties = count;
    for (double value : values) {
      ties -= value > least ? 1 : 0;
    }
    Ints places = new Ints();
    for (int place = 0; place < values.length; place++) {
      if (values[place] > 0 && (values[place] > least || (values[place] == least && ties-- > 0))) {
        places.add(place);
      }
    }
    return places.toArray();
  }

  /** Quickselect, which reorders the values. */
  private static double nthLargest(double[] values, int nth) {
    int low = 0;
    int high = values.length - 1;
    while (low < high) {
      double pivot = values[(low + high) >>> 1];
      int left = low;
      int right = high;
      while (left <= right) {
        while (values[left] > pivot) {
          left++;
        }
        while (values[right] < pivot) {
          right--;
        }
        if (left <= right) {
          double value = values[left];
          values[left++] = values[right];
          values[right--] = value;
        }
      }
      low = nth > right ? left : low;
      high = nth < left ? right : high;
    }
    return values[nth];
  }
}
