package io.graphflux.cli.internal;

import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.feed.Follower;
import io.graphflux.live.LiveGraph;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.FeedSource;
import io.graphflux.train.internal.FeedTraining;
import io.graphflux.train.internal.Feeding;
import io.graphflux.train.internal.Saving;
import java.util.Locale;
import java.util.Optional;

/** Runs {@code train --follow} until its end or a signal, and prints how it goes. */
final class FollowRun implements FeedTraining.Listener, AutoCloseable {
  private final StopRequest stop = new StopRequest();
  private final Console console;
  private final FeedTraining.Options options;
  private final Saving saving;
  private final boolean json;

  FollowRun(Console console, FeedTraining.Options options, Saving saving, boolean json) {
    this.console = console;
    this.options = options;
    this.saving = saving;
    this.json = json;
  }

  void follow(SourceOptions from, DeviceOptions device) {
    if (from.store == null) {
      Feeding workers = device.feeding(from.workerOptions.workers(), from.flow());
      try (Follower follower = Follower.of(workers.source(), workers.flow())) {
        // Workers check each answer.
        train(new FeedSource(follower, workers, () -> {}));
      }
    } else {
      try (LiveGraph graph = LiveGraph.read(from.store, from.flowOptions.preload)) {
        Feeding local = device.feeding(SampleSource.of(graph), from.flow());
        try (Follower follower = Follower.of(graph, local.flow())) {
          train(new FeedSource(follower, local, () -> graph.history().checkFiles(FileCheck.READ)));
        }
      }
    }
    stop.succeeded();
  }

  private void train(FeedSource feed) {
    Optional<FeedTraining.Status> end = new FeedTraining(feed, options, saving, this).run();
    if (end.isEmpty() && !stop.isMade()) {
      throw new GraphFluxException(
          feed.follower().skippedBatches() > 0
              ? "Every recorded batch would hold an erased node, and was skipped. Leave out"
                  + " --to-end to wait for another."
              : "There is no recorded batch to learn from. Feed with a plan, or leave out --to-end"
                  + " to wait for one.");
    }
    end.ifPresent(status -> print(status, feed.follower().skippedBatches()));
  }

  private void print(FeedTraining.Status status, long skipped) {
    Report report = new Report();
    status.scores().forEach((name, score) -> report.share(name, name.replace('_', ' '), score));
    report
        .share("loss", "loss", status.loss())
        .count("batches", "batches", status.batches())
        .count("labels", "labels", status.labels())
        .count("skipped_batches", "skipped batches", skipped)
        .count("next_batch", "next batch", status.nextBatch())
        .print(console, json);
  }

  @Override
  public void noticed(String line) {
    console.notice(line);
  }

  @Override
  public void reported(FeedTraining.Status status) {
    console.notice(
        status.scores().entrySet().stream()
            .filter(score -> !score.getValue().isNaN())
            .map(score -> String.format(Locale.ROOT, "  %s %.3f", score.getKey(), score.getValue()))
            .collect(joining("", "batch " + (status.nextBatch() - 1), "")));
  }

  @Override
  public boolean wantsStop() {
    return stop.isMade();
  }

  @Override
  public void close() {
    stop.close();
  }
}
