package io.graphflux.nn;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceEdges;
import io.graphflux.graph.Relation;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;

/** Aggregation and layers in plain Java and doubles, edge by edge, from PyG's formulas. */
final class Plain {
  private Plain() {}

  /** Edges in any order, among so many nodes at either end. */
  record Edges(
      int[] sources, int[] destinations, int sourceCount, int destinationCount, boolean oneType) {
    /**
     * Unsorted, with a parallel edge and a loop, and with no edge into the first or the last node.
     */
    static Edges random(
        Random random, int sourceCount, int destinationCount, int count, boolean oneType) {
      int[] sources = random.ints(count, 0, sourceCount).toArray();
      int[] destinations = random.ints(count, 1, destinationCount - 1).toArray();
      if (count > 3) {
        sources[count - 1] = sources[0];
        destinations[count - 1] = destinations[0];
        sources[1] = 1;
        destinations[1] = 1;
        sources[2] = 1;
        destinations[2] = 1;
      }
      return new Edges(sources, destinations, sourceCount, destinationCount, oneType);
    }

    /** As the batch was loaded, before any transform. */
    static Edges of(Batch batch, Relation relation) {
      int[] ends = batch.edgeIndex(relation).toIntArray();
      return new Edges(
          Arrays.copyOf(ends, ends.length / 2),
          Arrays.copyOfRange(ends, ends.length / 2, ends.length),
          (int) batch.nodes(relation.source()).length(),
          (int) batch.nodes(relation.destination()).length(),
          relation.source().equals(relation.destination()));
    }

    NDArray edgeIndex(NDManager manager, DataType ids) {
      return sources.length == 0
          ? manager.zeros(new Shape(2, 0), ids)
          : manager.create(new int[][] {sources, destinations}).toType(ids, false);
    }

    DeviceEdges on(NDManager manager, DataType ids) {
      return oneType
          ? DeviceEdges.of(edgeIndex(manager, ids), sourceCount)
          : DeviceEdges.of(edgeIndex(manager, ids), sourceCount, destinationCount);
    }
  }

  /** Numbers row by row. */
  record Matrix(double[] values, int width) {
    /** Of numbers that float32 holds exactly. */
    static Matrix random(Random random, int rows, int width) {
      return new Matrix(
          random.doubles((long) rows * width, -1, 1).map(value -> (float) value).toArray(), width);
    }

    static Matrix zeros(int rows, int width) {
      return new Matrix(new double[rows * width], width);
    }

    int rows() {
      return values.length / width;
    }

    Matrix head(int rows) {
      return new Matrix(Arrays.copyOf(values, rows * width), width);
    }

    Matrix plus(Matrix other) {
      return new Matrix(
          IntStream.range(0, values.length).mapToDouble(i -> values[i] + other.values[i]).toArray(),
          width);
    }

    Matrix relu() {
      return new Matrix(Arrays.stream(values).map(value -> Math.max(0, value)).toArray(), width);
    }

    /** A loss whose gradient differs from number to number. */
    double squares() {
      return Arrays.stream(values).map(value -> value * value).sum();
    }

    NDArray on(NDManager manager, DataType type) {
      Shape shape = new Shape(rows(), width);
      return values.length == 0
          ? manager.zeros(shape, type)
          : manager.create(values, shape).toType(type, true);
    }
  }

  static Matrix aggregate(Aggregation how, Matrix x, Edges edges) {
    Matrix result = Matrix.zeros(edges.destinationCount(), x.width());
    Arrays.setAll(
        result.values(),
        at -> {
          DoubleStream arriving =
              IntStream.range(0, edges.sources().length)
                  .filter(edge -> edges.destinations()[edge] == at / x.width())
                  .mapToDouble(
                      edge -> x.values()[edges.sources()[edge] * x.width() + at % x.width()]);
          return switch (how) {
            case SUM -> arriving.sum();
            case MEAN -> arriving.average().orElse(0);
            case MAX -> arriving.max().orElse(0);
          };
        });
    return result;
  }

  static Matrix weightedSum(Matrix x, Edges edges, double[] weights) {
    Matrix result = Matrix.zeros(edges.destinationCount(), x.width());
    for (int edge = 0; edge < weights.length; edge++) {
      for (int i = 0; i < x.width(); i++) {
        result.values()[edges.destinations()[edge] * x.width() + i] +=
            weights[edge] * x.values()[edges.sources()[edge] * x.width() + i];
      }
    }
    return result;
  }

