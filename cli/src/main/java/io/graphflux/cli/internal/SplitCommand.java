package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.KeyFile;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Relations;
import io.graphflux.graph.internal.fit.Fitting;
import io.graphflux.internal.Messages;
import io.graphflux.split.EdgeSplit;
import io.graphflux.split.GraphSplit;
import io.graphflux.split.NodeSplit;
import io.graphflux.split.SplitBy;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "split",
    description =
        "Divide a store's nodes, edges or graphs into disjoint splits: by default train, "
            + "val and test, at random.")
final class SplitCommand implements Runnable {
  private static final double TRAIN_RATIO = 0.2;
  private static final double VAL_RATIO = 0.4;
  private static final double EDGE_TRAIN_RATIO = 0.8;
  private static final double EDGE_VAL_RATIO = 0.1;
  private static final int TRAIN_PER_CLASS = 20;

  private final Console console;

  @Spec @Nullable CommandSpec spec;

  @Parameters(paramLabel = "STORE", description = "The store to change.")
  @Nullable Path store;

  @Option(
      names = "--train",
      paramLabel = "RATIO",
      description = "The share for train (default: 0.2, or 0.8 of edges).")
  @Nullable Double train;

  @Option(
      names = "--val",
      paramLabel = "RATIO",
      description = "The share for val (default: 0.4, or 0.1 of edges). The rest is test.")
  @Nullable Double val;

  @Option(
      names = "--per-class",
      paramLabel = "N",
      description = "Split by class, with N nodes of each in train (default: 20).")
  @Nullable Integer perClass;

  @Option(
      names = "--val-per-class",
      paramLabel = "N",
      description = "Nodes of each class in val (default: 30).")
  @Nullable Integer valPerClass;

  @Option(
      names = "--val-count",
      paramLabel = "N",
      description = "By class: the total in val, instead of --val-per-class.")
  @Nullable Integer valCount;

  @Option(
      names = "--test-count",
      paramLabel = "N",
      description = "By class: the total in test (default: the rest).")
  @Nullable Integer testCount;

  @Option(
      names = "--folds",
      paramLabel = "K",
      description = "Split a list's graphs into K folds (default: 10).")
  @Nullable Integer folds;

  @Option(
      names = "--fold",
      paramLabel = "I",
      description = "The fold that is val; the others are train (default: 0).")
  int fold;

  @Option(names = "--stratified", description = "Spread each class evenly over the folds.")
  boolean stratified;

