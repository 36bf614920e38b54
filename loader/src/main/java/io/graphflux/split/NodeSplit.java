package io.graphflux.split;

import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Mix;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A seeded rule that gives a graph the disjoint splits {@code train}, {@code val} and {@code test}.
 * Immutable. To keep the result: {@code Store.update(path, split::applyTo)}.
 */
public final class NodeSplit {
  private final SplitRule rule;
  private final long seed;
  private final @Nullable String nodeType;

  private NodeSplit(SplitRule rule, long seed, @Nullable String nodeType) {
    this.rule = rule;
    this.seed = seed;
    this.nodeType = nodeType;
  }

  /**
   * Cuts the n shuffled nodes of each type at ⌊n·train⌋ and ⌊n·(train + val)⌋. The rest are test.
   */
  public static NodeSplit byRatio(double train, double val) {
    return new NodeSplit(new RatioRule(train, val), 0, null);
  }

  /**
   * Takes so many nodes of each class to train on, 30 of each to validate, and the rest to test.
   * The class is the column {@code y} or {@code label}. A node with a negative label is in no
   * split, and a type with neither column is left as it is.
   */
  public static NodeSplit perClass(int train) {
    return new NodeSplit(new ClassRule(train, ClassRule.VAL_PER_CLASS, null, null), 0, null);
  }

  /** After {@link #perClass}: validates on so many nodes of each class. */
  public NodeSplit valPerClass(int count) {
    return with(old -> new ClassRule(old.train(), count, null, old.testCount()));
  }

  /** After {@link #perClass}: validates on so many nodes in all, of any class. */
  public NodeSplit valCount(int count) {
    return with(old -> new ClassRule(old.train(), 0, count, old.testCount()));
  }

  /** After {@link #perClass}: tests on so many of the nodes that are left. */
  public NodeSplit testCount(int count) {
    return with(old -> new ClassRule(old.train(), old.valPerClass(), old.valCount(), count));
  }

  /** The seed of the shuffle; 0 by default. */
  public NodeSplit seed(long newSeed) {
    return new NodeSplit(rule, newSeed, nodeType);
  }

  /** Splits only this node type. */
  public NodeSplit nodeType(String type) {
    return new NodeSplit(rule, seed, type);
  }

  /** The graph with the three splits added or replaced, as by {@link Graph#toBuilder}. */
  public Graph applyTo(Graph graph) {
    if (graph.info().graphs().count() > 1) {
      throw new IllegalArgumentException(
          "This is a list of graphs, which cannot be split at random. Import it with its splits, or"
              + " in Java give them with GraphList.withSplit.");
    }
    Collection<String> candidates =
        nodeType == null ? graph.info().nodeTypes().keySet() : List.of(nodeType);
    List<String> types =
        candidates.stream().filter(type -> rule.appliesTo(graph.nodes(type))).toList();
    if (types.isEmpty()) {
      throw new IllegalArgumentException(
          "A split by class needs a node column y or label. Import with --label, or split by"
              + " ratio.");
    }
    GraphBuilder builder = graph.toBuilder();
    for (String type : types) {
      Frame nodes = graph.nodes(type);
      SeedOrder order = new SeedOrder(nodes.length(), Mix.with(seed, "split " + type), 0);
      int[] shuffled =
          IntStream.range(0, (int) nodes.length())
              .map(place -> (int) order.seedPosition(place))
              .toArray();
      SplitRule.Parts parts = rule.divide(nodes, shuffled);
      builder.split(type, Names.TRAIN, parts.train().sorted().toArray());
      builder.split(type, Names.VAL, parts.val().sorted().toArray());
      builder.split(type, Names.TEST, parts.test().sorted().toArray());
    }
    return builder.build();
  }

  private NodeSplit with(UnaryOperator<ClassRule> change) {
    if (rule instanceof ClassRule byClass) {
      return new NodeSplit(change.apply(byClass), seed, nodeType);
    }
    throw new IllegalArgumentException("Counts go with a split by class, not with one by ratio.");
  }
}