  /**
   * A copy of each of a block's parameters, in the order in which the functions below take them.
   */
  static List<double[]> weights(Block block) {
    return block.getParameters().values().stream()
        .map(parameter -> read(parameter.getArray()))
        .toList();
  }

  static Matrix dense(Iterator<double[]> weights, Matrix x, boolean biased) {
    double[] matrix = weights.next();
    int outputs = matrix.length / x.width();
    double[] bias = biased ? weights.next() : new double[outputs];
    Matrix result = Matrix.zeros(x.rows(), outputs);
    for (int at = 0; at < result.values().length; at++) {
      result.values()[at] = bias[at % outputs];
      for (int i = 0; i < x.width(); i++) {
        result.values()[at] +=
            matrix[at % outputs * x.width() + i] * x.values()[at / outputs * x.width() + i];
      }
    }
    return result;
  }

  static Matrix sage(
      Aggregation how,
      Iterator<double[]> weights,
      Matrix sources,
      Matrix destinations,
      Edges edges) {
    return dense(weights, aggregate(how, sources, edges), true)
        .plus(dense(weights, destinations, false));
  }

  static Matrix layer(
      LayerKind kind,
      Iterator<double[]> weights,
      Matrix sources,
      Matrix destinations,
      Edges edges) {
    return switch (kind) {
      case SAGE -> sage(Aggregation.MEAN, weights, sources, destinations, edges);
      case GCN ->
          dense(weights, smooth(sources, edges.oneType() ? withOneLoopEach(edges) : edges), true);
      case GAT -> gat(1, weights, sources, destinations, edges);
      case GIN -> {
        Matrix own =
            sources.width() == destinations.width()
                ? destinations
                : dense(weights, destinations, true);
        yield dense(
            weights,
            dense(weights, aggregate(Aggregation.SUM, sources, edges).plus(own), true).relu(),
            true);
      }
    };
  }

  static Matrix gat(
      int heads, Iterator<double[]> weights, Matrix sources, Matrix destinations, Edges given) {
    double[] atSource = weights.next();
    double[] atDestination = weights.next();
    double[] bias = weights.next();
    Matrix mapped = dense(weights, sources, false);
    Matrix own = given.oneType() ? mapped : dense(weights, destinations, false);
    Edges edges = given.oneType() ? withOneLoopEach(given) : given;
    int width = bias.length;
    Matrix scores = Matrix.zeros(edges.sources().length, heads);
    for (int edge = 0; edge < scores.rows(); edge++) {
      for (int i = 0; i < width; i++) {
        scores.values()[edge * heads + i / (width / heads)] +=
            atSource[i] * mapped.values()[edges.sources()[edge] * width + i]
                + atDestination[i] * own.values()[edges.destinations()[edge] * width + i];
      }
    }
    Arrays.setAll(scores.values(), at -> Math.max(scores.values()[at], 0.2 * scores.values()[at]));
    double[] shares = softmax(scores, edges).values();
    Matrix result = Matrix.zeros(edges.destinationCount(), width);
    Arrays.setAll(result.values(), at -> bias[at % width]);
    for (int edge = 0; edge < scores.rows(); edge++) {
      for (int i = 0; i < width; i++) {
        result.values()[edges.destinations()[edge] * width + i] +=
            shares[edge * heads + i / (width / heads)]
                * mapped.values()[edges.sources()[edge] * width + i];
      }
    }
    return given.oneType() ? result : result.plus(dense(weights, destinations, false));
  }

  static Matrix softmax(Matrix scores, Edges edges) {
    int width = scores.width();
    double[] powers = Arrays.stream(scores.values()).map(Math::exp).toArray();
    double[] sums = new double[edges.destinationCount() * width];
    IntUnaryOperator sumOf = at -> edges.destinations()[at / width] * width + at % width;
    IntStream.range(0, powers.length).forEach(at -> sums[sumOf.applyAsInt(at)] += powers[at]);
    Arrays.setAll(powers, at -> powers[at] / sums[sumOf.applyAsInt(at)]);
    return new Matrix(powers, width);
  }

