package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Startup;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.SampleSchema;
import io.graphflux.stream.internal.Budget;
import io.graphflux.stream.internal.OpenSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.PullFlux;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * Streams a plan's batches in order. It runs at most one window ahead of the trainer, and holds at
 * most its memory budget. Epochs count from 0, and any of them can be streamed any number of times.
 */
public final class Loader implements AutoCloseable {
  private final OpenSource source;
  private final Budget budget;
  private final int window;

  private Loader(OpenSource source, Flow flow) {
    this.source = source;
    budget = new Budget(flow.memory(), flow.stallTimeout());
    window = flow.windowFor(source.parallelism());
  }

  public static Loader of(Graph graph, Plan plan) {
    return of(graph, plan, Flow.defaults());
  }

  public static Loader of(Graph graph, Plan plan, Flow flow) {
    return of(SampleSource.of(graph), plan, flow);
  }

  public static Loader of(GraphList graphs, Plan plan) {
    return of(graphs.union(), plan);
  }

  public static Loader of(GraphList graphs, Plan plan, Flow flow) {
    return of(graphs.union(), plan, flow);
  }

  public static Loader of(SampleSource source, Plan plan) {
    return of(source, plan, Flow.defaults());
  }

  /**
   * Checks the plan against the source's graph, which for workers blocks until they have answered.
   *
   * @throws IllegalArgumentException if the plan does not fit the graph
   * @throws GraphFluxException if a worker cannot serve it
   */
  public static Loader of(SampleSource source, Plan plan, Flow flow) {
    Startup.checkJvm();
    return new Loader(source.open(plan, flow), flow);
  }

  /** The graph, at the version that all batches of this loader come from. */
  public GraphInfo graph() {
    return source.graph();
  }

  /** The number of batches in each epoch. */
  public long batchCount() {
    return source.batchCount();
  }

  /** What the plan check found that you should know, such as the types that have no time. */
  public List<String> notices() {
    return source.notices();
  }

  /** The batches of one epoch, on the terms of {@link #epochs}. */
  public Flux<Batch> epoch(long epoch) {
    return epochs(epoch, epoch + 1);
  }

  /**
   * The batches of the epochs from {@code first} up to, and not including, {@code end}. They are
   * signalled on a thread of the subscription's own, on which it is safe to block.
   *
   * <p>The subscriber closes each batch that it receives. On cancel or error the loader frees all
   * others. After an operator that may drop elements, such as {@code filter} or {@code timeout},
   * add {@code doOnDiscard(Batch.class, Batch::close)}; or use {@link #map}, which leaves nothing
   * to close. Operators that queue, such as {@code publishOn}, hold batches against the budget.
   */
  public Flux<Batch> epochs(long first, long end) {
    return stream(first, end, batch -> batch);
  }

  /**
   * Runs a step on each batch of an epoch, all on one thread of the subscription's own, and closes
   * the batch before the step's result is signalled.
   */
  public <R> Flux<R> map(long epoch, Function<? super Batch, ? extends R> step) {
    return stream(
        epoch,
        epoch + 1,
        batch -> {
          try (batch) {
            return requireNonNull(step.apply(batch), "The step returned null");
          }
        });
  }

  /**
   * Runs a step on each batch of an epoch, on the calling thread, and closes each batch after it.
   */
  public void forEach(long epoch, Consumer<? super Batch> step) {
    forEach(epoch, epoch + 1, step);
  }

  /** As above, from epoch {@code first} up to {@code end}, with no pause between the epochs. */
  public void forEach(long first, long end, Consumer<? super Batch> step) {
    Pull.forEach(() -> open(first, end), step);
  }

  /** The memory of this loader's blocks now: in the making, queued, handed out and idle. */
  public long heldBytes() {
    return budget.pool().held();
  }

  /** The most that {@link #heldBytes} has been. */
  public long peakBytes() {
    return budget.pool().peak();
  }

  /** Fails any running stream and frees the pool. Batches that were handed out stay valid. */
  @Override
  public void close() {
    budget.close();
    source.close();
  }

  @Internal
  public SampleSchema schema() {
    return source.schema();
  }

  /** The blocks that are in the making, queued or handed out. */
  int blocksInUse() {
    return budget.pool().blocksInUse();
  }

  private <R> Flux<R> stream(long first, long end, Function<Batch, R> handOver) {
    checkEpochs(first, end);
    return PullFlux.of(() -> open(first, end), handOver);
  }

  @Internal
  public Pull<Batch> open(long first, long end) {
    checkEpochs(first, end);
    return budget.open(source, first, end, window);
  }

  private static void checkEpochs(long first, long end) {
    if (first < 0 || end < first) {
      throw new IllegalArgumentException(
          "Epochs count up from 0, so there are none from " + first + " to " + end + ".");
    }
  }
}
