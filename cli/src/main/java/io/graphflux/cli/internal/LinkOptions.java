package io.graphflux.cli.internal;

import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that make links the seeds, and say how their negatives are drawn. */
final class LinkOptions {
  @Option(
      names = "--links",
      paramLabel = "RELATION",
      description = "Take this relation's edges as the seeds. Repeat it to mix relations.")
  @Nullable List<String> links;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negative destinations for each link (0).")
  @Nullable Integer negatives;

  @Option(
      names = "--negative-mode",
      paramLabel = "binary|triplet",
      description = "Labelled pairs, or triplets (binary).")
  @Nullable NegativeMode negativeMode;

  @Option(
      names = "--negatives-by-degree",
      description = "Draw negatives in proportion to their in-edges.")
  boolean negativesByDegree;

  @Option(names = "--negative-pairs", description = "Draw each negative's source too, as PyG does.")
  boolean negativePairs;

  @Option(
      names = "--unchecked-negatives",
      description = "Take any negative that is drawn, even a true link.")
  boolean uncheckedNegatives;

  @Option(names = "--future-negatives", description = "Also draw nodes that do not yet exist.")
  boolean futureNegatives;

  @Option(
      names = "--keep-supervision",
      description = "Let the links to be predicted be among the edges.")
  boolean keepSupervision;

  @Option(
      names = "--reverse",
      paramLabel = "RELATION",
      description = "Holds the links the other way round (found by name).")
  @Nullable String reverse;

  void amend(PlanDraft plan) {
    plan.set(PlanKey.LINKS, links)
        .set(PlanKey.NEGATIVES, negatives)
        .set(PlanKey.NEGATIVE_MODE, negativeMode)
        .turnOn(PlanKey.NEGATIVES_BY_DEGREE, negativesByDegree)
        .turnOn(PlanKey.NEGATIVE_PAIRS, negativePairs)
        .turnOn(PlanKey.UNCHECKED_NEGATIVES, uncheckedNegatives)
        .turnOn(PlanKey.FUTURE_NEGATIVES, futureNegatives)
        .turnOn(PlanKey.KEEP_SUPERVISION, keepSupervision)
        .set(PlanKey.REVERSE, reverse);
  }
}
