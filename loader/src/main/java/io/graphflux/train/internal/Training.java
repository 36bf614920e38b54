package io.graphflux.train.internal;

import ai.djl.ndarray.NDManager;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.Transform;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Trains a reference model on a plan's batches, and tests it at its best validation epoch. */
public final class Training {
  private final Feeding feeding;
  private final GraphInfo graph;
  private final Task task;
  private final Map<String, ModelSpec.Input> inputs;
  private final TrainingPlans plans;
  private final @Nullable ModelFile init;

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
   * @param valScores at that epoch, by name; NaN if the graph has no such labelled split
   * @param testScores likewise
   */
  public record Result(
      Epoch best,
      Epoch last,
      Map<String, Double> valScores,
      Map<String, Double> testScores,
      Pace pace) {
    /** The accuracy, or for links the area under the ROC curve. */
    public double testScore() {
      return testScores.values().iterator().next();
    }
  }

  /** How val and test are sampled. What is null is as in training. */
  public record Evaluation(@Nullable List<Integer> fanout, @Nullable Integer negatives) {
    int negativesFor(Plan plan, Task task) {
      if (negatives != null && (task != Task.LINK || negatives < 1)) {
        throw new IllegalArgumentException(
            "--eval-negatives is at least 1, and only for links that are learnt against"
                + " negatives.");
      }
      return negatives == null ? Math.max(1, plan.spec().get(PlanKey.NEGATIVES)) : negatives;
    }
  }

  /** Prepares a run whose evaluation uses {@code evalFanout}, or if that is null the plan's own. */
  public Training(Feeding feeding, Plan plan, @Nullable List<Integer> evalFanout) {
    this(feeding, plan, new Evaluation(evalFanout, null), null);
  }

  /** Prepares a run that starts from the weights of {@code init}, which the caller keeps open. */
  public Training(Feeding feeding, Plan plan, Evaluation evaluation, @Nullable ModelFile init) {
    this.init = init;
    this.feeding = feeding;
    graph = feeding.source().info();
    task = Task.of(plan, graph);
    inputs = ModelSpec.inputsOf(graph, task);
    if (task == Task.NODE && inputs.values().stream().allMatch(input -> input.features() == 0)) {
      throw new IllegalArgumentException(
          "Training on nodes needs a node column x of numbers. Import the graph with --features.");
    }
    plans = new TrainingPlans(plan, evaluation, graph, feeding, inputs);
  }

  public Task task() {
    return task;
  }

  /** Whether the graph's splits, if it has any, have what the plan needs of its seeds. */
  public boolean canEvaluate() {
    return !plans.splitsLackTimes();
  }

  public Result run(Hyperparameters settings, Saving saving, Listener listener) {
    saving.checkWritable();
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
            "The model trains on the seed table's y, and is evaluated on the nodes' y. If the two"
                + " differ in meaning, rename the table's.");
      }
      if (task == Task.LINK && Labels.stored(plan, graph).isPresent()) {
        listener.noticed(
            "The model learns which links exist, and not their y. To learn y, import it as classes,"
                + " and ask for no negatives.");
      }
      if (task == Task.NODE) {
        noEdgesToSeeds(train).ifPresent(listener::noticed);
      }
      if (plans.splitsLackTimes()) {
        listener.noticed(
            "Only the seed table has times for its seeds, so val and test are left out. Give them a"
                + " time with --as-of.");
      }
      Learner learner = learner(settings, classes, train, manager, listener::noticed);
      Transform[] transforms = feeding.transforms(learner.model().spec().inputs(), manager);
      return new Run(
              learner,
              settings,
              saving,
              loader -> DeviceLoader.of(loader, manager, transforms),
              val,
              test)
          .epochs(train, listener);
    }
  }

  private Optional<String> noEdgesToSeeds(Loader train) {
    String type = SeedParts.of(plans.training().spec(), graph).toString();
    boolean isReached =
        ModelSpec.relationsOf(train.schema()).stream()
            .anyMatch(relation -> relation.destination().equals(type));
    return isReached || graph.edgeCount() == 0
        ? Optional.empty()
        : Optional.of(
            "No edges lead to "
                + type
                + ", so the model sees only each seed's own x. Import the graph with "
                + Setting.UNDIRECTED
                + ".");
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
      return new Steps(manager, learner(settings, classes, train, manager, notice -> {}), train);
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

  private Learner learner(
      Hyperparameters settings,
      int classes,
      Loader train,
      NDManager manager,
      Consumer<String> notices) {
    Plan plan = plan();
    ModelSpec spec =
        new ModelSpec(
            plans.toKeep(),
            settings.kind(),
            settings.layers(),
            settings.hidden(),
            Names.LABEL,
            classes,
            Labels.classNames(plan, graph, classes),
            inputs,
            plans.edgeFeatures(),
            ModelSpec.relationsOf(train.schema()),
            graph.version(),
            ModelSpec.keyHashesOf(inputs, feeding, graph),
            ModelSpec.recipesOf(graph, SeedParts.of(plan.spec(), graph), plans.edgeFeatures()));
    if (init == null) {
      return new Learner(ReferenceModel.drawn(spec, settings.dropout(), manager), settings);
    }
    Learner learner = InitialModel.learner(init, spec, settings, feeding, manager, notices);
    learner.grow(type -> new Part.Nodes(type).info(graph).count());
    ModelSpec grown = learner.model().spec();
    if (!grown.inputs().equals(inputs)) {
      Map<String, String> hashes = ModelSpec.keyHashesOf(grown.inputs(), feeding, graph);
      learner.model().learnAs(grown.learningOn(spec.plan(), graph.version(), hashes));
    }
    return learner;
  }

  private Loader open(Plan plan) {
    return Loader.of(feeding.source(), plan, feeding.flow().whole());
  }
}