  @Option(names = "--no-shuffle", description = "Keep a list's graphs in order.")
  boolean noShuffle;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description =
          "Split from early to late by this column, at the ratios or --cutoffs. Equal times"
              + " stay together, in the later split.")
  @Nullable String time;

  @Option(
      names = "--cutoffs",
      split = ",",
      paramLabel = "TIME",
      description =
          "The times at which val and test start: numbers in the column's unit, dates or "
              + "ISO timestamps.")
  List<String> cutoffs = new ArrayList<>();

  @Option(
      names = "--column",
      paramLabel = "COLUMN",
      description =
          "Create a lower-case split for each text or class in this column; valid and "
              + "validation mean val, and empty means none.")
  @Nullable String column;

  @Option(
      names = "--mask",
      paramLabel = "COLUMN",
      description = "Create the split --name from the rows where this column is true or 1.")
  @Nullable String mask;

  @Mixin KeyFileOptions keys = new KeyFileOptions();

  @Option(
      names = "--rest",
      description = "Create the split --name from everything in no other split.")
  boolean rest;

  @Option(
      names = "--name",
      split = ",",
      paramLabel = "NAME",
      description = "The new split's name. With --cutoffs, one more name than there are cutoffs.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--remove",
      split = ",",
      paramLabel = "NAME",
      description = "Remove these splits.")
  List<String> removed = new ArrayList<>();

  @Option(
      names = "--node-type",
      paramLabel = "TYPE",
      description = "Split only this type's nodes, also in a list of graphs.")
  @Nullable String nodeType;

  @Option(
      names = "--links",
      paramLabel = "RELATION",
      description = "Split the edges of this relation and of its reverse.")
  @Nullable String links;

  @Option(
      names = "--reverse",
      paramLabel = "RELATION",
      description = "The reverse relation of --links (default: found by name or node types).")
  @Nullable String reverse;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The random seed for shuffling (default: 0).")
  long seed;

  SplitCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    SplitWay way =
        SplitWay.of(
            requireNonNull(spec).commandLine().getParseResult().matchedOptions().stream()
                .map(OptionSpec::longestName)
                .toList());
    if (links != null && nodeType != null) {
      throw new IllegalArgumentException("Give either --links or --node-type, not both.");
    }
    if (links == null && reverse != null) {
      throw new IllegalArgumentException("--reverse needs --links.");
    }
    GraphInfo graph = Store.update(requireNonNull(store), before -> split(way, before));
    Fitting.describe(graph).forEach(console::notice);
    if (links != null) {
      reportEdges(graph);
    } else if (splitsGraphs(way, graph)) {
      report("graphs", graph.graphs());
    } else if (graph.nodeTypes().values().stream().allMatch(type -> type.splits().isEmpty())) {
      graph.nodeTypes().forEach(this::report);
    } else {
      graph.nodeTypes().entrySet().stream()
          .filter(type -> !type.getValue().splits().isEmpty())
          .forEach(type -> report(type.getKey(), type.getValue()));
    }
  }

  private Graph split(SplitWay way, Graph graph) {
    boolean ofGraphs = links == null && splitsGraphs(way, graph.info());
    if (noShuffle && !ofGraphs) {
      throw new IllegalArgumentException("--no-shuffle is for the graphs of a list.");
    }
    return links != null
        ? splitEdges(way, graph, links)
        : ofGraphs ? splitGraphs(way, graph) : splitNodes(way, graph);
  }

  private boolean splitsGraphs(SplitWay way, GraphInfo graph) {
    return way == SplitWay.FOLDS
        || (graph.graphs().count() > 1 && nodeType == null && way != SplitWay.CLASS);
  }

  private Graph splitNodes(SplitWay way, Graph graph) {
    NodeSplit split =
        switch (way) {
          case RATIO -> NodeSplit.byRatio(trainRatio(), valRatio());
          case CLASS -> byClass();
          default ->
              NodeSplit.of(
                  rule(
                      way,
                      file ->
                          file.nodes(
                              graph,
                              nodeType == null
                                  ? Messages.only(
                                      graph.nodeSets().keySet(), "node type with --node-type")
                                  : nodeType)));
        };
    Graph after = (nodeType == null ? split : split.nodeType(nodeType)).seed(seed).applyTo(graph);
    if (way == SplitWay.RATIO || way == SplitWay.CLASS) {
      after.info().nodeTypes().keySet().stream()
          .filter(type -> nodeType == null || nodeType.equals(type))
          .forEach(type -> noticeOverlaps(type, after.nodeSet(type).splits()));
    }
    return after;
  }

  /** By ratio or class, splits of other names stay, even where they share nodes with the new. */
  private void noticeOverlaps(String type, Map<String, Column> splits) {
    Map<String, Column> others = new TreeMap<>(splits);
    BitSet taken = new BitSet();
    Stream.of(Names.TRAIN, Names.VAL, Names.TEST)
        .map(others::remove)
        .filter(Objects::nonNull)
        .forEach(ids -> Arrays.stream(ids.toIntArray()).forEach(taken::set));
    others.values().removeIf(ids -> Arrays.stream(ids.toIntArray()).noneMatch(taken::get));
    if (!others.isEmpty()) {
      console.notice(
          "These splits of "
              + type
              + " stay, and share nodes with train, val or test: "
              + Messages.list(others.keySet())
              + ". Use one set or the other, or take them away with --remove.");
    }
  }

  private Graph splitEdges(SplitWay way, Graph graph, String text) {
    Relation relation = Relations.named(graph.info(), text);
    EdgeSplit split =
        way == SplitWay.RATIO
            ? EdgeSplit.byRatio(trainRatio(), valRatio())
            : EdgeSplit.of(rule(way, file -> file.edges(graph, relation)));
    return reverseOf(graph.info(), relation)
        .map(split::reverse)
        .orElse(split)
        .relation(relation)
        .seed(seed)
        .applyTo(graph);
  }

  private Optional<Relation> reverseOf(GraphInfo graph, Relation relation) {
    return reverse == null
        ? Relations.reverse(graph, relation)
        : Optional.of(Relations.reverse(graph, relation, reverse));
  }

  private Graph splitGraphs(SplitWay way, Graph graph) {
    GraphSplit split =
        switch (way) {
          case RATIO -> GraphSplit.byRatio(trainRatio(), valRatio());
          case FOLDS -> (folds == null ? GraphSplit.kFold() : GraphSplit.kFold(folds)).fold(fold);
          default -> GraphSplit.of(rule(way, file -> file.graphs(new GraphList(graph))));
        };
    split = stratified ? split.stratified() : split;
    return (noShuffle ? split.noShuffle() : split).seed(seed).applyTo(graph);
  }

  private SplitBy rule(SplitWay way, Function<KeyFile, long[]> lookUp) {
    return switch (way) {
      case REMOVE -> SplitBy.removing(removed.toArray(String[]::new));
      case REST -> SplitBy.rest(name());
      case KEYS -> SplitBy.ids(name(), lookUp.apply(keys.open(console)));
      case MASK -> SplitBy.mask(name(), requireNonNull(mask));
      case COLUMN -> SplitBy.column(requireNonNull(column));
      case CUTOFFS -> SplitBy.cutoffs(timeColumn(), cutoffs, names.toArray(String[]::new));
      case TIME -> SplitBy.time(timeColumn(), trainRatio(), valRatio());
      case FOLDS, CLASS, RATIO -> throw new IllegalStateException(way + " has a rule of its own");
    };
  }

  private String name() {
    if (names.size() != 1) {
      throw new IllegalArgumentException("This makes one split. Give it one --name.");
    }
    return names.get(0);
  }

  private String timeColumn() {
    if (time == null) {
      throw new IllegalArgumentException("--cutoffs needs the column of times. Pass --time.");
    }
    return time;
  }

  private double trainRatio() {
    return train != null ? train : links == null ? TRAIN_RATIO : EDGE_TRAIN_RATIO;
  }

  private double valRatio() {
    return val != null ? val : links == null ? VAL_RATIO : EDGE_VAL_RATIO;
  }

  private void report(Object owner, TypeInfo type) {
    console.result(
        owner + ": " + (type.splits().isEmpty() ? "no splits" : InfoCommand.splits(type)));
  }

  private void reportEdges(GraphInfo graph) {
    Relation relation = Relations.named(graph, requireNonNull(links));
    for (Relation each :
        Stream.concat(Stream.of(relation), reverseOf(graph, relation).stream())
            .distinct()
            .toList()) {
      TypeInfo type = requireNonNull(graph.relations().get(each));
      report(each, type);
      long left = type.count() - type.splits().values().stream().mapToLong(Long::longValue).sum();
      if (left > 0 && !type.splits().isEmpty()) {
        console.notice(
            "A plan sees only the edges of its splits, and "
                + each
                + " has "
                + Messages.count(left)
                + " in none. Give them one with --rest --name train.");
      }
    }
  }

  private NodeSplit byClass() {
    if (valPerClass != null && valCount != null) {
      throw new IllegalArgumentException("Give either --val-per-class or --val-count, not both.");
    }
    NodeSplit split = NodeSplit.perClass(perClass == null ? TRAIN_PER_CLASS : perClass);
    split = valPerClass == null ? split : split.valPerClass(valPerClass);
    split = valCount == null ? split : split.valCount(valCount);
    return testCount == null ? split : split.testCount(testCount);
  }
}
