package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.memory.internal.PairTable;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The true links that a negative is checked against: the edges that its seed may see and, unless
 * the plan is temporal, the links of the seeds' own split or table.
 */
final class KnownLinks {
  private static final int TESTS_AT_ONCE = 4096;

  /** Seen from the side that the batch is drawn from, on which an edge's time depends. */
  private final EdgeView view;

  private final Neighborhoods seen;

  /** Null unless the seeds' split has edges that they do not see. */
  private final @Nullable Neighborhoods ownSplit;

  /** A seed table's links, sorted. */
  private final long[] ownPairs;

  KnownLinks(
      LinkList links, Snapshot snapshot, EdgeVisibility visibility, Corrections corrections) {
    PlanSpec plan = links.resolved();
    view = visibility.toDraw(links.relation()).unweighted();
    seen = snapshot.open(view);
    boolean avoidsOwn =
        corrections.areOn() && !plan.has(PlanKey.TIME) && !plan.has(PlanKey.UNCHECKED_NEGATIVES);
    ownPairs = avoidsOwn ? links.pairsOfTable() : new long[0];
    ownSplit =
        plan.find(PlanKey.SEEDS)
            .filter(split -> avoidsOwn && visibility.hidesPartOf(split, view))
            .map(split -> snapshot.open(visibility.whole(split, view)))
            .orElse(null);
    if (ownSplit != null
        || (corrections.mayScan() && tableChangesDraws(plan.has(PlanKey.NEGATIVE_PAIRS)))) {
      corrections.add(Correction.OWN_SPLIT);
    }
  }

  /** Whether the table has a link that is no visible edge, and that another row could draw. */
  private boolean tableChangesDraws(boolean anySource) {
    long[] shared =
        IntStream.range(0, ownPairs.length)
            .filter(i -> anySource ? ownPairs.length > 1 : sharesSource(i - 1) || sharesSource(i))
            .mapToLong(i -> ownPairs[i])
            .toArray();
    for (int first = 0; first < shared.length; first += TESTS_AT_ONCE) {
      long[] some =
          Arrays.copyOfRange(shared, first, Math.min(shared.length, first + TESTS_AT_ONCE));
      long[] upTo = new long[some.length];
      Arrays.fill(upTo, view.latest());
      boolean[] found =
          test(
              seen,
              Arrays.stream(some).mapToInt(PairTable::high).toArray(),
              Arrays.stream(some).mapToInt(PairTable::low).toArray(),
              upTo,
              new int[some.length]);
      if (IntStream.range(0, found.length).anyMatch(i -> !found[i])) {
        return true;
      }
    }
    return false;
  }

  /** Whether one of the table's pairs has the source of the next. */
  private boolean sharesSource(int i) {
    return i >= 0
        && i + 1 < ownPairs.length
        && PairTable.high(ownPairs[i]) == PairTable.high(ownPairs[i + 1]);
  }

  /** Whether a pair that one seed knows is known to any other that is no earlier. */
  boolean growWithTime() {
    return seen.growsWithTime() && (ownSplit == null || ownSplit.growsWithTime());
  }

  /** For each i, whether the pair is known to a seed that sees up to {@code upTo[i]}. */
  boolean[] has(int[] sources, int[] destinations, long[] upTo, int[] seedRows) {
    boolean[] found = test(seen, sources, destinations, upTo, seedRows);
    if (ownSplit != null) {
      boolean[] own = test(ownSplit, sources, destinations, upTo, seedRows);
      for (int i = 0; i < found.length; i++) {
        found[i] |= own[i];
      }
    }
    for (int i = 0; ownPairs.length > 0 && i < found.length; i++) {
      found[i] |= Arrays.binarySearch(ownPairs, PairTable.pair(sources[i], destinations[i])) >= 0;
    }
    return found;
  }

  private boolean[] test(
      Neighborhoods edges, int[] sources, int[] destinations, long[] upTo, int[] seedRows) {
    return view.outward()
        ? edges.test(sources, destinations, upTo, seedRows)
        : edges.test(destinations, sources, upTo, seedRows);
  }
}
