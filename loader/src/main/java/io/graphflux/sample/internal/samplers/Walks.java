package io.graphflux.sample.internal.samplers;

import io.graphflux.graph.Relation;
import io.graphflux.sample.Draw;
import io.graphflux.sample.DrawKey;
import io.graphflux.sample.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Takes all walks of a batch a step at a time. After the step from t to v, node2vec weighs an edge
 * of v by 1 / p if it leads back to t, by 1 if it leads to a neighbour of t, and else by 1 / q. An
 * edge is drawn without that bias and then kept with a chance in proportion to it, so no table is
 * needed.
 *
 * @param steps the relation of each
 */
record Walks(List<Relation> steps, double p, double q) {
  private static final int ENDED = -1;
  private static final int MOST_OFFERS = 64;
  private static final int FEW_WALKS = 32;

  /** Writes a row for each start. */
  void walk(Topology graph, int[] starts, int[] seedRows, long key, int[] into, int at) {
    int width = steps.size() + 1;
    Arrays.fill(into, at, at + starts.length * width, ENDED);
    int[] cells = new int[starts.length];
    for (int i = 0; i < starts.length; i++) {
      cells[i] = at + i * width;
      into[cells[i]] = starts[i];
    }
    int[] nodes = starts;
    int[] rows = seedRows;
    for (int step = 0; step < steps.size(); step++) {
      long stepKey = DrawKey.child(key, step);
      Topology.Neighbors drawn =
          graph.neighbors(steps.get(step), nodes, rows, Draw.withReplacement(1), stepKey);
      if (drawn.nodes().length < nodes.length) {
        cells = going(cells, drawn.counts());
        rows = going(rows, drawn.counts());
      }
      nodes = drawn.nodes();
      if (step > 0 && (p != 1 || q != 1)) {
        bias(
            graph,
            steps.get(step),
            take(into, cells, step - 1),
            take(into, cells, step),
            rows,
            nodes,
            stepKey);
      }
      for (int i = 0; i < nodes.length; i++) {
        into[cells[i] + step + 1] = nodes[i];
      }
    }
  }

  private static int[] going(int[] values, int[] counts) {
    int[] kept = new int[values.length];
    int size = 0;
    for (int i = 0; i < values.length; i++) {
      kept[size] = values[i];
      size += counts[i];
    }
    return Arrays.copyOf(kept, size);
  }

  private static int[] take(int[] values, int[] places, int shift) {
    int[] taken = new int[places.length];
    for (int i = 0; i < taken.length; i++) {
      taken[i] = values[places[i] + shift];
    }
    return taken;
  }

  /**
   * Keeps or replaces each walk's next node. The last walks get several offers at once, to spare
   * rounds.
   */
  private void bias(
      Topology graph,
      Relation relation,
      int[] before,
      int[] now,
      int[] rows,
      int[] next,
      long key) {
    int[] open = IntStream.range(0, next.length).toArray();
    int[] offers = next.clone();
    for (int round = 1, each = 1; open.length > 0; round++) {
      boolean[] kept =
          keep(
              graph,
              relation,
              take(before, open, 0),
              take(rows, open, 0),
              offers,
              DrawKey.child(key, -round));
      Ints left = new Ints();
      for (int i = 0; i < open.length; i++) {
        int offer = i * each;
        while (offer < (i + 1) * each && !kept[offer]) {
          offer++;
        }
        if (offer < (i + 1) * each) {
          next[open[i]] = offers[offer];
        } else {
          left.add(open[i]);
        }
      }
      open = left.toArray();
      each = open.length > FEW_WALKS && round < MOST_OFFERS ? 1 : Math.min(2 * each, MOST_OFFERS);
      offers =
          graph
              .neighbors(
                  relation,
                  take(now, open, 0),
                  take(rows, open, 0),
                  Draw.withReplacement(each),
                  DrawKey.child(key, round))
              .nodes();
    }
  }

  /** Whether each offer is kept. The graph is asked only where its answer would matter. */
  private boolean[] keep(
      Topology graph, Relation relation, int[] before, int[] rows, int[] offers, long key) {
    int each = offers.length / before.length;
    double largest = Math.max(1, Math.max(1 / p, 1 / q));
    boolean[] kept = new boolean[offers.length];
    double back = 1 / p;
    double away = 1 / q;
    int[] unsure = new int[offers.length + 1];
    int[] walks = new int[offers.length + 1];
    int count = 0;
    for (int walk = 0, offer = 0; walk < before.length; walk++) {
      // Free of branches, since none could be predicted.
      for (int end = offer + each; offer < end; offer++) {
        double point = largest * DrawKey.uniform(key, offer);
        boolean isBack = offers[offer] == before[walk];
        int ifAway = isBelow(point, isBack ? back : away);
        kept[offer] = ifAway != 0;
        unsure[count] = offer;
        walks[count] = walk;
        count += isBack ? 0 : ifAway ^ isBelow(point, 1);
      }
    }
    int[] asked = Arrays.copyOf(unsure, count);
    int[] whose = Arrays.copyOf(walks, count);
    boolean[] linked =
        graph.areLinked(
            relation, take(before, whose, 0), take(rows, whose, 0), take(offers, asked, 0));
    for (int i = 0; i < asked.length; i++) {
      kept[asked[i]] ^= linked[i];
    }
    return kept;
  }

  /** 1 or 0. */
  private static int isBelow(double value, double bound) {
    return (int) (Double.doubleToRawLongBits(value - bound) >>> 63);
  }

  /** Writes rows that have the same starts and types, and otherwise random nodes. */
  void jump(Topology graph, int[] starts, int[] rows, long key, int[] into, int at) {
    int width = steps.size() + 1;
    for (int i = 0; i < starts.length; i++) {
      into[at + i * width] = starts[i];
    }
    for (String type : steps.stream().map(Relation::source).distinct().toList()) {
      int[] places =
          IntStream.range(0, steps.size())
              .filter(step -> steps.get(step).source().equals(type))
              .toArray();
      int[] nodes = graph.randomNodes(type, rows, places.length, DrawKey.child(key, places[0]));
      for (int i = 0, next = 0; i < starts.length; i++) {
        for (int step : places) {
          into[at + i * width + step + 1] = nodes[next++];
        }
      }
    }
  }
}
