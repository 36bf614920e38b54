package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDManager;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Trains a reference model on the batches that a feeder records: {@code train --follow}. */
public final class FeedTraining {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long REPORT_NANOS = Duration.ofSeconds(10).toNanos();

  private final FeedSource feed;
  private final Options options;
  private final Saving saving;
  private final Listener listener;
  private final Consumer<String> notices;
  private @Nullable FeedLearner run;
  private @Nullable Checkpoint checkpoint;
  private long unsavedSteps;
  private long savedAt = System.nanoTime();
  private long reportedBatches;
  private long reportedAt = System.nanoTime();

  /**
   * What a run learns, and where it starts and ends.
   *
   * @param settings gives the flags' settings, in place of any of these defaults
   * @param init the model whose weights a new run starts from, which the caller keeps open
   * @param from the first batch of a new run; if null, the oldest
   * @param limit the most batches that the run takes, with those before any restart
   * @param toEnd whether it ends with the batches that are recorded when it starts
   * @param scoreWindow how many of the latest labels the running scores are of
   */
  public record Options(
      FeedTarget target,
      UnaryOperator<Hyperparameters> settings,
      @Nullable ModelFile init,
      @Nullable Long from,
      long limit,
      boolean toEnd,
      long scoreWindow) {}

  /** Is called on the training thread. */
  public interface Listener {
    void noticed(String line);

    /** Every few seconds, while batches come. */
    void reported(Status status);

    /** Asked between batches and while none comes, once the engine has loaded. */
    boolean wantsStop();
  }

  /**
   * How far the run has come, with what it did before any restart.
   *
   * @param loss the mean of all steps
   * @param scores of this process's latest batches, each before the model learnt from it
   */
  public record Status(
      long batches, long nextBatch, long labels, double loss, Map<String, Double> scores) {}

  public FeedTraining(FeedSource feed, Options options, Saving saving, Listener listener) {
    this.feed = feed;
    this.options = options;
    this.saving = saving;
    this.listener = listener;
    notices = Messages.once(listener::noticed);
  }

  /** Learns until the run's end or a stop, and saves. The result is empty if no batch ever came. */
  public Optional<Status> run() {
    saving.checkWritable();
    try (NDManager manager = Devices.newManager(feed.graph().device());
        BatchPoller arrivals = new BatchPoller()) {
      resume(manager);
      long from = run == null ? firstBatch() : run.nextBatch();
      long end = options.toEnd() ? Math.max(from, feed.follower().recorded()) : Long.MAX_VALUE;
      DeviceLoader.of(feed.follower(), manager).replay(from, end).subscribe(arrivals);
      while (!arrivals.hasEnded() && batches() < options.limit() && !listener.wantsStop()) {
        takeAny(arrivals, manager);
        saveAndReportIfDue();
      }
      save();
      return Optional.ofNullable(run).map(FeedLearner::status);
    }
  }

  private long batches() {
    return run == null ? 0 : run.batches();
  }

  private long firstBatch() {
    long recorded = feed.follower().recorded();
    if (options.from() != null && options.from() > recorded) {
      throw new IllegalArgumentException(
          "--from " + options.from() + " is past the " + recorded + " recorded batches.");
    }
    if (recorded == 0) {
      notices.accept("No batch is recorded yet. A feed records batches when it has a plan.");
    }
    return options.from() == null ? feed.follower().oldest() : options.from();
  }

  /** What has been learnt is saved even if the stream fails, or a batch is refused. */
  private void takeAny(BatchPoller arrivals, NDManager manager) {
    try (DeviceBatch batch = arrivals.poll(POLL)) {
      if (batch != null) {
        take(batch, manager);
      }
    } catch (IllegalArgumentException | GraphFluxException e) {
      if (unsavedSteps > 0) {
        save();
      }
      throw e;
    }
  }

