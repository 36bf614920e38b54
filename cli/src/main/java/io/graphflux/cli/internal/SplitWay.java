package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/**
 * The methods of {@code split}, each with the flags that select it and the other flags that it
 * accepts.
 */
enum SplitWay {
  REMOVE("--remove", "--links --reverse"),
  REST("--rest", "--name --links --reverse"),
  KEYS(
      "--keys-file",
      "--name --header --separator --comments --quotes --encoding --links --reverse"),
  MASK("--mask", "--name --links --reverse"),
  COLUMN("--column", "--links --reverse"),
  CUTOFFS("--cutoffs", "--time --name --links --reverse"),
  TIME("--time", "--train --val --links --reverse"),
  FOLDS("--folds --fold --stratified", "--seed --no-shuffle"),
  CLASS("--per-class --val-per-class --val-count --test-count", "--seed"),
  RATIO("--train --val", "--seed --no-shuffle --links --reverse");

  private final String choosing;
  private final String further;

  SplitWay(String choosing, String further) {
    this.choosing = choosing;
    this.further = further;
  }

  /** The way that the given flags choose, if it takes them all. */
  static SplitWay of(List<String> flags) {
    SplitWay way =
        Arrays.stream(values())
            .filter(each -> flags.stream().anyMatch(each::isChosenBy))
            .findFirst()
            .orElse(RATIO);
    for (String flag : flags) {
      if (!way.takes(flag)) {
        throw new IllegalArgumentException(
            flags.stream()
                .filter(way::isChosenBy)
                .findFirst()
                .map(chosen -> "Give either " + chosen + " or " + flag + ", not both.")
                .orElseGet(
                    () ->
                        flag
                            + " goes with "
                            + Arrays.stream(values())
                                .filter(each -> each.takes(flag))
                                .map(each -> each.choosing)
                                .collect(joining(" or "))
                            + "."));
      }
    }
    return way;
  }

  private boolean isChosenBy(String flag) {
    return List.of(choosing.split(" ")).contains(flag);
  }

  private boolean takes(String flag) {
    return isChosenBy(flag)
        || List.of(further.split(" ")).contains(flag)
        || (flag.equals("--node-type") && this != FOLDS);
  }
}
