package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.plan.Corrections;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a link plan's negative destinations come from. Shared by all threads. */
sealed interface Negatives permits Negatives.Supplied, NegativeDraw {
  /**
   * The negatives of each link in turn.
   *
   * @param sources null where each keeps its link's
   * @param valid 1, or 0 where no node was left and the link itself stands in
   */
  record Drawn(int @Nullable [] sources, int[] nodeIds, byte[] valid) {}

  int perLink();

  default boolean areDrawn() {
    return this instanceof NegativeDraw;
  }

  /** For links at these positions of the seed list, which see no further than {@code latest}. */
  Drawn draw(long[] positions, LinkList.Links links, long[] latest, long batchKey);

  static Negatives of(
      LinkList links,
      Snapshot snapshot,
      Clock clock,
      EdgeVisibility visibility,
      @Nullable TableRows table,
      Corrections corrections) {
    PlanSpec plan = links.resolved();
    List<Supplied.Keys> columns = new ArrayList<>();
    if (table != null) {
      for (String name : List.copyOf(table.rest().keySet())) {
        if (name.startsWith(SeedTable.NEGATIVES)) {
          Column keys = table.take(name);
          columns.add(
              new Supplied.Keys(
                  table.nodesOf(name, keys, links.relation().destination()), keys.type().width()));
        }
      }
    }
    if (!columns.isEmpty() && plan.has(PlanKey.NEGATIVES)) {
      throw PlanKey.NEGATIVES.refuse(
          "The seed table has its own negatives, in dst_neg. Leave out one of the two.");
    }
    Negatives negatives =
        plan.has(PlanKey.NEGATIVES)
            ? new NegativeDraw(links, snapshot, clock, visibility, corrections)
            : new Supplied(columns);
    if (Math.min(plan.batchSize(), links.count())
            * (2L + negatives.perLink() * (plan.has(PlanKey.NEGATIVE_PAIRS) ? 2L : 1L))
        > PlanKey.LARGEST_BATCH) {
      throw PlanKey.NEGATIVES.refuse(
          "A batch has at most "
              + Messages.count(PlanKey.LARGEST_BATCH)
              + " ends and negatives. Lower it, or "
              + Setting.BATCH_SIZE
              + ".");
    }
    return negatives;
  }

  /** Those of a seed table, or none. */
  record Supplied(List<Keys> columns) implements Negatives {
    /** One column's node ids, so many to a row. */
    record Keys(int[] nodeIds, int width) {}

    @Override
    public int perLink() {
      return columns.stream().mapToInt(Keys::width).sum();
    }

    @Override
    public Drawn draw(long[] positions, LinkList.Links links, long[] latest, long batchKey) {
      int[] ids = new int[positions.length * perLink()];
      int at = 0;
      for (long row : positions) {
        for (Keys column : columns) {
          System.arraycopy(column.nodeIds(), (int) row * column.width(), ids, at, column.width());
          at += column.width();
        }
      }
      byte[] valid = new byte[ids.length];
      Arrays.fill(valid, (byte) 1);
      return new Drawn(null, ids, valid);
    }
  }
}
