package io.graphflux.draw.internal;

import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.memory.internal.Search;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The edges of one relation that a batch must not draw, named by their two ends.
 *
 * @param forAll hidden from every seed: owner and neighbour in the high and low half, sorted
 * @param seedTimes by seed row, the time from which its own pairs are hidden, if not always
 */
public record Exclusions(long[] forAll, List<Pairs> bySeed, long @Nullable [] seedTimes) {
  public static final Exclusions NONE = ofBatch(List.of());

  /** One pair of nodes for each seed row, or -1 twice for a row that has none. */
  public record Pairs(int[] owners, int[] neighbors) {}

  /** Hides all these pairs from every seed. */
  public static Exclusions ofBatch(List<Pairs> hidden) {
    long[] all = new long[hidden.stream().mapToInt(pairs -> pairs.owners().length).sum()];
    int at = 0;
    for (Pairs pairs : hidden) {
      for (int row = 0; row < pairs.owners().length; row++) {
        all[at] = PairTable.pair(pairs.owners()[row], pairs.neighbors()[row]);
        at += pairs.owners()[row] < 0 ? 0 : 1;
      }
    }
    Arrays.sort(all, 0, at);
    return new Exclusions(Arrays.copyOf(all, at), List.of(), null);
  }

  /** Hides from each seed its own pairs; if times are given, only their edges of that time. */
  public static Exclusions ofEachSeed(List<Pairs> hidden, long @Nullable [] seedTimes) {
    return new Exclusions(new long[0], hidden, seedTimes);
  }

  public boolean isEmpty() {
    return forAll.length == 0 && bySeed.isEmpty();
  }

  /** The earliest time that a hidden edge may have. A seed sees nothing after its own. */
  public long earliest(int seedRow) {
    return seedTimes == null ? Long.MIN_VALUE : seedTimes[seedRow];
  }

  /** Lists, in ascending order, the neighbours that are hidden from an owner. */
  public void neighborsOf(int owner, int seedRow, IntList into) {
    into.resize(0);
    long first = PairTable.pair(owner, 0);
    for (int i = (int) Search.first(0, forAll.length, at -> forAll[(int) at] >= first);
        i < forAll.length && PairTable.high(forAll[i]) == owner;
        i++) {
      into.add(PairTable.low(forAll[i]));
    }
    for (Pairs pairs : bySeed) {
      if (pairs.owners()[seedRow] == owner) {
        into.add(pairs.neighbors()[seedRow]);
        Arrays.sort(into.array(), 0, into.size());
      }
    }
  }
}
