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
          "Edges to sample per node and relation at each hop, starting at the seeds; -1 "
              + "takes all (default: 10,10). Repeat it with RELATION= to give one relation its "
              + "own, with equally many hops.")
  List<String> fanouts = new ArrayList<>();

  @Option(
      names = "--direction",
      paramLabel = "in|out",
      description = "Follow incoming or outgoing edges (default: in).")
  @Nullable Direction direction;

  @Option(
      names = "--replace",
      description =
          "Sample with replacement, so a node with any eligible edge gets exactly the " + "fanout.")
  boolean replace;

  @Option(
      names = "--weight",
      paramLabel = "COLUMN",
      description = "Sample edges in proportion to this edge column.")
  @Nullable String weight;

  @Option(
      names = "--labor",
      description = "Use LABOR: a hop's nodes share random numbers, and so reach fewer nodes.")
  boolean labor;

  @Option(
      names = "--labor-candidates",
      paramLabel = "N",
      description = "With --labor: consider only N edges of each node (default: all).")
  @Nullable Integer laborCandidates;

  @Option(names = "--disjoint", description = "Give each seed its own subgraph.")
  boolean disjoint;

  @Option(
      names = "--subgraph",
      paramLabel = "directional|induced|bidirectional",
      description =
          "Keep the sampled edges (directional, the default), all edges among the sampled "
              + "nodes (induced), or the sampled edges and their reverses (bidirectional).")
  @Nullable Subgraph subgraph;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "Sample temporally by this column: a seed sees only what is earlier.")
  @Nullable String time;

  @Option(
      names = "--inclusive",
      description = "Also show what happens exactly at the seed's time or at --as-of.")
  boolean inclusive;

  @Option(
      names = "--time-window",
      paramLabel = "LENGTH",
      description = "Hide edges that are more than this much older than the seed, such as 7d.")
  @Nullable String timeWindow;

  @Option(names = "--most-recent", description = "Take the latest edges instead of random ones.")
  boolean mostRecent;

  @Option(
      names = "--visible",
      split = ",",
      paramLabel = "SPLIT",
      description =
          "The edge splits that sampling may follow, or all (default: chosen by the seeds' "
              + "split).")
  @Nullable List<String> visible;

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "Hide from every seed what is not earlier than this number or date.")
  @Nullable String asOf;

  @Option(
      names = "--known-at",
      split = ",",
      paramLabel = "COLUMN=TIME_COLUMN",
      description = "Hide each value of COLUMN until its time in TIME_COLUMN. Repeatable.")
  Map<String, String> knownAt = new HashMap<>();

  @Option(
      names = "--show-labels",
      description = "With --time: give y for every node and edge, not only the seeds.")
  boolean showLabels;

  @Option(
      names = "--show-undated",
      description = "Treat a missing time as -1, so that its row is visible.")
  boolean showUndated;

  @Option(
      names = "--past-split-end",
      description = "Let the seeds of a time-based split see data after that split's end.")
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
