package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.frame.Column;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Online training: scores each recorded batch, and then takes a step on it. The weights depend only
 * on the batches so far, and not on when they came or how far the graph had grown by then.
 */
final class FeedLearner {
  private static final long GRAPH_NANOS = Duration.ofMinutes(1).toNanos();

  private final FeedSource feed;
  private final Learner learner;
  private final Progress progress;
  private final Score score;
  private final Consumer<String> notices;
  private GraphInfo graph;
  private long graphReadAt = System.nanoTime();

  /** The caller has checked that the model fits {@code graph}. */
  FeedLearner(
      FeedSource feed,
      GraphInfo graph,
      Learner learner,
      Progress progress,
      Score score,
      Consumer<String> notices) {
    this.feed = feed;
    this.graph = graph;
    this.learner = learner;
    this.progress = progress;
    this.score = score;
    this.notices = notices;
  }

  /** The batches that its run has taken, also before a restart. */
  long batches() {
    return progress.inFeed == null ? 0 : progress.inFeed.batches();
  }

  long nextBatch() {
    return progress.position.number();
  }

  FeedTraining.Status status() {
    return new FeedTraining.Status(
        batches(),
        nextBatch(),
        progress.labelled,
        progress.lossSum / progress.labelled,
        score.finish());
  }

  /** A batch that it refuses leaves the run fit to be saved. */
  void take(DeviceBatch tensors) {
    Batch batch = tensors.batch();
    Plan plan = check(batch);
    long[] labels = Labels.of(batch, learner.model().spec());
    String hash = FeedSource.hashOf(batch, labels);
    float[] logits = Scorer.finite(learner.model().logits(tensors, false), tensors);
    learner.model().learnAs(learner.model().spec().learningOn(plan, graph.version(), Map.of()));
    learner.grow(type -> vectorsFor(batch, type));
    learner.learn(tensors, progress);
    progress.inFeed = new Progress.InFeed(batches() + 1, batch.number(), hash);
    score.add(logits, withoutMixed(labels, batch), (int) batch.seeds().length());
  }

  /** Gives the batch's plan. */
  private Plan check(Batch batch) {
    ModelSpec spec = learner.model().spec();
    ModelFit fit = new ModelFit(spec);
    if (System.nanoTime() - graphReadAt > GRAPH_NANOS || !knowsTypesOf(batch)) {
      graph = feed.graph().source().info();
      graphReadAt = System.nanoTime();
      fit.checkGraph(graph);
    }
    Plan plan = feed.planOf(batch, graph);
    fit.checkPlan(plan, graph);
    fit.checkBatch(batch, notices);
    fit.checkEdgeFeatures(batch.seeds());
    if (spec.task() == Task.LINK && !batch.seeds().columns().containsKey(Names.NEGATIVE_VALID)) {
      throw new IllegalArgumentException(
          "The model learns links against negatives, and the batch has none.");
    }
    int hops = batch.numSampledNodes(batch.nodeTypes().get(0)).length - 1;
    if (hops != plan.spec().hops()) {
      throw new IllegalArgumentException(
          "The plan has " + plan.spec().hops() + " hops, and the batch has " + hops + ".");
    }
    return plan;
  }

  private boolean knowsTypesOf(Batch batch) {
    return graph.nodeTypes().keySet().containsAll(batch.nodeTypes());
  }

  /** A table that is too short grows by a quarter more, so that it is seldom copied. */
  private long vectorsFor(Batch batch, String type) {
    long needed = FeedTarget.idsIn(batch, type);
    long present = requireNonNull(learner.model().spec().inputs().get(type)).embedded();
    return needed > present ? needed + needed / 4 : present;
  }

  /** The model has learnt from mixed seeds before, so they count in no score. */
  private static long[] withoutMixed(long[] labels, Batch batch) {
    Column mixed = batch.seeds().columns().get(FeedTarget.MIXED);
    if (mixed == null) {
      return labels;
    }
    int seeds = (int) mixed.length();
    int negativesEach = labels.length / seeds - 1;
    long[] fresh = new long[labels.length];
    Arrays.setAll(
        fresh,
        row ->
            mixed.getLong(row < seeds ? row : (row - seeds) / negativesEach) == 0
                ? labels[row]
                : -1);
    return fresh;
  }

  /** The checkpoint goes first, so that the model is never ahead of it. */
  void save(@Nullable Checkpoint checkpoint, @Nullable Path model) {
    feed.checkFiles().run();
    if (checkpoint != null) {
      checkpoint.write(learner, progress);
    }
    if (model != null) {
      List<float[]> weights =
          learner.model().weights().stream().map(NDArray::toFloatArray).toList();
      ModelFile.write(model, learner.model().spec(), weights, Map.of(), Map.of());
    }
  }
}
