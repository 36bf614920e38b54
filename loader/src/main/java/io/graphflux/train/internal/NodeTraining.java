package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.PlanKey;
import io.graphflux.sample.internal.PlanSpec;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.NodeClassifier.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Trains a node classifier on a plan's batches, and tests it at its best validation epoch. */
public final class NodeTraining {
  private static final int MOST_CLASSES = 1 << 16;
  private static final int LABELS_PER_BATCH = 1 << 14;

  private final SampleSource source;
  private final Plan plan;
  private final Plan evaluation;

  /** No edges, and only the labels, whatever the store's edge splits. */
  private final Plan labels;

  private final Flow flow;
  private final TypeInfo nodes;

  /** Hears of a run's progress, on the training thread. */
  public interface Listener {
    /** What the checks of the plans found, before the first step. */
    default void noticed(String line) {}

    void stepped(long steps, long totalSteps);

    void finished(Epoch epoch);
  }

  /** One epoch; its accuracy is NaN if the graph has no labelled {@code val}. */
  public record Epoch(int index, double loss, double valAccuracy, double seconds) {}

  /**
   * A whole run. Times cover the training batches, and not evaluation.
   *
   * @param best the first epoch with the best validation accuracy, or without one the last
   * @param testAccuracy at that epoch; NaN if the graph has no labelled test split
   */
  public record Result(
      Epoch best,
      double testAccuracy,
      double epochSeconds,
      double loaderWaitShare,
      double batchesPerSecond,
      double edgesPerSecond) {}

  /** Prepares a run whose evaluation uses {@code evalFanout}, or if that is null the plan's own. */
  public NodeTraining(
      SampleSource source, Plan plan, @Nullable List<Integer> evalFanout, Flow flow) {
    this.source = source;
    this.flow = flow;
    PlanSpec spec = plan.spec();
    checkKind(spec);
    GraphInfo graph = source.info();
    nodes = checkGraph(graph);
    if (spec.has(PlanKey.COLUMNS)
        && !spec.get(PlanKey.COLUMNS).containsAll(List.of(Names.FEATURES, Names.LABEL))) {
      throw new IllegalArgumentException(
          "Training needs the columns x and y. Add them to --columns, or leave it out.");
    }
    if (spec.hops() == 0 || (evalFanout != null && evalFanout.size() != spec.hops())) {
      throw new IllegalArgumentException(
          "The model has a layer for each hop, so --fanout needs a hop, and --eval-fanout as many"
              + " as --fanout.");
    }
    if (evalFanout != null && evalFanout.stream().anyMatch(edges -> edges < -1)) {
      throw new IllegalArgumentException("Each hop of --eval-fanout is 0 or more, or -1 for all.");
    }
    this.plan = spec.has(PlanKey.COLUMNS) ? plan : plan.columns(Names.FEATURES, Names.LABEL);
    Plan sampling =
        evalFanout == null
            ? plan
            : plan.with(PlanKey.FANOUT, evalFanout).with(PlanKey.FANOUTS, Map.of());
    evaluation = sampling.columns(Names.FEATURES, Names.LABEL).noShuffle().dropLast(false);
    Plan bare =
        Plan.nodes(Names.ALL)
            .nodeType(graph.nodeTypes().keySet().iterator().next())
            .fanout()
            .columns(Names.LABEL)
            .batchSize(LABELS_PER_BATCH)
            .noShuffle();
    labels =
        graph.relations().values().stream().allMatch(edges -> edges.splits().isEmpty())
            ? bare
            : bare.visible(Names.ALL);
  }

  private static void checkKind(PlanSpec spec) {
    if (spec.has(PlanKey.LINKS)) {
      throw new IllegalArgumentException(
          "The reference model classifies nodes, and cannot train on links. Leave out --links.");
    }
    if (spec.has(PlanKey.GRAPHS)) {
      throw new IllegalArgumentException(
          "The reference model classifies nodes, and cannot train on whole graphs. For the nodes of"
              + " a list, pass --node-type.");
    }
    if (spec.has(PlanKey.SUBGRAPH)) {
      throw new IllegalArgumentException(
          "The reference model trims a batch layer by layer, which only a directional one allows."
              + " Leave out --subgraph.");
    }
  }

  private static TypeInfo checkGraph(GraphInfo graph) {
    if (graph.nodeTypes().size() != 1 || graph.relations().size() != 1) {
      throw new IllegalArgumentException(
          "The reference model needs a graph of one node type and one relation.");
    }
    TypeInfo nodes = graph.nodeTypes().values().iterator().next();
    ColumnType features = nodes.columns().get(Names.FEATURES);
    ColumnType labels = nodes.columns().get(Names.LABEL);
    if (features == null || features.rowBytes() == 0) {
      throw new IllegalArgumentException(
          "Training needs a node column x of numbers. Import the graph with --features.");
    }
    if (labels == null || !labels.element().isInteger() || labels.width() != 1) {
      throw new IllegalArgumentException(
          "Training needs a node column y with one class number a node. Import the graph with"
              + " --label.");
    }
    return nodes;
  }