  private void take(DeviceBatch batch, NDManager manager) {
    if (run == null) {
      run = start(batch.batch(), manager);
    }
    try {
      run.take(batch);
    } catch (IllegalArgumentException | GraphFluxException e) {
      long number = batch.batch().number();
      String cause = "Batch " + number + ": " + Messages.reason(e);
      throw run.batches() == 0
          ? new IllegalArgumentException(cause + " Check train's flags against the feed's.", e)
          : new GraphFluxException(
              cause
                  + " If only this batch is at fault, pass the saved model as --init, with --from "
                  + (number + 1)
                  + " and a new --checkpoint.",
              e);
    }
    unsavedSteps++;
  }

  /** The first batch is saved at once, so that a restart cannot begin at another. */
  private void saveAndReportIfDue() {
    long now = System.nanoTime();
    if (saving.isDue(unsavedSteps, now - savedAt) || (unsavedSteps == 1 && batches() == 1)) {
      save();
    }
    if (run != null && batches() > reportedBatches && now - reportedAt >= REPORT_NANOS) {
      listener.reported(run.status());
      reportedBatches = batches();
      reportedAt = now;
    }
  }

  private void save() {
    if (run != null) {
      run.save(checkpoint, saving.model());
    }
    unsavedSteps = 0;
    savedAt = System.nanoTime();
  }

  private FeedLearner start(Batch first, NDManager manager) {
    GraphInfo graph = feed.graph().source().info();
    Plan plan = feed.planOf(first, graph);
    ModelFile init = options.init();
    Hyperparameters settings = settingsFor(plan, init);
    ModelSpec spec = options.target().specFor(first, plan, graph, settings);
    Learner learner =
        init == null
            ? new Learner(ReferenceModel.drawn(spec, settings.dropout(), manager), settings)
            : InitialModel.learner(init, spec, settings, feed.graph(), manager, notices);
    checkpoint = checkpointOf(settings);
    return learnerOf(graph, learner, new Progress(first.position()), settings);
  }

  private void resume(NDManager manager) {
    try (ModelFile saved = Checkpoint.find(saving.checkpoint())) {
      if (saved == null) {
        return;
      }
      Hyperparameters settings = settingsFor(saved.plan(), saved);
      Learner learner = new Learner(saved.load(settings.dropout(), manager), settings);
      GraphInfo graph = feed.graph().source().info();
      checkpoint = checkpointOf(settings);
      Progress progress =
          requireNonNull(checkpoint)
              .resume(
                  saved,
                  learner,
                  found -> {
                    new ModelFit(saved.spec()).checkGraph(graph);
                    feed.checkSameFeed(found, saved.spec(), notices);
                  },
                  found -> {});
      notices.accept(
          "Resuming from batch " + progress.position.number() + " of " + saved.path() + ".");
      run = learnerOf(graph, learner, progress, settings);
      reportedBatches = batches();
      // A kill may have come between the writes of the checkpoint and of the model.
      run.save(null, saving.model());
    }
  }

  private Hyperparameters settingsFor(Plan plan, @Nullable ModelFile shape) {
    Hyperparameters usual = Hyperparameters.defaultsFor(plan);
    return options.settings().apply(shape == null ? usual : usual.shapedLike(shape));
  }

  private @Nullable Checkpoint checkpointOf(Hyperparameters settings) {
    String flags = "--follow " + settings.flags() + options.target().flags();
    return saving.checkpoint() == null ? null : new Checkpoint(saving.checkpoint(), flags, "");
  }

  private FeedLearner learnerOf(
      GraphInfo graph, Learner learner, Progress progress, Hyperparameters settings) {
    ModelSpec spec = learner.model().spec();
    Score score = settings.objective().score(spec, options.scoreWindow());
    // Learnt vectors are added as nodes appear, so their count would not be the graph's.
    Map<String, ModelSpec.Input> inputs = new TreeMap<>(spec.inputs());
    inputs.replaceAll((type, input) -> new ModelSpec.Input(input.features(), 0));
    notices.accept(
        "The model learns "
            + spec.describeTask()
            + " from "
            + ModelSpec.describe(inputs)
            + (spec.edgeFeatures() > 0 ? " and the seeds' edge_attr." : "."));
    return new FeedLearner(feed, graph, learner, progress, score, notices);
  }
}
