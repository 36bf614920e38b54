package io.graphflux;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Small graphs, and ways to drain a loader, that many tests share. */
public final class Fixtures {
  private Fixtures() {}

  /** Node 0 has the in-neighbours 1 to {@code degree}, and edge e comes from node e + 1. */
  public static Graph star(int degree) {
    return Graph.builder()
        .edges(IntStream.rangeClosed(1, degree).toArray(), new int[degree])
        .build();
  }

  /** Node n has one in-edge, from n + 1, and the label 100 + n. */
  public static Graph ring(int nodes) {
    return Graph.builder()
        .edges(
            IntStream.range(0, nodes).map(node -> (node + 1) % nodes).toArray(),
            IntStream.range(0, nodes).toArray())
        .nodeColumn("y", Column.of(LongStream.range(100, 100 + nodes).toArray()))
        .build();
  }

  /** Edges in random order, with degrees from 0 to many times the mean, and features {@code x}. */
  public static Graph skewed(int nodes, int edges, int features, long seed) {
    Random random = new Random(seed);
    int[] sources = new int[edges];
    int[] destinations = new int[edges];
    for (int edge = 0; edge < edges; edge++) {
      double u = random.nextDouble();
      sources[edge] = random.nextInt(nodes);
      destinations[edge] = (int) (u * u * u * nodes);
    }
    return Graph.builder()
        .edges(sources, destinations)
        .nodeColumn("x", Column.of(IntStream.range(0, nodes * features).toArray(), features))
        .edgeColumn("w", Column.of(IntStream.range(0, edges).asDoubleStream().toArray()))
        .build();
  }

  /** The plan with every column of the graph, text included. */
  public static Plan withAllColumns(Plan plan, Graph graph) {
    Stream<String> names =
        Stream.concat(
                graph.info().nodeTypes().values().stream(),
                graph.info().relations().values().stream())
            .flatMap(type -> type.columns().keySet().stream());
    return plan.columns(Stream.concat(Stream.of("e_id"), names).toArray(String[]::new));
  }

  /** Copies of the batches of epoch 0. */
  public static List<Batch> batches(Graph graph, Plan plan) {
    List<Batch> batches = new ArrayList<>();
    try (Loader loader = Loader.of(graph, plan, Flow.defaults().threads(1))) {
      loader.forEach(0, batch -> batches.add(batch.copy()));
    }
    return batches;
  }

  /** The digests of epochs 0 and 1. */
  public static List<String> digests(Loader loader) {
    List<String> digests = new ArrayList<>();
    loader.forEach(0, 2, batch -> digests.add(batch.digest()));
    return digests;
  }

  public static List<String> digests(Graph graph, Plan plan) {
    try (Loader loader = Loader.of(graph, plan, Flow.defaults().threads(1))) {
      return digests(loader);
    }
  }

  /** Each row's bytes in hexadecimal, which compares columns of any type exactly. */
  public static List<String> hexRows(Column column) {
    return hexRows(column, LongStream.range(0, column.length()).boxed().toList());
  }

  public static List<String> hexRows(Column column, List<? extends Number> rows) {
    return column
        .lifetime()
        .pinned(
            () ->
                rows.stream()
                    .map(
                        row ->
                            HexFormat.of()
                                .formatHex(column.values().row(row.longValue()).toByteArray()))
                    .toList());
  }

  /** Random values of any type; text ignores the shape. */
  public static Column randomColumn(ElementType element, int rows, int... shape) {
    Random random = new Random(element.ordinal());
    if (element == ElementType.TEXT) {
      return Column.of(
          IntStream.range(0, rows)
              .mapToObj(row -> "é図".repeat(row % 3) + "a".repeat(row % 2))
              .toList());
    }
    ColumnType type = ColumnType.of(element, shape);
    byte[] bytes = new byte[rows * type.rowBytes()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt() & (element == ElementType.BOOL ? 1 : 0xbf));
    }
    return Column.of(type, ByteBuffer.wrap(bytes));
  }

  /** A graph with a scalar and a tensor column of each element type, on nodes and on edges. */
  public static Graph everyType() {
    GraphBuilder builder = skewed(40, 150, 1, 3).toBuilder();
    for (ElementType element : ElementType.values()) {
      builder.nodeColumn(element + "_scalar", randomColumn(element, 40));
      builder.nodeColumn(element + "_tensor", randomColumn(element, 40, 3, 5));
      builder.edgeColumn(element + "_scalar", randomColumn(element, 150));
      builder.edgeColumn(element + "_tensor", randomColumn(element, 150, 2));
    }
    return builder
        .nodeColumn("key", Column.of(IntStream.range(0, 40).mapToObj(id -> "k" + id).toList()))
        .split("train", IntStream.range(5, 30).toArray())
        .build();
  }
}
