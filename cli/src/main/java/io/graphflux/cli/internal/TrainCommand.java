package io.graphflux.cli.internal;

import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.train.internal.Hyperparameters;
import io.graphflux.train.internal.NodeTraining;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "train",
    description = "Train GraphSAGE to predict y from x, with a layer for each hop.")
final class TrainCommand implements Runnable {
  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin PlanOptions planOptions = new PlanOptions();

  @Option(names = "--epochs", paramLabel = "N", description = "Epochs to train (20).")
  int epochs = 20;

  @Option(
      names = "--hidden",
      paramLabel = "N",
      description = "The width of the hidden layers (64).")
  int hidden = 64;

  @Option(names = "--lr", paramLabel = "RATE", description = "Adam's learning rate (0.01).")
  float learningRate = 0.01f;

  @Option(names = "--dropout", paramLabel = "SHARE", description = "Dropout between layers (0.5).")
  float dropout = 0.5f;

  @Option(
      names = "--weight-decay",
      paramLabel = "RATE",
      description = "L2, added to the gradient (0.0005).")
  float weightDecay = 5e-4f;

  @Option(
      names = "--eval-fanout",
      split = ",",
      paramLabel = "N",
      description = "The fanout on val and test (that of training).")
  @Nullable List<Integer> evalFanout;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  TrainCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    Hyperparameters settings =
        new Hyperparameters(hidden, learningRate, dropout, weightDecay, epochs);
    Plan plan = planOptions.plan(console);
    Flow flow = from.flow();
    from.use(
        source ->
            train(
                console,
                new NodeTraining(
                    source, PlanOptions.forGraph(plan, source.info()), evalFanout, flow),
                settings,
                json));
  }

  static void train(
      Console console, NodeTraining training, Hyperparameters settings, boolean json) {
    NodeTraining.Result result;
    try (ProgressBar progress = new ProgressBar(console)) {
      result = training.run(settings, new TrainingProgress(progress, settings.epochs()));
    }
    if (Double.isNaN(result.testAccuracy())) {
      console.notice(
          "There is no test accuracy, since the graph has no labelled split test. Run graphflux"
              + " split.");
    }
    new Report()
        .share("test_accuracy", "test accuracy", result.testAccuracy())
        .share("val_accuracy", "val accuracy", result.best().valAccuracy())
        .count("best_epoch", "best epoch", result.best().index() + 1)
        .seconds("epoch_seconds", "an epoch", result.epochSeconds())
        .rate("batches_per_s", "batches/s", result.batchesPerSecond())
        .count("edges_per_s", "edges/s", result.edgesPerSecond())
        .share("loader_wait_share", "share spent waiting", result.loaderWaitShare())
        .print(console, json);
  }
}
