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
    description =
        "Train a reference model on nodes, links or whole graphs, or on the batches that "
            + "feed records.")
final class TrainCommand implements Runnable {
  private final Console console;

  @Spec CommandSpec spec;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin DeviceOptions deviceOptions = new DeviceOptions();

  @Option(
      names = "--conv",
      paramLabel = "sage|gcn|gin|gat",
      description = "The layer type (default: sage, or gin for whole graphs).")
  @Nullable LayerKind kind;

  @Option(
      names = "--layers",
      paramLabel = "N",
      description = "The number of layers (default: one per hop of --fanout, or 3 for graphs).")
  @Nullable Integer layers;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "Epochs to train (default: 20 for nodes, 10 for links, 30 for graphs).")
  @Nullable Integer epochs;

  @Option(
      names = "--hidden",
      paramLabel = "N",
      description = "The width of hidden layers (default: 64, or 32 for graphs).")
  @Nullable Integer hidden;

  @Option(
      names = "--lr",
      paramLabel = "RATE",
      description = "Adam's learning rate (default: 0.01).")
  @Nullable Float learningRate;

  @Option(
      names = "--dropout",
      paramLabel = "SHARE",
      description = "Dropout between layers (default: 0.5 for nodes, else 0).")
  @Nullable Float dropout;

  @Option(
      names = "--weight-decay",
      paramLabel = "RATE",
      description = "L2 penalty, added to the gradient (default: 0.0005 for nodes, else 0).")
  @Nullable Float weightDecay;

  @Option(
      names = "--eval-fanout",
      split = ",",
      paramLabel = "N",
      description = "The fanout on val and test (default: as in training).")
  @Nullable List<Integer> evalFanout;

  @Option(
      names = "--eval-negatives",
      paramLabel = "K",
      description = "Negatives per link on val and test (default: as in training).")
  @Nullable Integer evalNegatives;

  @Option(
      names = "--class-weights",
      split = ",",
      paramLabel = "WEIGHT",
      description = "Each class's weight in the loss; for links, negatives first (default: 1).")
  @Nullable List<Float> classWeights;

  @Option(
      names = "--positive",
      paramLabel = "CLASS",
      description = "The positive class for auc and auc_pr (default: the second of two).")
  @Nullable String positive;

  @Option(
      names = "--best-by",
      paramLabel = "SCORE",
      description =
          "The val score that picks the best epoch (default: accuracy, or auc for links).")
  @Nullable String bestBy;

  @Option(
      names = "--init",
      paramLabel = "MODEL",
      description = "Start from this model's weights, unless --checkpoint resumes.")
  @Nullable Path init;

  @Option(
      names = {"--save", "--model"},
      paramLabel = "FILE",
      description = "Save the best epoch's model, or with --follow the latest.")
  @Nullable Path save;

  @Option(
      names = "--checkpoint",
      paramLabel = "FILE",
      description = "Save the training state here, and resume from it if it exists.")
  @Nullable Path checkpoint;

  @Option(
      names = "--checkpoint-every",
      paramLabel = "STEPS",
      description = "Steps between checkpoints (default: once a minute).")
  int checkpointEvery;

  @Mixin FollowOptions followOptions = new FollowOptions();

  @Mixin JsonOption output = new JsonOption();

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
        try (FollowRun run = new FollowRun(console, options, saving, output.json)) {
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
        output.json);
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
