package io.graphflux.graph.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Generates random graphs from a seed. */
public final class RandomGraphs {
  private static final double EDGES_INSIDE_CLASS = 0.7;

  /** The length of a class's centre, against unit noise on each feature. */
  private static final double SIGNAL = 1.5;

  private RandomGraphs() {}

  /**
   * An undirected graph with features {@code x} and labels {@code y}. A node's own features hint at
   * its class, and its neighbours, most of which share that class, settle it.
   */
  public static Graph communities(int nodes, int degree, int features, int classes, long seed) {
    Random random = new Random(seed);
    int[] sources = new int[nodes * degree / 2 * 2];
    int[] destinations = new int[sources.length];
    for (int edge = 0; edge < sources.length; edge += 2) {
      int from = random.nextInt(nodes);
      int to =
          random.nextDouble() < EDGES_INSIDE_CLASS
              ? random.nextInt(nodes / classes) * classes + from % classes
              : random.nextInt(nodes);
      sources[edge] = from;
      destinations[edge] = to;
      sources[edge + 1] = to;
      destinations[edge + 1] = from;
    }
    double[] centres = new double[classes * features];
    Arrays.setAll(centres, i -> random.nextGaussian() * SIGNAL / Math.sqrt(features));
    float[] x = new float[nodes * features];
    for (int i = 0; i < x.length; i++) {
      x[i] = (float) (centres[i % centres.length] + random.nextGaussian());
    }
    return Graph.builder()
        .edges(sources, destinations)
        .nodeColumn(Names.FEATURES, Column.of(x, features))
        .nodeColumn(
            Names.LABEL,
            Column.of(LongStream.range(0, nodes).map(node -> node % classes).toArray()))
        .build();
  }

  /**
   * A small typed graph with hubs, parallel edges, self-loops, empty relations and columns of every
   * type. Its first node type, {@code t0}, has keys and a split {@code train}.
   */
  public static Graph typed(long seed) {
    Random random = new Random(Mix.scramble(seed));
    GraphBuilder builder = Graph.builder();
    int[] counts = random.ints(1 + random.nextInt(3), 1, 80).toArray();
    for (int t = 0; t < counts.length; t++) {
      String type = "t" + t;
      builder.nodes(type, counts[t]);
      columns(random, counts[t]).forEach((name, column) -> builder.nodeColumn(type, name, column));
    }
    builder.nodeColumn(
        "t0",
        Names.KEY,
        Column.of(IntStream.range(0, counts[0]).mapToObj(id -> "k" + id).toList()));
    builder.split(
        "t0",
        Names.TRAIN,
        IntStream.range(0, counts[0]).filter(id -> id == 0 || random.nextBoolean()).toArray());
    for (int r = 0, relations = 1 + random.nextInt(4); r < relations; r++) {
      int from = random.nextInt(counts.length);
      int to = r == 0 ? 0 : random.nextInt(counts.length);
      int edges = random.nextInt(6) == 0 ? 0 : random.nextInt(600);
      Relation relation = new Relation("t" + from, "r" + r, "t" + to);
      int[] destinations =
          random.doubles(edges).mapToInt(u -> (int) (u * u * u * counts[to])).toArray();
      if (random.nextInt(4) == 0) {
        Arrays.sort(destinations);
      }
      builder.edges(relation, random.ints(edges, 0, counts[from]).toArray(), destinations);
      columns(random, edges).forEach((name, column) -> builder.edgeColumn(relation, name, column));
    }
    return builder.build();
  }

  private static Map<String, Column> columns(Random random, int rows) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (int c = random.nextInt(4); c > 0; c--) {
      ElementType element =
          List.of(ElementType.values()).get(random.nextInt(ElementType.values().length));
      columns.put(
          "c" + c,
          element == ElementType.TEXT ? texts(random, rows) : numbers(random, element, rows));
    }
    return columns;
  }

  private static Column texts(Random random, int rows) {
    List<String> pieces = List.of("", "a", "007", " ", "\"", ",", "=1+1", "\n", "é", "図");
    return Column.of(
        IntStream.range(0, rows)
            .mapToObj(
                row -> random.ints(3, 0, pieces.size()).mapToObj(pieces::get).collect(joining()))
            .toList());
  }

  private static Column numbers(Random random, ElementType element, int rows) {
    ColumnType type = ColumnType.of(element, random.ints(random.nextInt(4), 1, 4).toArray());
    byte[] bytes = new byte[rows * type.rowBytes()];
    random.nextBytes(bytes);
    for (int top = element.bytes() - 1; top < bytes.length; top += element.bytes()) {
      if (element == ElementType.BOOL) {
        bytes[top] = (byte) (bytes[top] & 1);
      } else if (element.isFloatingPoint()) {
        // Without the exponent's top bit, every value is finite.
        bytes[top] = (byte) (bytes[top] & ~0x40);
      }
    }
    return Column.of(type, ByteBuffer.wrap(bytes));
  }
}
