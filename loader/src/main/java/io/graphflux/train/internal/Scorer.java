package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Computes a saved model's scores or embeddings for the seeds of batches. Any number of threads may
 * share it.
 */
public final class Scorer implements AutoCloseable {
  private final ReferenceModel model;
  private final ModelSpec spec;
  private final GraphInfo graph;

  /** For a graph that the caller has checked. */
  Scorer(ModelFile file, GraphInfo graph, NDManager manager) {
    this.graph = graph;
    spec = file.spec();
    model = file.load(0, manager);
    Arrays.stream(model.blocks()).forEach(block -> block.freezeParameters(true));
  }

  /** Checks that a file's model fits a graph, and loads it into a child of the manager. */
  public static Scorer load(
      Path path, SampleSource source, NDManager manager, Consumer<String> notices) {
    try (ModelFile file = ModelFile.open(path)) {
      GraphInfo graph = source.info();
      ModelFit fit = new ModelFit(file.spec());
      fit.checkGraph(graph);
      fit.checkNodeIds(new Feeding(source, Flow.defaults(), "cpu", false), graph, notices);
      return new Scorer(file, graph, manager);
    }
  }

  /** The model's plan, with the columns that it reads. */
  public Plan plan() {
    List<String> columns = new ArrayList<>();
    if (spec.inputs().values().stream().anyMatch(input -> input.features() > 0)) {
      columns.add(Names.FEATURES);
    }
    if (spec.edgeFeatures() > 0 && TrainingPlans.hasStoredEdgeFeatures(spec.plan(), graph)) {
      columns.add(Names.EDGE_FEATURES);
    }
    return spec.plan().columns(columns.toArray(String[]::new));
  }

  /** What a user calls each class. */
  public List<String> classes() {
    return spec.namesOrNumbers();
  }

  /** Refuses a batch of a plan that the caller has not checked. */
  public void check(Batch batch, Consumer<String> notices) {
    try {
      new ModelFit(spec).checkBatch(batch, notices);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + " Sample with the model's plan().", e);
    }
  }

  /**
   * Each seed's probabilities, of each class or of being a link.
   *
   * @param seedColumns from which to take any edge features, in place of the batch's seeds
   */
  public Frame scores(DeviceBatch batch, @Nullable Frame seedColumns) {
    NDArray logits = model.logits(batch, edgeFeatures(batch.batch(), seedColumns), false);
    Map<String, Column> columns = new LinkedHashMap<>();
    if (spec.task() == Task.LINK) {
      columns.put("score", rows(Activation.sigmoid(logits), batch));
    } else {
      Column scores = rows(logits.softmax(1), batch);
      columns.put("class", classes(logits.argMax(1).toLongArray()));
      columns.put("scores", scores);
    }
    return Frame.of(batch.batch().seeds().length(), columns);
  }

  public Frame embeddings(DeviceBatch batch) {
    return Frame.of(
        batch.batch().seeds().length(), Map.of("embedding", rows(model.embed(batch), batch)));
  }

  private @Nullable Column edgeFeatures(Batch batch, @Nullable Frame given) {
    ModelFit fit = new ModelFit(spec);
    if (given == null || spec.edgeFeatures() == 0) {
      fit.checkEdgeFeatures(batch.seeds());
      return null;
    }
    if (given.length() != batch.seeds().length()) {
      throw new IllegalArgumentException(
          "The batch has "
              + batch.seeds().length()
              + " seeds, and their columns have "
              + given.length()
              + " rows.");
    }
    Frame made = TableFeatures.made(given, spec.seeds(), graph).orElse(given);
    fit.checkEdgeFeatures(made);
    return made.column(Names.EDGE_FEATURES);
  }

  private Column classes(long[] numbers) {
    List<String> names = spec.classNames();
    return names.isEmpty()
        ? Column.of(numbers)
        : Column.of(Arrays.stream(numbers).mapToObj(number -> names.get((int) number)).toList());
  }

  /** Any negatives come after the links, and are left out. */
  private static Column rows(NDArray values, DeviceBatch batch) {
    float[] all = finite(Torch.head(values, values, batch.batch().seeds().length()), batch);
    return values.getShape().dimension() == 1
        ? Column.of(all)
        : Column.of(all, (int) values.size(1));
  }

  /** A model's answers, unless one is NaN or infinite. */
  static float[] finite(NDArray answers, DeviceBatch batch) {
    float[] all = answers.toFloatArray();
    for (float value : all) {
      if (!Float.isFinite(value)) {
        throw new GraphFluxException(
            "The model gives "
                + value
                + " in batch "
                + batch.batch().number()
                + ". Check x for missing or huge values.");
      }
    }
    return all;
  }

  @Override
  public void close() {
    model.close();
  }
}
