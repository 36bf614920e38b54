package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.PredictionWriter;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.train.internal.ModelFile;
import io.graphflux.train.internal.Prediction;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "predict",
    description = "Write a saved model's scores or embeddings, one row per seed.",
    footer = "%nPlan flags override the plan that the model was evaluated with.")
final class PredictCommand implements Runnable {
  private final Console console;

  @Mixin SourceOptions from = new SourceOptions();
  @Mixin DeviceOptions deviceOptions = new DeviceOptions();

  @Option(
      names = "--model",
      required = true,
      paramLabel = "FILE",
      description = "A file that train --save wrote.")
  @Nullable Path model;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "The .csv or .parquet file to write or replace.")
  @Nullable Path out;

  @Option(names = "--embeddings", description = "Write embeddings instead of scores.")
  boolean embeddings;

  @Mixin PlanOptions planOptions = new PlanOptions();

  PredictCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    try (ModelFile file = ModelFile.open(requireNonNull(model))) {
      Plan plan = planOptions.plan(console, from.tuned(file.plan()));
      from.refuseStart("predict writes every seed.");
      Flow flow = from.flow();
      from.use(
          source ->
              write(
                  new Prediction(deviceOptions.feeding(source, flow), file, plan),
                  requireNonNull(out)));
    }
  }

  private void write(Prediction prediction, Path target) {
    long rows;
    try (ProgressBar progress = new ProgressBar(console);
        PredictionWriter writer =
            PredictionWriter.create(target, prediction.plan(), prediction.graph())
                .notices(progress::notice)) {
      prediction.run(
          embeddings,
          progress::notice,
          (batch, values, batchCount) -> {
            writer.write(batch, values);
            progress.show(
                "batch " + (batch.number() + 1) + "/" + batchCount,
                (batch.number() + 1.0) / batchCount);
          });
      progress.show("writing " + target, Double.NaN);
      rows = writer.finish();
    }
    console.notice(
        "Wrote the "
            + (embeddings ? "embeddings" : "scores")
            + " of "
            + prediction.describeSeeds(rows)
            + " to "
            + target
            + ".");
  }
}
