package io.graphflux.train.internal;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Trains a reference model on a plan's batches, and tests it at its best validation epoch. */
public final class Training {
  private final Feeding feeding;
  private final GraphInfo graph;
  private final Task task;
  private final Map<String, ModelSpec.Input> inputs;
  private final TrainingPlans plans;

  /** Hears of a run's progress, on the training thread. */
  public interface Listener {
    /** What the checks of the plans found, before the first step. */
    default void noticed(String line) {}

    void stepped(long steps, long totalSteps);

    void finished(Epoch epoch);
  }

  /** One epoch; its score is NaN if the graph has no labelled {@code val}. */
  public record Epoch(int index, double loss, double valScore, double seconds) {}

  /** How fast the training batches went, evaluation left out, and where the last was sampled. */
  public record Pace(
      double epochSeconds,
      double loaderWaitShare,
      double batchesPerSecond,
      double edgesPerSecond,
      double bytesPerBatch,
      String bottleneck,
      SampleOn sampledOn) {}

  /**
   * A whole run.
   *
   * @param best the first epoch with the best validation score, or without one the last
   * @param testScore at that epoch; NaN if the graph has no labelled test split
   */
  public record Result(Epoch best, Epoch last, double testScore, Pace pace) {}

  /** Prepares a run whose evaluation uses {@code evalFanout}, or if that is null the plan's own. */
  public Training(Feeding feeding, Plan plan, @Nullable List<Integer> evalFanout) {
    this.feeding = feeding;
    graph = feeding.source().info();
    task = Task.of(plan, graph);
    inputs = ModelSpec.inputsOf(graph, task);
    if (task == Task.NODE && inputs.values().stream().allMatch(input -> input.features() == 0)) {
      throw new IllegalArgumentException(
          "Training on nodes needs a node column x of numbers. Import the graph with --features.");
    }
    plans = new TrainingPlans(plan, evalFanout, graph, feeding, inputs);
  }

  public Task task() {
    return task;
  }

  /** Whether the graph's splits, if it has any, have what the plan needs of its seeds. */
  public boolean canEvaluate() {
    return !plans.splitsLackTimes();
  }

  public Result run(Hyperparameters settings, Saving saving, Listener listener) {
    Stream.of(saving.model(), saving.checkpoint())
        .filter(Objects::nonNull)
        .forEach(ModelFile::checkWritable);
    plans.checkLayers(settings.layers());
    Plan plan = plans.training();
    int classes = classes();
    try (NDManager manager = Devices.newManager(feeding.device());
        Loader train = Loader.of(feeding.source(), plan, feeding.flow().filler(true));
        Loader val = plans.evaluation(Names.VAL).map(this::open).orElse(null);
        Loader test = plans.evaluation(Names.TEST).map(this::open).orElse(null)) {
      Stream.of(train, val, test)
          .filter(Objects::nonNull)
          .flatMap(loader -> loader.notices().stream())
          .distinct()
          .forEach(listener::noticed);
      if (task == Task.NODE
          && Labels.stored(plan, graph).isPresent()
          && plan.table()
              .filter(table -> table.frame().columns().containsKey(Names.LABEL))
              .isPresent()) {
        listener.noticed(
            "It learns the seed table's y, and is judged by the nodes' own. If the two differ in"
                + " meaning, rename the table's.");
      }
      if (task == Task.LINK && Labels.stored(plan, graph).isPresent()) {
        listener.noticed(
            "It learns which links exist, and not their y. To learn y, import it as classes, and"
                + " ask for no negatives.");
      }
      if (plans.splitsLackTimes()) {
        listener.noticed(
            "Only the seed table has times for its seeds, so val and test are left out. Give them a"
                + " time with --as-of.");
      }
      ReferenceModel model = model(settings, classes, train, manager);
      Transform[] transforms = feeding.transforms(inputs, manager);
      return new Run(
              model,
              settings,
              saving,
              loader -> DeviceLoader.of(loader, manager, transforms),
              val,
              test)
          .epochs(train, listener);
    }
  }

  /** The plan of the training batches. */
  public Plan plan() {
    return plans.training();
  }

  /** A new model that learns from a loader of {@link #plan}, which the caller closes. */
  public Steps steps(Hyperparameters settings, Loader train) {
    int classes = classes();
    NDManager manager = Devices.newManager(feeding.device());
    try {
      return new Steps(manager, model(settings, classes, train, manager), settings, train);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
  }

  private int classes() {
    return task == Task.LINK
        ? 0
        : Labels.countClasses(task, plan(), feeding.source(), graph, feeding.onHost());
  }

  private ReferenceModel model(
      Hyperparameters settings, int classes, Loader train, NDManager manager) {
    Plan plan = plan();
    ModelSpec spec =
        new ModelSpec(
            plans.toKeep(),
            settings.kind(),
            settings.layers(),
            settings.hidden(),
            classes,
            Labels.classNames(plan, graph, classes),
            inputs,
            plans.edgeFeatures(),
            ModelSpec.relationsOf(train.schema()),
            graph.version(),
            ModelSpec.keyHashesOf(inputs, feeding, graph),
            ModelSpec.recipesOf(graph, SeedParts.of(plan.spec(), graph), plans.edgeFeatures()));
    if (ReferenceModel.leastWeights(spec) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The model would have more than 2^31 weights. Lower --hidden or --layers, or give each"
              + " node type an x.");
    }
    Torch.engine().setRandomSeed(Long.hashCode(plan.spec().get(PlanKey.SEED)));
    return new ReferenceModel(spec, settings.dropout(), manager);
  }

  private Loader open(Plan plan) {
    return Loader.of(feeding.source(), plan, feeding.flow().whole());
  }
}
