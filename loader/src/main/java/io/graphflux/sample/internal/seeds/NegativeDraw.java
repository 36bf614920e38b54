package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Mix;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Samples negatives by rejection, each from a key of its own. After 32 rejections it lists the
 * nodes that are left and draws among those, so that the draw is exact and always ends.
 */
final class NegativeDraw implements Negatives {
  private static final int MOST_TRIES = 32;

  private final int perLink;
  private final boolean checked;
  private final boolean oneType;
  private final KnownLinks known;
  private final NegativePool destinationPool;
  private final UnlinkedNodes unlinkedNodes;

  /** Null where a negative keeps its link's source. */
  private final @Nullable NegativePool sourcePool;

  NegativeDraw(
      LinkList links,
      Snapshot snapshot,
      Clock clock,
      EdgeVisibility visibility,
      Corrections corrections) {
    PlanSpec plan = links.resolved();
    Relation relation = links.relation();
    perLink = plan.get(PlanKey.NEGATIVES);
    checked = !plan.get(PlanKey.UNCHECKED_NEGATIVES);
    oneType = relation.source().equals(relation.destination());
    known = new KnownLinks(links, snapshot, visibility, corrections);
    String type = relation.destination();
    double[] weights =
        plan.find(PlanKey.NEGATIVE_WEIGHT)
            .map(
                column ->
                    PlanKey.NEGATIVE_WEIGHT.check(
                        () -> weightsOf(new Part.Nodes(type), column, snapshot, clock)))
            .orElse(null);
    destinationPool =
        plan.get(PlanKey.NEGATIVES_BY_DEGREE)
            ? PlanKey.NEGATIVES_BY_DEGREE.check(
                () ->
                    new NegativePool(
                        links,
                        type,
                        snapshot.open(visibility.inward(relation)),
                        null,
                        snapshot,
                        clock,
                        corrections))
            : new NegativePool(links, type, null, weights, snapshot, clock, corrections);
    unlinkedNodes = new UnlinkedNodes(checked ? known : null, destinationPool.ofAll());
    sourcePool =
        plan.get(PlanKey.NEGATIVE_PAIRS)
            ? new NegativePool(links, relation.source(), null, null, snapshot, clock, corrections)
            : null;
  }

  private static double[] weightsOf(Part nodes, String column, Snapshot snapshot, Clock clock) {
    SeedList all = SeedList.all(nodes, snapshot);
    double[] weights = NumberColumn.read(snapshot, all, column);
    clock.checkAlwaysKnown(new ColumnRef(nodes, column));
    double[] byId = new double[(int) nodes.info(snapshot.info()).count()];
    long[] ids = all.idsAt().apply(LongStream.range(0, weights.length).toArray());
    IntStream.range(0, ids.length)
        .forEach(position -> byId[(int) ids[position]] = weights[position]);
    return NumberColumn.asWeights(byId, "Node");
  }

  @Override
  public int perLink() {
    return perLink;
  }

  @Override
  public Drawn draw(long[] positions, LinkList.Links links, long[] latest, long batchKey) {
    return new Round(links, latest, batchKey).run();
  }

  /** One batch's draws. A <i>slot</i> is the place of one negative. */
  private final class Round {
    private final LinkList.Links links;
    private final long[] latest;
    private final long batchKey;
    private final Candidates[] seen;
    private final Candidates @Nullable [] sourceCandidates;
    private final long[] counts;
    private final int[] sourceIds;
    private final int[] nodeIds;
    private final byte[] valid;

    Round(LinkList.Links links, long[] latest, long batchKey) {
      this.links = links;
      this.latest = latest;
      this.batchKey = batchKey;
      seen = destinationPool.of(links.sources(), latest);
      sourceCandidates = sourcePool == null ? null : sourcePool.of(links.sources(), latest);
      counts = new long[latest.length];
      Arrays.setAll(counts, row -> seen[row].countUpTo(latest[row]));
      nodeIds = new int[links.count() * perLink];
      valid = new byte[nodeIds.length];
      sourceIds = IntStream.range(0, nodeIds.length).map(this::drawSource).toArray();
    }

