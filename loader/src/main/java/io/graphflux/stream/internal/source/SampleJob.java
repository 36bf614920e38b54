package io.graphflux.stream.internal.source;

import io.graphflux.sample.internal.CheckedPlan;
import org.jspecify.annotations.Nullable;

/** What a request comes to in the process that samples: one batch of one checked plan. */
public record SampleJob(
    CheckedPlan plan,
    long epoch,
    long number,
    String graphVersion,
    Answer.@Nullable InFeed inFeed) {
  public static SampleJob inEpoch(CheckedPlan plan, long epoch, long number) {
    return new SampleJob(plan, epoch, number, plan.graph().version(), null);
  }
}
