package io.graphflux.cli.internal;

import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.train.internal.FeedTraining;
import io.graphflux.train.internal.Feeding;
import io.graphflux.train.internal.Hyperparameters;
import io.graphflux.train.internal.ModelFile;
import io.graphflux.train.internal.Objective;
import io.graphflux.train.internal.Saving;
import io.graphflux.train.internal.Training;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "train",
    description = "Train a reference model on a plan's nodes, links or whole graphs, or on a feed.")
final class TrainCommand implements Runnable {
  private final Console console;

  @Spec CommandSpec spec;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin DeviceOptions deviceOptions = new DeviceOptions();

  @Option(
      names = "--conv",
      paramLabel = "sage|gcn|gin|gat",
      description = "The kind of layer (sage; for graphs gin).")
  @Nullable LayerKind kind;

  @Option(
      names = "--layers",
      paramLabel = "N",
      description = "Layers (one for each hop of --fanout; for graphs 3).")
  @Nullable Integer layers;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "Epochs to train (nodes 20, links 10, graphs 30).")
  @Nullable Integer epochs;

  @Option(
      names = "--hidden",
      paramLabel = "N",
      description = "The width of the hidden layers (64; for graphs 32).")
  @Nullable Integer hidden;

  @Option(names = "--lr", paramLabel = "RATE", description = "Adam's learning rate (0.01).")
  @Nullable Float learningRate;

  @Option(
      names = "--dropout",
      paramLabel = "SHARE",
      description = "Dropout between layers (0.5 for nodes, else 0).")
  @Nullable Float dropout;

  @Option(
      names = "--weight-decay",
      paramLabel = "RATE",
      description = "L2, added to the gradient (0.0005 for nodes, else 0).")
  @Nullable Float weightDecay;

  @Option(
      names = "--eval-fanout",
      split = ",",
      paramLabel = "N",
      description = "The fanout on val and test (that of training).")
  @Nullable List<Integer> evalFanout;

  @Option(
      names = "--eval-negatives",
      paramLabel = "K",
      description = "The negatives of each link of val and test (those of training).")
  @Nullable Integer evalNegatives;

  @Option(
      names = "--class-weights",
      split = ",",
      paramLabel = "WEIGHT",
      description = "Each class's weight in the loss; for links, of negatives and of links (1).")
  @Nullable List<Float> classWeights;

  @Option(
      names = "--positive",
      paramLabel = "CLASS",
      description = "The class that auc and auc_pr are of (the second of two).")
  @Nullable String positive;

  @Option(
      names = "--best-by",
      paramLabel = "SCORE",
      description = "The score on val that picks the best epoch (accuracy; for links auc).")
  @Nullable String bestBy;

  @Option(
      names = "--init",
      paramLabel = "MODEL",
      description = "Start from a saved model's weights, unless a --checkpoint resumes.")
  @Nullable Path init;

  @Option(
      names = {"--save", "--model"},
      paramLabel = "FILE",
      description = "Keep the model of the best epoch, or with --follow the latest, for predict.")
  @Nullable Path save;

  @Option(
      names = "--checkpoint",
      paramLabel = "FILE",
      description = "Keep the run's whole state, and resume from it if it is there.")
  @Nullable Path checkpoint;

  @Option(
      names = "--checkpoint-every",
      paramLabel = "STEPS",
      description = "Within an epoch or a feed, save so often (once a minute).")
  int checkpointEvery;

  @Mixin FollowOptions followOptions = new FollowOptions();

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Mixin PlanOptions planOptions = new PlanOptions();

  TrainCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    followOptions.check(spec.commandLine().getParseResult(), from);
    Plan given = planOptions.plan(console, from.tuned(Plan.nodes()));
    // A wrong setting is told before any source is opened.
    amend(Hyperparameters.defaultsFor(given));
    Saving saving = new Saving(save, checkpoint, checkpointEvery);
    Flow flow = from.flow();
    if (flow.share().worldSize() > 1) {
      throw new IllegalArgumentException(
          "train exchanges no gradients, so each rank would learn a model of its own from a share"
              + " of the seeds. Leave out --rank and --world-size, or use PyTorch's DDP on"
              + " GraphFlux's Python loaders.");
    }
    try (ModelFile start = init == null ? null : ModelFile.open(init)) {
      if (followOptions.follow) {
        FeedTraining.Options options = followOptions.options(this::amend, start, from.from);
        try (FollowRun run = new FollowRun(console, options, saving, json)) {
          run.follow(from, deviceOptions);
        }
      } else {
        from.refuseStart("train resumes from its --checkpoint.");
        from.use(source -> trainEpochs(deviceOptions.feeding(source, flow), given, start, saving));
      }
    }
  }

  private void trainEpochs(Feeding feeding, Plan given, @Nullable ModelFile start, Saving saving) {
    Plan plan = PlanOptions.forGraph(given, feeding.source().info());
    Hyperparameters usual = Hyperparameters.defaultsFor(plan);
    train(
        console,
        new Training(feeding, plan, new Training.Evaluation(evalFanout, evalNegatives), start),
        amend(start == null ? usual : usual.shapedLike(start)),
        saving,
        json);
  }

  private Hyperparameters amend(Hyperparameters usual) {
    return new Hyperparameters(
        Objects.requireNonNullElse(kind, usual.kind()),
        Objects.requireNonNullElse(layers, usual.layers()),
        Objects.requireNonNullElse(hidden, usual.hidden()),
        Objects.requireNonNullElse(learningRate, usual.learningRate()),
        Objects.requireNonNullElse(dropout, usual.dropout()),
        Objects.requireNonNullElse(weightDecay, usual.weightDecay()),
        Objects.requireNonNullElse(epochs, usual.epochs()),
        new Objective(Objects.requireNonNullElse(classWeights, List.of()), positive, bestBy));
  }

  static void train(
      Console console, Training training, Hyperparameters settings, Saving saving, boolean json) {
    String metric = settings.objective().metric(training.task());
    Training.Result result;
    try (ProgressBar progress = new ProgressBar(console)) {
      result =
          training.run(settings, saving, new TrainingProgress(progress, settings.epochs(), metric));
    }
    if (Double.isNaN(result.testScore()) && training.canEvaluate()) {
      console.notice(
          "There is no test "
              + metric
              + ", since the graph has no labelled split test. Run graphflux split"
              + (training.task().isOfLinks() ? " --links." : "."));
    }
    Report report = new Report();
    addScores(report, "test", result.testScores());
    addScores(report, "val", result.valScores());
    report
        .count("best_epoch", "best epoch", result.best().index() + 1)
        .share("last_val_" + metric, "last val " + metric, result.last().valScore())
        .seconds("epoch_seconds", "an epoch", result.pace().epochSeconds())
        .rate("batches_per_s", "batches/s", result.pace().batchesPerSecond())
        .count("edges_per_s", "edges/s", Math.round(result.pace().edgesPerSecond()))
        .bytes("bytes_per_batch", "bytes a batch", result.pace().bytesPerBatch())
        .share("loader_wait_share", "share spent waiting", result.pace().loaderWaitShare())
        .text("bottleneck", "bottleneck", result.pace().bottleneck())
        .text("sampled_on", "sampled on", result.pace().sampledOn().toString())
        .print(console, json);
  }

  private static void addScores(Report report, String split, Map<String, Double> scores) {
    scores.forEach(
        (name, score) ->
            report.share(split + "_" + name, split + " " + name.replace('_', ' '), score));
  }
}
