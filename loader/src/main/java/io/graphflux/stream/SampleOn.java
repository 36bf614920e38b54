package io.graphflux.stream;

import io.graphflux.batch.Batch;
import java.util.Locale;

/**
 * Where a loader draws its batches' hops. The batches are the same on either. Its {@code toString}
 * is as flags spell it.
 */
public enum SampleOn {
  /**
   * On the GPU that the batches go to, if the graph is in this process, a GPU can draw the plan,
   * and the edges fit {@link Flow#deviceMemory} beside whole tables of the plan's features, or fit
   * half of it. Otherwise on the CPU.
   */
  AUTO,
  CPU,
  /**
   * On the GPU, with the edges in page-locked host memory if they do not fit. A stream that cannot
   * fails, and says why.
   */
  GPU;

  /** Where a batch was drawn: {@link #CPU} or {@link #GPU}. */
  public static SampleOn of(Batch batch) {
    return batch.sample().drawn().isPresent() ? GPU : CPU;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
