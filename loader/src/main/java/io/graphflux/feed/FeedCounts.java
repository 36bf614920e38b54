package io.graphflux.feed;

import java.util.Locale;

/** What one run of a feeder has done so far. Immutable. */
public final class FeedCounts {
  static final FeedCounts NONE = new FeedCounts(0, 0, 0, 0, 0, 0);

  private final long events;
  private final long rejected;
  private final long commits;
  private final long batches;
  private final long skippedBatches;
  private final long skippedSeeds;

  private FeedCounts(
      long events,
      long rejected,
      long commits,
      long batches,
      long skippedBatches,
      long skippedSeeds) {
    this.events = events;
    this.rejected = rejected;
    this.commits = commits;
    this.batches = batches;
    this.skippedBatches = skippedBatches;
    this.skippedSeeds = skippedSeeds;
  }

  /** The events that were accepted, labels among them. */
  public long events() {
    return events;
  }

  /** The events that went to {@link Feeder#onReject}. */
  public long rejected() {
    return rejected;
  }

  public long commits() {
    return commits;
  }

  /** The batches that were recorded. */
  public long batches() {
    return batches;
  }

  /** The recorded batches that the feeder's trainer passed over. */
  public long skippedBatches() {
    return skippedBatches;
  }

  /** The seeds of those batches, and the seeds that were thinned away. */
  public long skippedSeeds() {
    return skippedSeeds;
  }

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
