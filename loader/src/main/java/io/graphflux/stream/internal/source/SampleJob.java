package io.graphflux.stream.internal.source;

import io.graphflux.sample.internal.CheckedPlan;
import org.jspecify.annotations.Nullable;

/** One batch of one checked plan, which is what the sampling process resolves a request to. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record SampleJob(
    CheckedPlan plan,
    long epoch,
    long number,
    String graphVersion,
    Answer.@Nullable InFeed inFeed,
    long @Nullable [] chosen) {
  public SampleJob(
      CheckedPlan plan,
      long epoch,
      long number,
      String graphVersion,
      Answer.@Nullable InFeed inFeed) {
    this(plan, epoch, number, graphVersion, inFeed, null);
  }

  /** The batch of these positions in the seed list. Its epoch and number only key the draws. */
  public static SampleJob ofSeeds(CheckedPlan plan, long epoch, long number, long[] positions) {
    return new SampleJob(plan, epoch, number, plan.graph().version(), null, plan.chosen(positions));
  }

  /** The positions of its seeds in the seed list. */
  long[] positions() {
    return chosen == null ? plan.seedPositions(epoch, number) : chosen;
  }

  public static SampleJob inEpoch(CheckedPlan plan, long epoch, long number) {
    return new SampleJob(plan, epoch, number, plan.graph().version(), null);
  }
}