  private static Edges withOneLoopEach(Edges edges) {
    UnaryOperator<int[]> change =
        ends ->
            IntStream.concat(
                    IntStream.range(0, ends.length)
                        .filter(edge -> edges.sources()[edge] != edges.destinations()[edge])
                        .map(edge -> ends[edge]),
                    IntStream.range(0, edges.sourceCount()))
                .toArray();
    return new Edges(
        change.apply(edges.sources()),
        change.apply(edges.destinations()),
        edges.sourceCount(),
        edges.sourceCount(),
        true);
  }

  private static Matrix smooth(Matrix x, Edges edges) {
    int[] in = new int[edges.destinationCount()];
    int[] out = new int[edges.sourceCount()];
    Arrays.stream(edges.destinations()).forEach(node -> in[node]++);
    Arrays.stream(edges.sources()).forEach(node -> out[node]++);
    int[] atSource = edges.oneType() ? in : out;
    double[] norm = new double[edges.sources().length];
    Arrays.setAll(
        norm,
        edge ->
            1
                / Math.sqrt(
                    (double) atSource[edges.sources()[edge]] * in[edges.destinations()[edge]]));
    return weightedSum(x, edges, norm);
  }

  static Map<String, Matrix> perRelation(
      LayerKind kind,
      Iterator<double[]> weights,
      Map<String, Matrix> x,
      Map<Relation, Edges> edges) {
    Map<String, Matrix> next = new TreeMap<>();
    for (Relation relation :
        edges.keySet().stream().sorted(Comparator.comparing(Relation::toString)).toList()) {
      next.merge(
          relation.destination(),
          layer(
              kind,
              weights,
              x.get(relation.source()),
              x.get(relation.destination()),
              edges.get(relation)),
          Matrix::plus);
    }
    return next;
  }

  /** Every layer computes every node, over every edge. */
  static Map<String, Matrix> gnn(
      LayerKind kind,
      int layers,
      Iterator<double[]> weights,
      Map<String, Matrix> x,
      Map<Relation, Edges> edges) {
    Map<String, Matrix> state = new TreeMap<>(x);
    for (int layer = 0; layer < layers; layer++) {
      Map<String, Matrix> next = new TreeMap<>();
      state.forEach(
          (type, rows) -> {
            if (edges.keySet().stream()
                .noneMatch(relation -> relation.destination().equals(type))) {
              next.put(type, dense(weights, rows, true));
            }
          });
      next.putAll(perRelation(kind, weights, state, edges));
      if (layer < layers - 1) {
        next.replaceAll((type, rows) -> rows.relu());
      }
      state = next;
    }
    return state;
  }

  static double[] read(NDArray tensor) {
    return tensor.isEmpty()
        ? new double[0]
        : tensor.toType(DataType.FLOAT64, false).toDoubleArray();
  }

  static void assertEqual(NDArray actual, Matrix expected) {
    assertThat(actual.getShape()).isEqualTo(new Shape(expected.rows(), expected.width()));
    assertNear(read(actual), expected.values(), 1e-5);
  }

  /** Within a share of the largest number. */
  static void assertNear(double[] actual, double[] expected, double share) {
    double largest = Arrays.stream(expected).map(Math::abs).max().orElse(0);
    assertThat(actual).containsExactly(expected, Offset.offset(share * Math.max(1, largest)));
  }

  /**
   * Compares the gradient of each leaf with central differences of a plain loss, which reads the
   * leaves' plain copies. Of a long leaf it tries 40 numbers, evenly spread.
   */
  static void assertGradients(
      Supplier<NDArray> loss,
      List<NDArray> leaves,
      java.util.function.DoubleSupplier plainLoss,
      List<double[]> copies) {
    leaves.forEach(leaf -> leaf.setRequiresGradient(true));
    try (var gradients = leaves.get(0).getManager().getEngine().newGradientCollector()) {
      gradients.backward(loss.get());
    }
    double step = 1e-7;
    for (int leaf = 0; leaf < leaves.size(); leaf++) {
      double[] values = copies.get(leaf);
      double[] gradient = read(leaves.get(leaf).getGradient());
      int tries = Math.min(40, values.length);
      double[] differences = new double[tries];
      double[] computed = new double[tries];
      for (int i = 0; i < tries; i++) {
        int at = i * values.length / tries;
        double value = values[at];
        values[at] = value + step;
        double above = plainLoss.getAsDouble();
        values[at] = value - step;
        differences[i] = (above - plainLoss.getAsDouble()) / (2 * step);
        values[at] = value;
        computed[i] = gradient[at];
      }
      assertNear(computed, differences, 1e-3);
    }
  }
}
