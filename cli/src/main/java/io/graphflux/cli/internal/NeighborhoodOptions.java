package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which edges are drawn. */
final class NeighborhoodOptions {
  @Option(
      names = "--fanout",
      paramLabel = "[RELATION=]N,N",
      description =
          "Edges a node, nearest hop first; -1 takes all (10,10). Repeat it to give a relation its"
              + " own.")
  List<String> fanouts = new ArrayList<>();

  @Option(names = "--direction", paramLabel = "in|out", description = "The edges to follow (in).")
  @Nullable Direction direction;

  @Option(names = "--replace", description = "Draw with replacement.")
  boolean replace;

  @Option(
      names = "--weight",
      paramLabel = "COLUMN",
      description = "Draw in proportion to an edge column.")
  @Nullable String weight;

  @Option(names = "--labor", description = "Share draws within a hop, to reach fewer nodes.")
  boolean labor;

  @Option(
      names = "--labor-candidates",
      paramLabel = "N",
      description = "Shared draws look at only N edges of a node (all).")
  @Nullable Integer laborCandidates;

  @Option(names = "--disjoint", description = "Give each seed a subgraph of its own.")
  boolean disjoint;

  @Option(
      names = "--subgraph",
      paramLabel = "directional|induced|bidirectional",
      description = "The edges that a batch has (directional).")
  @Nullable Subgraph subgraph;

  @Option(names = "--time", paramLabel = "COLUMN", description = "Let a seed see only its past.")
  @Nullable String time;

  @Option(
      names = "--inclusive",
      description = "Also show what happens at the seed's time, or at --as-of.")
  boolean inclusive;

  @Option(
      names = "--time-window",
      paramLabel = "LENGTH",
      description = "Hide edges that are more than this much older than the seed, such as 7d.")
  @Nullable String timeWindow;

  @Option(names = "--most-recent", description = "Take the latest edges in place of a draw.")
  boolean mostRecent;

  @Option(
      names = "--visible",
      split = ",",
      paramLabel = "SPLIT",
      description = "The edge splits that may be followed, or all (by the seeds).")
  @Nullable List<String> visible;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "Hide what is not earlier than this number or date.")
  @Nullable String asOf;

  @Option(
      names = "--known-at",
      split = ",",
      paramLabel = "COLUMN=TIME_COLUMN",
      description = "Hide each value of a column until its own time.")
  Map<String, String> knownAt = new HashMap<>();

  @Option(
      names = "--show-labels",
      description = "With --time, give y to all and not only to seeds.")
  boolean showLabels;

  @Option(names = "--show-undated", description = "Always show what has a missing time.")
  boolean showUndated;

  @Option(
      names = "--past-split-end",
      description = "Let the seeds of a split by time see what is later than its end.")
  boolean pastSplitEnd;

  void amend(PlanDraft plan) {
    Map<String, String> allKnownAt = new HashMap<>(plan.plan().spec().get(PlanKey.KNOWN_AT));
    allKnownAt.putAll(knownAt);
    amendFanouts(plan);
    plan.set(PlanKey.DIRECTION, direction)
        .turnOn(PlanKey.REPLACE, replace)
        .set(PlanKey.WEIGHT, weight)
        .turnOn(PlanKey.LABOR, labor)
        .set(PlanKey.LABOR_CANDIDATES, laborCandidates)
        .turnOn(PlanKey.DISJOINT, disjoint)
        .set(PlanKey.SUBGRAPH, subgraph)
        .set(PlanKey.TIME, time)
        .turnOn(PlanKey.INCLUSIVE, inclusive)
        .set(PlanKey.TIME_WINDOW, timeWindow)
        .turnOn(PlanKey.MOST_RECENT, mostRecent)
        .set(PlanKey.VISIBLE, visible)
        .set(PlanKey.AS_OF, asOf)
        .set(PlanKey.KNOWN_AT, allKnownAt)
        .turnOn(PlanKey.SHOW_LABELS, showLabels)
        .turnOn(PlanKey.SHOW_UNDATED, showUndated)
        .turnOn(PlanKey.PAST_SPLIT_END, pastSplitEnd);
  }

  /** Values for the same relation, or for none, run on: {@code 15} and {@code 10} are two hops. */
  private void amendFanouts(PlanDraft plan) {
    Map<String, List<Integer>> given = new HashMap<>();
    for (String value : fanouts) {
      int equals = value.lastIndexOf('=');
      if (equals == 0) {
        throw malformed(value);
      }
      List<Integer> hops =
          given.computeIfAbsent(
              value.substring(0, Math.max(equals, 0)), relation -> new ArrayList<>());
      try {
        Pattern.compile(",")
            .splitAsStream(value.substring(equals + 1))
            .map(Integer::valueOf)
            .forEach(hops::add);
      } catch (NumberFormatException e) {
        throw malformed(value);
      }
    }
    plan.set(PlanKey.FANOUT, given.remove(""));
    Map<String, List<Integer>> all = new HashMap<>(plan.plan().spec().get(PlanKey.FANOUTS));
    for (String relation : given.keySet()) {
      all.keySet().removeIf(saved -> isNameIn(saved, relation) || isNameIn(relation, saved));
    }
    all.putAll(given);
    plan.set(PlanKey.FANOUTS, all);
  }

  /** Whether the one is the NAME of the other's SOURCE:NAME:DESTINATION. */
  private static boolean isNameIn(String name, String relation) {
    return relation.contains(":" + name + ":");
  }

  private static IllegalArgumentException malformed(String value) {
    return new IllegalArgumentException(
        "--fanout is a whole number for each hop, as in 15,10 or RELATION=5,0, unlike "
            + Messages.quote(value)
            + ".");
  }
}
