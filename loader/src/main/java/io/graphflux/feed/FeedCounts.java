package io.graphflux.feed;

import java.util.Locale;

/**
 * What one run of a feeder has done so far.
 *
 * @param events the events that were accepted, labels among them
 * @param rejected the events that went to {@link Feeder#onReject}
 * @param commits the commits that were made
 * @param batches the batches that were recorded
 * @param skippedBatches the recorded batches that the feeder's trainer skipped
 * @param skippedSeeds the seeds of those batches, and the seeds that were thinned away
 */
public record FeedCounts(
    long events,
    long rejected,
    long commits,
    long batches,
    long skippedBatches,
    long skippedSeeds) {
  static final FeedCounts NONE = new FeedCounts(0, 0, 0, 0, 0, 0);

  FeedCounts afterCommit(int accepted, int refused, boolean recorded) {
    return new FeedCounts(
        events + accepted,
        rejected + refused,
        commits + 1,
        batches + (recorded ? 1 : 0),
        skippedBatches,
        skippedSeeds);
  }

  FeedCounts withSkipped(long allBatches, long allSeeds) {
    return new FeedCounts(events, rejected, commits, batches, allBatches, allSeeds);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%,d events, %,d rejected, %,d commits, %,d batches; %,d batches and %,d seeds skipped",
        events,
        rejected,
        commits,
        batches,
        skippedBatches,
        skippedSeeds);
  }
}
