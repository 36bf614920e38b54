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
      description =
          "Use this relation's edges as the seeds; --seeds picks their split. Repeat it to "
              + "mix relations.")
  @Nullable List<String> links;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description =
          "Negatives for each link, with its source and a random destination (default: 0).")
  @Nullable Integer negatives;

  @Option(
      names = "--negative-mode",
      paramLabel = "binary|triplet",
      description = "Give negatives as labelled pairs or as triplets (default: binary).")
  @Nullable NegativeMode negativeMode;

  @Option(
      names = "--negatives-by-degree",
      description = "Draw negatives in proportion to their visible in-edges, not uniformly.")
  boolean negativesByDegree;

  @Option(
      names = "--negative-pairs",
      description =
          "Also draw each binary negative's source, uniformly, as PyG does. These negatives"
              + " are easier.")
  boolean negativePairs;

  @Option(names = "--unchecked-negatives", description = "Accept negatives that are real edges.")
  boolean uncheckedNegatives;

  @Option(
      names = "--future-negatives",
      description = "Accept negatives that do not exist yet at the seed's time.")
  boolean futureNegatives;

  @Option(
      names = "--keep-supervision",
      description = "Let a batch's edges include the links to be predicted.")
  boolean keepSupervision;

  @Option(
      names = "--reverse",
      paramLabel = "RELATION",
      description = "The relation that holds the reversed links (default: found by name).")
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
