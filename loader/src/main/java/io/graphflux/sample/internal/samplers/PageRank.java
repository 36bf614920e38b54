package io.graphflux.sample.internal.samplers;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.Seeds;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.Topology;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Approximates personalised PageRank by pushes (Andersen, Chung and Lang, 2006). A node whose
 * <i>residual</i> is at least epsilon times its degree keeps alpha of it, and spreads the rest over
 * its neighbours. Many seeds push in step, so that a round is a few calls to the graph.
 */
record PageRank(int top, double alpha, double epsilon) {
  /** Their tables stay in a cache, and bound the memory. */
  private static final int SEEDS_AT_ONCE = 16;

  private static final int UNKNOWN = -1;

  /** One seed's numbers for the nodes of one type. */
  private static final class Table {
    final int row;
    final Scores residuals = new Scores(256);
    double[] ranks = new double[0];
    int[] degrees = new int[0];

    Table(int row) {
      this.row = row;
    }

    void cover() {
      int known = degrees.length;
      if (known < residuals.size()) {
        ranks = Arrays.copyOf(ranks, 2 * residuals.size());
        degrees = Arrays.copyOf(degrees, ranks.length);
        Arrays.fill(degrees, known, degrees.length, UNKNOWN);
      }
    }
  }

  /** Some nodes of one type, each as a seed of the group and its slot there. */
  private record Chosen(int[] seeds, int[] slots, int[] nodes, int[] rows) {}

  /** Adds the nodes of the highest rank for each seed, which is not counted among them. */
  void addTop(Topology graph, Seeds seeds, SubgraphBuilder subgraph) {
    for (String type : graph.nodeTypes()) {
      int[] nodes = seeds.nodes(type);
      int[] rows = seeds.rows(type);
      for (int first = 0; first < nodes.length; first += SEEDS_AT_ONCE) {
        int end = Math.min(nodes.length, first + SEEDS_AT_ONCE);
        Map<String, Table[]> group = new LinkedHashMap<>();
        for (String each : graph.nodeTypes()) {
          group.put(
              each, Arrays.stream(rows, first, end).mapToObj(Table::new).toArray(Table[]::new));
        }
        for (int seed = first; seed < end; seed++) {
          requireNonNull(group.get(type))[seed - first].residuals.add(nodes[seed], 1);
        }
        // A seed pushes once whatever its degree, or a hub would stay alone.
        boolean pushed = push(graph, group, type, 0);
        while (pushed) {
          pushed = false;
          for (String each : graph.nodeTypes()) {
            pushed |= push(graph, group, each, epsilon);
          }
        }
        for (int seed = 0; seed < end - first; seed++) {
          addTop(group, seed, type, subgraph);
        }
      }
    }
  }

  /** Pushes all nodes of a type that are due, and gives whether there was any. */
  private boolean push(Topology graph, Map<String, Table[]> group, String type, double threshold) {
    Table[] tables = requireNonNull(group.get(type));
    List<Relation> relations =
        graph.relations().stream().filter(relation -> relation.destination().equals(type)).toList();
    readDegrees(graph, relations, tables, due(tables, threshold, true));
    Chosen due = due(tables, threshold, false);
    double[] shares = new double[due.slots.length];
    for (int i = 0; i < shares.length; i++) {
      Table table = tables[due.seeds[i]];
      int slot = due.slots[i];
      table.ranks[slot] += alpha * table.residuals.get(slot);
      shares[i] = (1 - alpha) * table.residuals.get(slot) / Math.max(1, table.degrees[slot]);
      table.residuals.set(slot, 0);
    }
    for (Relation relation : relations) {
      Topology.Neighbors all = graph.neighbors(relation, due.nodes, due.rows, Draw.all(), 0);
      Table[] targets = requireNonNull(group.get(relation.source()));
      for (int i = 0, edge = 0; i < shares.length; i++) {
        Scores residuals = targets[due.seeds[i]].residuals;
        for (int end = edge + all.counts()[i]; edge < end; edge++) {
          residuals.add(all.nodes()[edge], shares[i]);
        }
      }
    }
    return shares.length > 0;
  }

  /**
   * The nodes whose residual is large enough: either those of known degree, or those that would be
   * at degree 1.
   */
  private static Chosen due(Table[] tables, double threshold, boolean ofUnknownDegree) {
    Ints seeds = new Ints();
    Ints slots = new Ints();
    Ints nodes = new Ints();
    Ints rows = new Ints();
    for (int seed = 0; seed < tables.length; seed++) {
      Table table = tables[seed];
      table.cover();
      for (int slot = 0; slot < table.residuals.size(); slot++) {
        int degree = table.degrees[slot];
        if (table.residuals.get(slot) >= threshold * Math.max(1, degree)
            && (degree == UNKNOWN) == ofUnknownDegree) {
          seeds.add(seed);
          slots.add(slot);
          nodes.add(table.residuals.node(slot));
          rows.add(table.row);
        }
      }
    }
    return new Chosen(seeds.toArray(), slots.toArray(), nodes.toArray(), rows.toArray());
  }

  private static void readDegrees(
      Topology graph, List<Relation> relations, Table[] tables, Chosen unknown) {
    int[] sums = new int[unknown.slots.length];
    for (Relation relation : relations) {
      int[] degrees = graph.degrees(relation, unknown.nodes, unknown.rows);
      Arrays.setAll(sums, i -> Math.addExact(sums[i], degrees[i]));
    }
    for (int i = 0; i < sums.length; i++) {
      tables[unknown.seeds[i]].degrees[unknown.slots[i]] = sums[i];
    }
  }

  /** A node's rank counts what it would keep of its residual too. */
  private void addTop(
      Map<String, Table[]> group, int seed, String seedType, SubgraphBuilder subgraph) {
    double[] ranks =
        new double[group.values().stream().mapToInt(tables -> tables[seed].residuals.size()).sum()];
    int first = 0;
    for (Map.Entry<String, Table[]> type : group.entrySet()) {
      Table table = type.getValue()[seed];
      table.cover();
      for (int slot = type.getKey().equals(seedType) ? 1 : 0;
          slot < table.residuals.size();
          slot++) {
        ranks[first + slot] = table.ranks[slot] + alpha * table.residuals.get(slot);
      }
      first += table.residuals.size();
    }
    int[] places = Scores.largest(ranks, top);
    first = 0;
    for (Map.Entry<String, Table[]> type : group.entrySet()) {
      Table table = type.getValue()[seed];
      int start = first;
      int[] nodes =
          Arrays.stream(places)
              .map(place -> place - start)
              .filter(slot -> slot >= 0 && slot < table.residuals.size())
              .map(table.residuals::node)
              .toArray();
      int[] rows = new int[nodes.length];
      Arrays.fill(rows, table.row);
      subgraph.add(type.getKey(), nodes, rows);
      first += table.residuals.size();
    }
  }
}
