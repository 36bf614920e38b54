package io.graphflux.feed.internal;

import io.graphflux.frame.Column;
import io.graphflux.internal.Mix;
import io.graphflux.live.internal.Change;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * Implements {@code Feeder.mix}: adds seeds of earlier batches to a batch. Each still sees the
 * graph as it did then.
 */
final class Mixer {
  private static final int BATCHES_READ = 4;

  private Mixer() {}

  /** The batch that is to be recorded next, with so many older seeds, or none if there are none. */
  static Recording mix(Recording own, int count, History history, Change change) {
    Version oldest = history.oldest();
    Version latest = history.latest();
    long key = Mix.at(Mix.with(own.plan().spec().get(PlanKey.SEED), "mix"), latest.batches());
    // A batch is gone with the oldest version that it sees, so the oldest quarter is left alone.
    long floor =
        oldest.commit() == 0 ? 0 : oldest.commit() + (latest.commit() - oldest.commit()) / 4;
    List<Recording> parts = new ArrayList<>(List.of(own));
    try {
      long first = history.version(floor).batches();
      for (int i = 0; i < BATCHES_READ && first < latest.batches(); i++) {
        history
            .note(first + Mix.below(key, i, latest.batches() - first))
            .map(Recording::of)
            .filter(own::isLike)
            .ifPresent(parts::add);
      }
    } catch (VersionGoneException e) {
      LoggerFactory.getLogger(Mixer.class).debug("Retention overtook a draw of older seeds", e);
    }
    int[] pool = candidates(parts, floor, change);
    int[] rows = new int[own.size() + (pool.length == 0 ? 0 : count)];
    boolean[] mixed = new boolean[rows.length];
    for (int row = 0; row < rows.length; row++) {
      mixed[row] = row >= own.size();
      rows[row] =
          mixed[row] ? pool[(int) Mix.below(key, BATCHES_READ + (long) row, pool.length)] : row;
    }
    return Recording.rowsOf(parts, rows).marked(Column.of(mixed));
  }

  /** The earlier batches' own seeds that were not deleted, as rows counted through all parts. */
  private static int[] candidates(List<Recording> parts, long floor, Change change) {
    IntList rows = new IntList();
    int start = parts.get(0).size();
    for (Recording part : parts.subList(1, parts.size())) {
      Column mixed = part.seeds().columns().get(Recording.MIXED);
      BitSet deleted = new BitSet();
      part.nodeColumns()
          .forEach(
              (name, type) -> {
                int[] ids = part.seeds().column(name).toIntArray();
                IntStream.range(0, ids.length)
                    .filter(row -> change.wasDeleted(type, ids[row]))
                    .forEach(deleted::set);
              });
      for (int row = deleted.nextClearBit(0);
          row < part.size();
          row = deleted.nextClearBit(row + 1)) {
        if (part.seen()[row] >= Moment.after(floor) && (mixed == null || mixed.getLong(row) == 0)) {
          rows.add(start + row);
        }
      }
      start += part.size();
    }
    return rows.toArray();
  }
}
