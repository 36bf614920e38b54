package io.graphflux.split;

import io.graphflux.draw.internal.SeedOrder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Mix;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A rule that gives a graph's nodes disjoint splits, usually {@code train}, {@code val} and {@code
 * test}. Immutable. To keep the result: {@code Store.update(path, split::applyTo)}.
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
   * In a list, each graph is cut by itself.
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

  /** Splits each node type that has what the rule reads. */
  public static NodeSplit of(SplitBy rule) {
    return new NodeSplit(rule.rule(), 0, null);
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

  /**
   * A new graph with the splits added or replaced. It shares this graph's memory, as with {@link
   * Graph#toBuilder}. On a single graph, {@link #byRatio} and {@link #perClass} do not check for
   * overlap with splits of other names, and give no notice.
   *
   * @throws IllegalArgumentException if, in any other case, a new split overlaps one that stays
   */
  public Graph applyTo(Graph graph) {
    Collection<String> types = nodeType == null ? graph.nodeSets().keySet() : List.of(nodeType);
    if (rule instanceof IdRule) {
      Messages.only(types, "node type with " + Setting.NODE_TYPE);
    }
    List<Items> fitting =
        types.stream().map(type -> nodes(graph, type)).filter(rule::appliesTo).toList();
    if (fitting.isEmpty()) {
      throw new SettingException(rule.need());
    }
    boolean mayOverlap =
        (rule instanceof RatioRule || rule instanceof ClassRule)
            && graph.info().graphs().count() <= 1;
    GraphBuilder builder = graph.toBuilder();
    for (Items nodes : fitting) {
      Parts parts = rule.divide(nodes);
      Map<String, Column> splits = mayOverlap ? parts.over(nodes) : parts.disjointlyOver(nodes);
      String type = nodes.owner();
      builder
          .splits(type, splits)
          .splitEnds(
              type, Parts.ends(nodes, graph.nodeSet(type).splitEnds(), splits, rule.ends(nodes)));
    }
    return builder.build();
  }

  private Items nodes(Graph graph, String type) {
    NodeSet nodes = graph.nodeSet(type);
    SeedOrder order = new SeedOrder(nodes.count(), Mix.with(seed, "split " + type), 0);
    Items items =
        new Items(Items.Kind.NODE, type, nodes.columns(), nodes.splits())
            .inOrder(
                () ->
                    IntStream.range(0, nodes.count())
                        .map(place -> (int) order.seedPosition(place))
                        .toArray());
    Members members = graph.members();
    return members == null
        ? items
        : items.inGroups(Messages.named(members.ptr(), type, "ptr of").toIntArray());
  }

  private NodeSplit with(UnaryOperator<ClassRule> change) {
    if (rule instanceof ClassRule byClass) {
      return new NodeSplit(change.apply(byClass), seed, nodeType);
    }
    throw new SettingException(
        "Counts of val and test need a split by class (" + Setting.PER_CLASS + ").");
  }
}
