package io.graphflux.train;

import static java.util.Objects.requireNonNullElse;

import ai.djl.ndarray.NDManager;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.Devices;
import io.graphflux.frame.Frame;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A model that {@code graphflux train} has saved, which scores the seeds of batches as {@code
 * graphflux predict} does. Make the batches with its {@link #plan}, as by {@link OnDemand}:
 *
 * <pre>{@code
 * try (Predictor model = Predictor.open(file, source);
 *     OnDemand sampler = OnDemand.of(source, model.plan());
 *     Batch batch = sampler.get(Query.nodes("ann"))) {
 *   double chanceOfClassOne = model.score(batch).column("scores").getDouble(0, 1);
 * }
 * }</pre>
 *
 * <p>The graph may grow meanwhile. The model ignores columns, node types and relations that it was
 * not made with, and a node that it has learnt no vector for has zeros.
 *
 * <p>Whoever opens it closes it. Any number of threads may share it, and they score at the same
 * time. It needs DJL's PyTorch engine.
 */
public final class Predictor implements AutoCloseable {
  private final Path file;
  private final SampleSource source;
  private final NDManager manager;
  private final Consumer<String> notices =
      Messages.once(LoggerFactory.getLogger(Predictor.class)::warn);

  /** Scoring takes it to read, and whatever frees the weights to write. */
  private final ReadWriteLock weights = new ReentrantReadWriteLock();

  private final Plan plan;
  private final List<String> classes;
  private @Nullable Scorer scorer;
  private List<Object> loadedStamp;

  private Predictor(Path file, SampleSource source, NDManager manager) {
    this.file = file;
    this.source = source;
    this.manager = manager;
    loadedStamp = stampOf(file);
    Scorer first = Scorer.load(file, source, manager, notices);
    plan = first.plan();
    classes = first.classes();
    scorer = first;
  }

  /** As {@link #open(Path, SampleSource, String)}, on the CPU. */
  public static Predictor open(Path file, SampleSource source) {
    return open(file, source, "cpu");
  }

  /**
   * Loads a model or a checkpoint, and checks it against the graph. It reads one whole model, even
   * while a trainer replaces the file. It has not been run on a GPU.
   *
   * @param source the graph that the batches will come from, which stays the caller's
   * @param device as {@link Devices#newManager} takes it
   * @throws GraphFluxException if the file is missing, damaged or no model
   * @throws IllegalArgumentException if the model does not fit the graph
   */
  public static Predictor open(Path file, SampleSource source, String device) {
    NDManager manager = Devices.newManager(device);
    try {
      return new Predictor(file, source, manager);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
  }

  /** How the model's batches are sampled, with the columns that it reads and no negatives. */
  public Plan plan() {
    return plan;
  }

  /**
   * The classes in the order of {@code scores}, by name or else by number. A model of links against
   * negatives has none.
   */
  public List<String> classes() {
    return classes;
  }

  /**
   * Gives a row for each seed: its {@code class} and {@code scores}, a probability for each class;
   * or from a model of links against negatives its {@code score}, from 0 to 1. The batch stays the
   * caller's, and the result outlives it.
   *
   * @throws IllegalArgumentException if the batch has other seeds or features than the model takes,
   *     too few hops, or a time where {@link #plan} has none or the reverse
   * @throws GraphFluxException if a score is NaN, as from a missing value in {@code x}
   */
  public Frame score(Batch batch) {
    return answer(batch, (model, tensors) -> model.scores(tensors, null));
  }

  /**
   * As {@link #score(Batch)}, for a model that classifies links by their {@code edge_attr} too,
   * which the seeds of a query lack. Any other model ignores the columns.
   *
   * @param seedColumns a row for each seed, with the raw columns that the graph makes {@code
   *     edge_attr} from, or if there are none with {@code edge_attr} itself
   */
  public Frame score(Batch batch, Frame seedColumns) {
    return answer(batch, (model, tensors) -> model.scores(tensors, seedColumns));
  }

  /** As {@link #score(Batch)}, with the one column {@code embedding}. */
  public Frame embed(Batch batch) {
    return answer(batch, Scorer::embeddings);
  }

  private Frame answer(Batch batch, BiFunction<Scorer, DeviceBatch, Frame> compute) {
    weights.readLock().lock();
    try {
      Scorer model = current();
      model.check(batch, notices);
      return batch
          .sample()
          .lifetime()
          .pinned(
              () -> {
                try (NDManager scope = manager.newSubManager()) {
                  return compute.apply(model, DeviceBatch.of(batch, scope));
                }
              });
    } finally {
      weights.readLock().unlock();
    }
  }

  /**
   * Takes the file's model if the file has been replaced, as {@code train --follow} does, and tells
   * whether it has. Otherwise it only reads the file's attributes, so it may be called often. Other
   * threads go on scoring while it loads, and each call uses one model throughout.
   *
   * <p>It throws as {@link #open} does, and also if the new model has another {@link #plan} or
   * other {@link #classes}. The old model then stays in use.
   */
  public synchronized boolean reload() {
    Scorer old = current();
    List<Object> stamp = stampOf(file);
    if (stamp.equals(loadedStamp)) {
      return false;
    }
    Scorer next = Scorer.load(file, source, manager, notices);
    if (!next.plan().equals(plan) || !next.classes().equals(classes)) {
      next.close();
      throw new IllegalArgumentException(
          file
              + " now has a model with another plan or other classes. Open a new Predictor, and"
              + " sample with its plan().");
    }
    replace(next);
    old.close();
    loadedStamp = stamp;
    return true;
  }

  /** Waits for the calls that are scoring, and frees the weights. It may be called twice. */
  @Override
  public synchronized void close() {
    replace(null);
    manager.close();
  }

  private void replace(@Nullable Scorer next) {
    weights.writeLock().lock();
    try {
      scorer = next;
    } finally {
      weights.writeLock().unlock();
    }
  }

  private Scorer current() {
    if (scorer == null) {
      throw new IllegalStateException("The Predictor is closed.");
    }
    return scorer;
  }

  /** What tells a file from the one that it replaced. */
  private static List<Object> stampOf(Path file) {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      return List.of(requireNonNullElse(now.fileKey(), ""), now.lastModifiedTime(), now.size());
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }
}
