package io.graphflux.stream;

import io.graphflux.batch.Batch;
import java.util.Locale;

/**
 * Whether a loader samples neighbours on the CPU or on the GPU. The batches are the same, byte for
 * byte, so a position resumes with either. Its {@code toString} is as flags spell it.
 *
 * <p>When a GPU samples:
 *
 * <ul>
 *   <li><b>The host</b> finds each batch's seeds, and draws and checks its negatives. A background
 *       thread sleeps twice for each batch: until the counts are known, and until the ids lie in a
 *       buffer of that size. It reads back only the counts. If a node column is not wholly cached,
 *       it also reads that type's ids, and gathers the missing rows.
 *   <li><b>The edges</b> take 8 bytes for each node and 4 for each visible edge of a relation.
 *       {@code e_id} adds 8 for each edge, and any other edge column its rows, so leave unused ones
 *       out of the plan's columns. Loaders that see the same edges and columns share one copy.
 *   <li><b>Scratch memory</b> is sized for the plan's largest possible batch, and is outside {@link
 *       Flow#deviceMemory(long)}. To find a node's local index it has 4 bytes for each node of the
 *       type, or a hash table of 16 for each node of that batch, whichever is less. A loader has up
 *       to four sets, to sample as many batches at once. With {@link #AUTO}, a plan that needs over
 *       a quarter of the free memory for one set stays on the CPU.
 *   <li><b>Prefetched batches</b> keep their ids and edge columns on the device, and reading one of
 *       those on the host copies it. A self-tuning window counts those bytes against {@link
 *       Flow#memory(long)}, and stops at 8 batches, or at twice the threads if that is more.
 *   <li><b>The check.</b> Before the GPU samples for a loader, batch 0 is made on both, and a
 *       difference is an error.
 *   <li><b>Out of memory.</b> The edges are freed to make room for a batch. With {@link #AUTO} the
 *       CPU then samples for the rest of the loader's life, and with {@link #GPU} the edges move to
 *       the host. If that is not enough, the ids of prefetched batches move to the host too.
 * </ul>
 */
public enum SampleOn {
  /**
   * On the GPU that the batches go to, if the graph is in this process, a GPU supports the plan,
   * and the edges fit {@link Flow#deviceMemory(long)} beside all of the plan's features, or fit
   * half of it. Otherwise on the CPU. The CPU makes the first batches, while a thread copies the
   * edges.
   */
  AUTO,
  CPU,
  /**
   * On the GPU, with the edges in page-locked host memory if they do not fit. If the GPU cannot
   * sample the plan, the stream fails with the reason.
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
