package io.graphflux.files;

import io.graphflux.batch.Batch;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.block.EdgeOrder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Records off-heap which seeds were written, by {@code input_id}, so that each is written once. */
final class WrittenSeeds {
  private static final int PAGE_SEEDS = 1 << 20;

  private final Space space;
  private final Map<Long, Region> pages = new HashMap<>();
  private final Set<Long> batchNumbers = new HashSet<>();

  WrittenSeeds(Space space) {
    this.space = space;
  }

  /** The rows of a batch whose seeds are new, which from now on they are not. */
  int[] claim(Batch batch, SeedNames seeds) {
    long[] positions = batch.seeds().column(Names.INPUT_ID).toLongArray();
    // A user's own sampler may count each batch's seeds from 0.
    if (batch.sample().schema().edgeOrder() == EdgeOrder.GIVEN
        && IntStream.range(0, positions.length).allMatch(row -> positions[row] == row)) {
      return IntStream.range(0, batchNumbers.add(batch.number()) ? positions.length : 0).toArray();
    }
    IntStream.Builder fresh = IntStream.builder();
    for (int row = 0; row < positions.length; row++) {
      Region page =
          pages.computeIfAbsent(
              Math.floorDiv(positions[row], PAGE_SEEDS),
              absent -> space.allocate((long) PAGE_SEEDS * Integer.BYTES));
      long offset = (long) Math.floorMod(positions[row], PAGE_SEEDS) * Integer.BYTES;
      if (page.getInt(offset) == 0) {
        page.putInt(offset, seeds.fingerprint(row));
        fresh.add(row);
      } else if (page.getInt(offset) != seeds.fingerprint(row)) {
        throw new IllegalArgumentException(
            "Another seed with input_id "
                + positions[row]
                + " was written before. A file holds the seeds of one plan: give each plan its"
                + " own.");
      }
    }
    return fresh.build().toArray();
  }
}