  public Result run(Hyperparameters settings, Listener listener) {
    int features = Messages.named(nodes.columns(), Names.FEATURES, "column").width();
    try (Loader train = Loader.of(source, plan, flow);
        Loader val = Loader.of(source, evaluationOf(Names.VAL), flow);
        Loader test = Loader.of(source, evaluationOf(Names.TEST), flow);
        NodeClassifier model =
            new NodeClassifier(
                features,
                countClasses(),
                plan.spec().hops(),
                settings,
                plan.spec().get(PlanKey.SEED))) {
      Stream.of(train, val, test)
          .flatMap(loader -> loader.notices().stream())
          .distinct()
          .forEach(listener::noticed);
      if (plan.table()
          .filter(table -> table.frame().columns().containsKey(Names.LABEL))
          .isPresent()) {
        listener.noticed("The model learns the nodes' y, and not that of the seed table.");
      }
      Steps steps = new Steps(model, listener, train.batchCount() * settings.epochs());
      Epoch best = null;
      double testAccuracy = Double.NaN;
      for (int index = 0; index < settings.epochs(); index++) {
        long before = steps.totalNanos;
        double loss = steps.epoch(train, index);
        Epoch epoch =
            new Epoch(index, loss, accuracy(model, val), (steps.totalNanos - before) / 1e9);
        boolean isLast = index == settings.epochs() - 1;
        if (Double.isNaN(epoch.valAccuracy())
            ? isLast
            : best == null || epoch.valAccuracy() > best.valAccuracy()) {
          best = epoch;
          testAccuracy = accuracy(model, test);
        }
        listener.finished(epoch);
      }
      double seconds = steps.totalNanos / 1e9;
      return new Result(
          requireNonNull(best),
          testAccuracy,
          seconds / settings.epochs(),
          1 - (double) steps.stepNanos / steps.totalNanos,
          steps.count / seconds,
          steps.edges / seconds);
    }
  }

  /** A split's nodes, or none if the graph lacks it. */
  private Plan evaluationOf(String split) {
    return nodes.splits().containsKey(split)
        ? evaluation.with(PlanKey.SEEDS, split)
        : labels.with(PlanKey.IDS, List.of());
  }

  /** Labels with no class names are read through the source, which may be workers. */
  private int countClasses() {
    long classes = Messages.named(nodes.columns(), Names.LABEL, "column").classes().size();
    if (classes == 0) {
      try (Loader loader = Loader.of(source, labels, flow)) {
        AtomicLong largest = new AtomicLong();
        loader.forEach(
            0,
            batch ->
                largest.accumulateAndGet(
                    Arrays.stream(batch.nodes().column(Names.LABEL).toLongArray()).max().orElse(0),
                    Math::max));
        classes = Math.min(largest.get(), MOST_CLASSES) + 1;
      }
    }
    if (classes > MOST_CLASSES) {
      throw new IllegalArgumentException(
          "Column y has more than "
              + Messages.count(MOST_CLASSES)
              + " classes. Number the classes from 0.");
    }
    return (int) classes;
  }

  /** Always on epoch 0, so that every evaluation sees the same neighbourhoods. */
  private static double accuracy(NodeClassifier model, Loader loader) {
    List<Tally> tallies = new ArrayList<>();
    loader.forEach(0, batch -> tallies.add(model.score(batch)));
    return tallies.stream().reduce(Tally.NONE, Tally::plus).mean();
  }

  /** The training steps of a run, and the time that they and the waits between them took. */
  private static final class Steps {
    private final NodeClassifier model;
    private final Listener listener;
    private final long total;
    private Tally loss = Tally.NONE;
    private long count;
    private long edges;
    private long stepNanos;
    private long totalNanos;

    Steps(NodeClassifier model, Listener listener, long total) {
      this.model = model;
      this.listener = listener;
      this.total = total;
    }

    double epoch(Loader loader, int index) {
      long start = System.nanoTime();
      loss = Tally.NONE;
      loader.forEach(index, this::step);
      totalNanos += System.nanoTime() - start;
      if (loss.seeds() == 0) {
        throw new IllegalArgumentException(
            "The plan has no labelled seed to train on. Choose other --seeds, or leave out"
                + " --drop-last.");
      }
      return loss.mean();
    }

    private void step(Batch batch) {
      long start = System.nanoTime();
      try (batch) {
        loss = loss.plus(model.learn(batch));
        edges += batch.edges().length();
      }
      listener.stepped(++count, total);
      stepNanos += System.nanoTime() - start;
    }
  }
}
