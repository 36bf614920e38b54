package io.graphflux.sample.internal.plan;

import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Setting;
import io.graphflux.internal.Sha256;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A default that has become stricter since the first release. A plan whose batches it changes gets
 * another id, derived from the old one, so that a stored position can be refused with the reason.
 * The names are part of ids, and the Python client has the same list.
 */
public enum Correction {
  UNDATED(
      "an edge or node with a missing time is now in nobody's past ("
          + Setting.SHOW_UNDATED
          + " shows it)"),
  HELD_OUT(
      Setting.AS_OF
          + " no longer shows the edges of held-out splits ("
          + Setting.VISIBLE.to("all")
          + " does)"),
  OWN_SPLIT("a negative is no longer a link of the seeds' own split"),
  LABELS(
      "in a temporal plan only the seeds now carry y ("
          + Setting.SHOW_LABELS
          + " gives it to all)"),
  SPLIT_END(
      "the seeds of a split by time now see nothing after its end ("
          + Setting.PAST_SPLIT_END
          + " does)"),
  OWN_GRAPH("a negative now comes from its link's own graph"),
  ANY_REVERSE(
      "a link is now hidden in each relation that may be its reverse ("
          + Setting.REVERSE
          + " names the one)"),
  UPDATES("a seed no longer sees the updates of a live graph that are later than its time"),
  INDICES("the index columns of whole graphs are now shifted as edge_index is");

  private final String reason;

  Correction(String reason) {
    this.reason = reason;
  }

  /** The id that a plan has once these corrections change its batches. */
  static String id(String uncorrected, Set<Correction> corrections) {
    if (corrections.isEmpty()) {
      return uncorrected;
    }
    Sha256 hash = new Sha256().add(uncorrected);
    corrections.stream().sorted().forEach(each -> hash.add(each.name()));
    return hash.finish();
  }

  /** What changed, if the two ids are those of one plan before and after some corrections. */
  public static Optional<String> between(String before, String now) {
    Correction[] all = values();
    return IntStream.range(1, 1 << all.length)
        .mapToObj(
            bits ->
                IntStream.range(0, all.length)
                    .filter(bit -> (bits >> bit & 1) != 0)
                    .mapToObj(bit -> all[bit])
                    .collect(Collectors.toSet()))
        .filter(some -> id(before, some).equals(now))
        .findFirst()
        .map(some -> some.stream().sorted().map(each -> each.reason).collect(joining("; ")));
  }
}