    private int drawSource(int slot) {
      int row = slot / perLink;
      Candidates own = sourceCandidates == null ? null : sourceCandidates[row];
      long count = own == null ? 0 : own.countUpTo(latest[row]);
      for (int attempt = 1; own != null && count > 0 && attempt <= MOST_TRIES; attempt++) {
        int node = own.nodeAt(Mix.below(key(slot), MOST_TRIES + attempt, count));
        if (node != Candidates.EMPTY) {
          return node;
        }
      }
      return links.sources()[row];
    }

    Drawn run() {
      int[] open =
          IntStream.range(0, nodeIds.length).filter(slot -> counts[slot / perLink] > 0).toArray();
      for (int attempt = 0; attempt < MOST_TRIES && open.length > 0; attempt++) {
        open = tryOnce(open, attempt);
      }
      Arrays.stream(open)
          .boxed()
          .collect(
              Collectors.groupingBy(
                  slot -> List.of(sourceIds[slot], latest[slot / perLink], seen[slot / perLink])))
          .values()
          .stream()
          // The nodes that are left at one time are found from those of the time before.
          .sorted(Comparator.comparingLong(slots -> latest[slots.get(0) / perLink]))
          .forEach(this::drawFromThoseLeft);
      Arrays.setAll(
          nodeIds, slot -> valid[slot] == 0 ? links.destinations()[slot / perLink] : nodeIds[slot]);
      Arrays.setAll(
          sourceIds, slot -> valid[slot] == 0 ? links.sources()[slot / perLink] : sourceIds[slot]);
      return new Drawn(sourceCandidates == null ? null : sourceIds, nodeIds, valid);
    }

    /** Gives the slots that are still open. */
    private int[] tryOnce(int[] slots, int attempt) {
      int[] drawn = new int[slots.length];
      int[] sources = new int[slots.length];
      long[] upTo = new long[slots.length];
      int[] rows = new int[slots.length];
      boolean[] isEmpty = new boolean[slots.length];
      for (int i = 0; i < slots.length; i++) {
        int row = slots[i] / perLink;
        int node = seen[row].nodeAt(seen[row].drawRank(key(slots[i]), attempt, counts[row]));
        isEmpty[i] = node == Candidates.EMPTY;
        drawn[i] = isEmpty[i] ? links.destinations()[row] : node;
        rows[i] = row;
        sources[i] = sourceIds[slots[i]];
        upTo[i] = latest[row];
      }
      boolean[] linked =
          checked ? known.has(sources, drawn, upTo, rows) : new boolean[slots.length];
      IntList open = new IntList();
      for (int i = 0; i < slots.length; i++) {
        if (isEmpty[i] || linked[i] || isAnEnd(slots[i], drawn[i])) {
          open.add(slots[i]);
        } else {
          take(slots[i], drawn[i]);
        }
      }
      return open.toArray();
    }

    /** For slots that have one source and one time. */
    private void drawFromThoseLeft(List<Integer> slots) {
      int row = slots.get(0) / perLink;
      int[] unlinked =
          unlinkedNodes.of(
              new UnlinkedNodes.Source(sourceIds[slots.get(0)], latest[row], row), seen[row]);
      for (int slot : slots) {
        int[] left = withoutEnds(slot, unlinked);
        if (left.length > 0) {
          take(slot, seen[slot / perLink].drawAmong(left, key(slot), MOST_TRIES));
        }
      }
    }

    private int[] withoutEnds(int slot, int[] nodes) {
      int[] left = new int[nodes.length];
      int count = 0;
      for (int node : nodes) {
        left[count] = node;
        count += isAnEnd(slot, node) ? 0 : 1;
      }
      return Arrays.copyOf(left, count);
    }

    private boolean isAnEnd(int slot, int node) {
      int row = slot / perLink;
      boolean isTheLink =
          sourceIds[slot] == links.sources()[row] && node == links.destinations()[row];
      return checked && (isTheLink || (oneType && node == sourceIds[slot]));
    }

    private void take(int slot, int node) {
      nodeIds[slot] = node;
      valid[slot] = 1;
    }

    private long key(int slot) {
      return DrawKeys.ofNegative(batchKey, slot / perLink, slot % perLink);
    }
  }
}
