package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.GraphInfo;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "split",
    description = "Give a store the splits train, val and test, in place of any that it has.")
final class SplitCommand implements Runnable {
  private static final double TRAIN_RATIO = 0.2;
  private static final double VAL_RATIO = 0.4;
  private static final int TRAIN_PER_CLASS = 20;

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store.")
  @Nullable Path store;

  @Option(
      names = "--train",
      paramLabel = "RATIO",
      description = "By ratio: the share to train on (0.2).")
  @Nullable Double train;

  @Option(
      names = "--val",
      paramLabel = "RATIO",
      description = "By ratio: the share to validate on (0.4).")
  @Nullable Double val;

  @Option(
      names = "--per-class",
      paramLabel = "N",
      description = "By class: nodes of each class to train on (20).")
  @Nullable Integer perClass;

  @Option(
      names = "--val-per-class",
      paramLabel = "N",
      description = "By class: nodes of each class to validate on (30).")
  @Nullable Integer valPerClass;

  @Option(
      names = "--val-count",
      paramLabel = "N",
      description = "By class: nodes in all to validate on.")
  @Nullable Integer valCount;

  @Option(
      names = "--test-count",
      paramLabel = "N",
      description = "By class: nodes in all to test on (the rest).")
  @Nullable Integer testCount;

  @Option(names = "--node-type", paramLabel = "TYPE", description = "Split only this type.")
  @Nullable String nodeType;

  @Option(names = "--seed", paramLabel = "N", description = "The seed of the shuffle (0).")
  long seed;

  SplitCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    NodeSplit split = rule().seed(seed);
    GraphInfo graph =
        Store.update(
            requireNonNull(store), (nodeType == null ? split : split.nodeType(nodeType))::applyTo);
    graph
        .nodeTypes()
        .forEach(
            (name, type) -> {
              if (!type.splits().isEmpty()) {
                console.result(name + ": " + InfoCommand.splits(type));
              }
            });
  }

  private NodeSplit rule() {
    if (Stream.of(perClass, valPerClass, valCount, testCount).allMatch(Objects::isNull)) {
      return NodeSplit.byRatio(train == null ? TRAIN_RATIO : train, val == null ? VAL_RATIO : val);
    }
    if (train != null || val != null) {
      throw new IllegalArgumentException(
          "Split either by ratio (--train, --val) or by class (--per-class and counts), not both.");
    }
    if (valPerClass != null && valCount != null) {
      throw new IllegalArgumentException("Give either --val-per-class or --val-count, not both.");
    }
    NodeSplit split = NodeSplit.perClass(perClass == null ? TRAIN_PER_CLASS : perClass);
    split = valPerClass == null ? split : split.valPerClass(valPerClass);
    split = valCount == null ? split : split.valCount(valCount);
    return testCount == null ? split : split.testCount(testCount);
  }
}
