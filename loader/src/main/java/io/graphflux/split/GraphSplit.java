package io.graphflux.split;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.internal.Members;
import io.graphflux.internal.Mix;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A rule that gives a list's graphs disjoint splits. Immutable. To keep the result: {@code
 * Store.update(path, split::applyTo)}.
 */
public final class GraphSplit {
  private static final int FOLDS = 10;

  private final SplitRule rule;
  private final long seed;
  private final boolean shuffle;

  private GraphSplit(SplitRule rule, long seed, boolean shuffle) {
    this.rule = rule;
    this.seed = seed;
    this.shuffle = shuffle;
  }

  /** Cuts the n shuffled graphs at ⌊n·train⌋ and ⌊n·(train + val)⌋. The rest are test. */
  public static GraphSplit byRatio(double train, double val) {
    return new GraphSplit(new RatioRule(train, val), 0, true);
  }

  /** As {@link #kFold(int)}, with 10 folds. */
  public static GraphSplit kFold() {
    return kFold(FOLDS);
  }

  /**
   * Cuts the shuffled graphs into folds whose sizes differ by at most one. Fold 0 is {@code val},
   * the others are {@code train}, and there is no {@code test}.
   */
  public static GraphSplit kFold(int folds) {
    return new GraphSplit(new FoldRule(folds, 0, false), 0, true);
  }

  /** The rule reads the list's columns, and those of its labels that have a row for each graph. */
  public static GraphSplit of(SplitBy rule) {
    return new GraphSplit(rule.rule(), 0, true);
  }

  /** After {@link #kFold}: validates on this fold, counted from 0. */
  public GraphSplit fold(int fold) {
    return with(old -> new FoldRule(old.folds(), fold, old.stratified()));
  }

  /**
   * After {@link #kFold}: spreads each class evenly over the folds. The class is the column or
   * label {@code y} or {@code label}.
   */
  public GraphSplit stratified() {
    return with(old -> new FoldRule(old.folds(), old.fold(), true));
  }

  /** The seed of the shuffle; 0 by default. */
  public GraphSplit seed(long newSeed) {
    return new GraphSplit(rule, newSeed, shuffle);
  }

  /** Takes the graphs in the list's order. */
  public GraphSplit noShuffle() {
    return new GraphSplit(rule, seed, false);
  }

  /**
   * The list with the splits added or replaced. Closing either list closes both.
   *
   * @throws IllegalArgumentException if a new split overlaps one that stays
   */
  public GraphList applyTo(GraphList list) {
    Members members = list.members();
    Map<String, Column> columns = new LinkedHashMap<>(members.labels());
    columns.values().removeIf(label -> label.length() != list.size());
    columns.putAll(members.columns().columns());
    Items graphs =
        new Items(Items.Kind.GRAPH, "the list", Frame.of(list.size(), columns), members.splits());
    Parts parts = rule.divide(shuffle ? graphs.shuffled(Mix.with(seed, "split graphs")) : graphs);
    Graph split =
        list.union().toBuilder()
            .members(
                new Members(
                    members.columns(),
                    members.labels(),
                    parts.disjointlyOver(graphs),
                    members.ptr(),
                    members.present()))
            .build();
    return new GraphList(split);
  }

  /** The same for a list's union, which is what a store gives. */
  public Graph applyTo(Graph union) {
    if (union.members() == null) {
      throw new IllegalArgumentException(
          "This is one graph, and not a list of them. Split its nodes or its edges.");
    }
    return applyTo(new GraphList(union)).union();
  }

  private GraphSplit with(UnaryOperator<FoldRule> change) {
    if (rule instanceof FoldRule folds) {
      return new GraphSplit(change.apply(folds), seed, shuffle);
    }
    throw new SettingException(
        "Choosing a fold and "
            + Setting.STRATIFIED
            + " need a k-fold split ("
            + Setting.FOLDS
            + ").");
  }
}
