package io.graphflux.experiments.internal.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a comparison shows, in sentences. Every figure is a median over repeats. */
final class Findings {
  private static final String TUNED = "self-tuning";
  private static final Comparator<Repeats> BY_THROUGHPUT =
      Comparator.comparingDouble(repeats -> repeats.median(Figure.THROUGHPUT));

  private Findings() {}

  /**
   * The bottleneck first, then the winner, then each self-tuning policy against the fixed windows
   * of its kind.
   */
  static List<String> of(Comparison comparison) {
    List<Repeats> finished =
        comparison.policies().stream().filter(repeats -> !repeats.summaries().isEmpty()).toList();
    if (finished.isEmpty()) {
      return List.of("No trial finished, so there is no bottleneck to name.");
    }
    List<Repeats> tuned =
        finished.stream().filter(repeats -> repeats.policy().startsWith(TUNED)).toList();
    List<String> sentences = new ArrayList<>();
    sentences.add(
        bottleneck(tuned.isEmpty() ? Collections.max(finished, BY_THROUGHPUT) : tuned.get(0)));
    if (finished.size() > 1) {
      sentences.add(verdict(finished));
    }
    for (Repeats repeats : tuned) {
      String kind = repeats.policy().substring(TUNED.length());
      Pattern sameKind = Pattern.compile("window \\d+" + Pattern.quote(kind));
      List<Repeats> fixed =
          finished.stream().filter(other -> sameKind.matcher(other.policy()).matches()).toList();
      if (!fixed.isEmpty()) {
        sentences.add(throughput(repeats, Collections.max(fixed, BY_THROUGHPUT)));
        sentences.add(memory(repeats, fixed));
      }
    }
    return sentences;
  }

  private static String bottleneck(Repeats repeats) {
    String cause =
        switch (repeats.bottleneck()) {
          case "trainer" -> "the trainer itself";
          case "memory" -> "the memory budget";
          case "sample" -> "sampling";
          case "gather" -> "gathering features";
          case "transfer" -> "the transfer from the workers";
          case "window" -> "a window too small for the latency";
          case "link" -> "the link's delay";
          case "events" -> "the source of events";
          default -> repeats.bottleneck();
        };
    return "With %s, the bottleneck is %s: the trainer waits for a batch %s of the time."
        .formatted(name(repeats), cause, Unit.SHARE.format(repeats.median(Figure.WAIT)));
  }

  /** A policy wins only if its slowest run was faster than the fastest of every other. */
  private static String verdict(List<Repeats> finished) {
    if (finished.stream().anyMatch(repeats -> repeats.summaries().size() < 2)) {
      return "No winner can be named: a policy with one run has no range. Raise repeats.";
    }
    Repeats first = Collections.max(finished, BY_THROUGHPUT);
    Spread top = first.spread(Figure.THROUGHPUT);
    List<String> level =
        finished.stream()
            .filter(repeats -> !top.isAbove(repeats.spread(Figure.THROUGHPUT)))
            .map(Findings::name)
            .toList();
    return level.size() == 1
        ? "The winner in throughput is %s: each of its runs beat all runs of the others."
            .formatted(name(first))
        : "There is no winner in throughput: the ranges of %s overlap."
            .formatted(String.join(", ", level));
  }

  private static String throughput(Repeats tuned, Repeats highest) {
    return "The median throughput of %s is %s of the highest median of a fixed window."
        .formatted(name(tuned), share(tuned, highest, Figure.THROUGHPUT));
  }

  private static String memory(Repeats tuned, List<Repeats> fixed) {
    return fixed.stream()
        .map(other -> share(tuned, other, Figure.MEMORY) + " of " + window(other) + "'s")
        .collect(
            Collectors.joining(
                ", ",
                "Its peak memory, " + Unit.MEBIBYTES.format(tuned.median(Figure.MEMORY)) + ", is ",
                "."));
  }

  private static String share(Repeats part, Repeats whole, Figure figure) {
    return Unit.SHARE.format(part.median(figure) / whole.median(figure));
  }

  private static String window(Repeats repeats) {
    return repeats.policy().replaceFirst(",.*", "");
  }

  /** A policy's commas would break a sentence, so its options go in brackets. */
  private static String name(Repeats repeats) {
    return repeats.policy().replaceFirst(", (.*)", " ($1)");
  }
}
