package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import io.graphflux.train.internal.FeedTarget;
import io.graphflux.train.internal.FeedTraining;
import io.graphflux.train.internal.Hyperparameters;
import io.graphflux.train.internal.ModelFile;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The flags of {@code train --follow}. */
final class FollowOptions {
  private static final List<String> OWN =
      List.of("--label", "--classes", "--to-end", "--limit", "--score-window");
  private static final List<String> OF_EPOCHS =
      List.of(
          "--epochs",
          "--eval-fanout",
          "--eval-negatives",
          "--best-by",
          "--commit",
          "--features-on-device",
          "--unordered",
          "--no-filler");

  @Option(
      names = "--follow",
      description =
          "Train on the batches that feed records, scoring each one first. --from N is then"
              + " a new run's first batch (default: the oldest retained, also with --init).")
  boolean follow;

  @Option(
      names = "--label",
      paramLabel = "COLUMN",
      description =
          "With --follow: the column of the seeds or seed nodes to learn (default: the "
              + "feed's label, else y).")
  @Nullable String label;

  @Option(
      names = "--classes",
      paramLabel = "N",
      description =
          "With --follow: the number of classes (default: the column's named classes, else "
              + "2).")
  @Nullable Integer classes;

  @Option(
      names = "--to-end",
      description = "With --follow: stop after the batches that are already recorded.")
  boolean toEnd;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "With --follow: stop after N batches, counting those before a restart.")
  long limit = Long.MAX_VALUE;

  @Option(
      names = "--score-window",
      paramLabel = "N",
      description =
          "With --follow: score the latest batches that hold N labels, negatives included "
              + "(default: 100000).")
  long scoreWindow = 100_000;

  /** Refuses the flags that would have no effect. */
  void check(ParseResult call, SourceOptions from) {
    for (String flag : follow ? OF_EPOCHS : OWN) {
      if (call.hasMatchedOption(flag)) {
        throw new IllegalArgumentException(
            follow
                ? "--follow takes each recorded batch once, in order. Leave out " + flag + "."
                : flag + " needs --follow.");
      }
    }
    if (!follow) {
      return;
    }
    if (limit < 1 || scoreWindow < 1) {
      throw new IllegalArgumentException(
          (limit < 1 ? "--limit" : "--score-window") + " must be at least 1.");
    }
    from.workerOptions.checkEitherThisOr(from.store);
    // Of train's flags, only those of the plan are in groups.
    Optional<String> planFlag =
        call.matchedOptions().stream()
            .filter(flag -> flag.group() != null)
            .map(OptionSpec::longestName)
            .findFirst();
    if (planFlag.isPresent()) {
      throw new IllegalArgumentException(
          "--follow uses the plan that the feed recorded. Leave out " + planFlag.get() + ".");
    }
  }

  FeedTraining.Options options(
      UnaryOperator<Hyperparameters> settings, @Nullable ModelFile init, @Nullable String first) {
    if (first != null && !first.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException(
          "With --follow, --from is a batch's number, unlike " + Messages.quote(first) + ".");
    }
    return new FeedTraining.Options(
        new FeedTarget(label, classes),
        settings,
        init,
        first == null ? null : Long.valueOf(first),
        limit,
        toEnd,
        scoreWindow);
  }
}
