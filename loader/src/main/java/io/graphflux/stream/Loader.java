package io.graphflux.stream;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.internal.Startup;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Correction;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.PullFlux;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.window.Budget;
import io.graphflux.stream.internal.window.Meters;
import io.graphflux.stream.internal.window.RankSchedule;
import io.graphflux.stream.internal.window.Timings;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Streams a plan's batches in order. It runs at most one window ahead of the trainer, and holds at
 * most its memory budget. Epochs count from 0, and any of them can be streamed any number of times.
 *
 * <p>Whoever makes a loader closes it, which leaves its graph open. Any number of threads may share
 * it, and streams that run at once share its budget. {@link #forEach} and {@link #map} close each
 * batch; the subscriber of any other stream does, as {@link #epochs} says.
 */
public final class Loader implements AutoCloseable {
  private static final AtomicLong LOADERS = new AtomicLong();

  private final BatchSource.Epochs source;
  private final Budget budget;
  private final Flow flow;
  private final BatchOrigin origin;

  private Loader(BatchSource.Epochs source, Flow flow) {
    this.source = source;
    this.flow = flow;
    origin = new BatchOrigin(flow, source, source.batches()::features, () -> this::presample);
    Tags tags = Tags.of("loader", Long.toString(LOADERS.getAndIncrement()));
    budget =
        new Budget(
            flow.memory(),
            flow.window(),
            flow.stallTimeout(),
            new Meters(
                flow.registry().orElseGet(CompositeMeterRegistry::new), "graphflux.loader", tags));
  }

  /** Samples a graph on threads of this process, with {@link Flow#defaults}. */
  public static Loader of(Graph graph, Plan plan) {
    return of(graph, plan, Flow.defaults());
  }

  public static Loader of(Graph graph, Plan plan, Flow flow) {
    return of(SampleSource.of(graph), plan, flow);
  }

  /** For {@link Plan#graphs}; any other plan samples the {@link GraphList#union}. */
  public static Loader of(GraphList graphs, Plan plan) {
    return of(graphs.union(), plan);
  }

  public static Loader of(GraphList graphs, Plan plan, Flow flow) {
    return of(graphs.union(), plan, flow);
  }

  /** As {@link #of(SampleSource, Plan, Flow)}, with {@link Flow#defaults}. */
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

  /** The number of batches in each epoch, for all ranks together. */
  public long batchCount() {
    return source.batchCount();
  }

  /** What the plan check found that you should know, such as the types that have no time. */
  public List<String> notices() {
    return source.notices().stream().map(Setting::spell).toList();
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
    return stream(startOf(first, end), end, batch -> batch);
  }

  /**
   * As {@link #epochs}, from a position on. No earlier batch is made.
   *
   * @throws IllegalArgumentException if the position is of another plan, or the graph has changed
   *     where the plan reads it
   */
  public Flux<Batch> resume(Position position, long endEpoch) {
    return stream(checked(position), endEpoch, batch -> batch);
  }

  /** The position of one of this loader's batches. */
  public Position position(long epoch, long number) {
    if (epoch < 0 || number < 0 || number > batchCount()) {
      throw new IllegalArgumentException(
          "There is no batch "
              + epoch
              + ":"
              + number
              + ": an epoch has "
              + batchCount()
              + ", counted from 0.");
    }
    return new Position(epoch, number, source.identity());
  }

  /**
   * Runs a step on each batch of an epoch, all on one thread of the subscription's own, and closes
   * the batch before the step's result is signalled.
   */
  public <R> Flux<R> map(long epoch, Function<? super Batch, ? extends R> step) {
    return stream(
        startOf(epoch, epoch + 1),
        epoch + 1,
        batch -> {
          try (batch) {
            return requireNonNull(step.apply(batch), "The step returned null");
          }
        });
  }

  /**
   * Runs a step on each batch of an epoch, on the calling thread, and closes each batch after it.
   * If the step throws, the stream ends, its batches are freed, and this throws the same.
   */
  public void forEach(long epoch, Consumer<? super Batch> step) {
    forEach(epoch, epoch + 1, step);
  }

  /**
   * As {@link #forEach(long, Consumer)}, from epoch {@code first} up to, and not including, {@code
   * end}, with no pause between the epochs.
   */
  public void forEach(long first, long end, Consumer<? super Batch> step) {
    forEach(startOf(first, end), end, step);
  }

  /**
   * As {@link #forEach(long, long, Consumer)}, from a position on, on the terms of {@link #resume}.
   */
  public void forEach(Position position, long endEpoch, Consumer<? super Batch> step) {
    Pull.forEach(() -> open(position, endEpoch), step);
  }

  /** The memory of this loader's blocks now: in the making, queued, handed out and idle. */
  public long heldBytes() {
    return budget.pool().held();
  }

  /**
   * How many batches it makes ahead now: the flow's window, or else what it has tuned itself to.
   */
  public int window() {
    return budget.window();
  }

  /** The most that {@link #heldBytes} has been. */
  public long peakBytes() {
    return budget.pool().peak();
  }

  /**
   * Fails any running stream and frees the pool. Batches that were handed out stay valid.
   *
   * <p>If a stream was cancelled before it could tell that its store is damaged, this throws.
   */
  @Override
  public void close() {
    budget.close();
    origin.close();
    BatchSource<?> batches = source.batches();
    try (batches) {
      if (budget.takeEndedEarly() && !Thread.currentThread().isInterrupted()) {
        checkFiles();
      }
    } catch (IllegalStateException e) {
      LoggerFactory.getLogger(Loader.class).debug("The graph was closed before its loader", e);
    }
  }

  /** Makes sure that no batch so far was made of damaged bytes, and may block. */
  @Internal
  public void checkFiles() {
    source.batches().checkFiles();
  }

  @Internal
  public SampleSchema schema() {
    return source.schema();
  }

  /** The blocks that are in the making, queued or handed out. */
  int blocksInUse() {
    return budget.pool().blocksInUse();
  }

  @Internal
  public Timings times() {
    return budget.times();
  }

  @Internal
  public Pull<Batch> open(long first, long end) {
    return open(startOf(first, end), end);
  }

  @Internal
  public Pull<Batch> open(Position position, long endEpoch) {
    return open(position, endEpoch, BatchOrigin.Destination.HOST);
  }

  /** Each request leaves out the rows that are held when it starts. */
  @Internal
  public Pull<Batch> open(Position position, long endEpoch, BatchOrigin.Destination device) {
    Optional<BatchSource<BatchSource.InEpoch>> sampler = device.sampler();
    if (sampler.isEmpty()) {
      BatchOrigin.refuseGpu(
          flow, "The batches do not go to a GPU, which " + Setting.DEVICE + " chooses.");
    }
    RankSchedule schedule =
        new RankSchedule(checked(position), endEpoch, batchCount(), flow.share());
    return budget.open(
        sampler.orElse(source.batches()), schedule, flow.isOrdered(), device::offered);
  }

  @Internal
  public BatchOrigin origin() {
    return origin;
  }

  /** Spread over an epoch, since without a shuffle its first batches may be unlike the rest. */
  private Mono<SampleBlock> presample(int index, Requester order) {
    long count = batchCount();
    long number = (long) ((Integer.reverse(index) & 0xffffffffL) * 0x1p-32 * count);
    return source
        .batches()
        .sample(new BatchSource.InEpoch(index / count, number), order)
        .map(Answer::block);
  }

  private <R> Flux<R> stream(Position start, long endEpoch, Function<Batch, R> handOver) {
    return PullFlux.of(() -> open(start, endEpoch), handOver);
  }

  private Position startOf(long first, long end) {
    if (first < 0 || end < first) {
      throw new IllegalArgumentException(
          "Epochs count up from 0, so there are none from " + first + " to " + end + ".");
    }
    return position(first, 0);
  }

  /** The same place, as a position of this loader's. */
  @Internal
  public Position checked(Position position) {
    Identity saved = position.identity();
    Identity own = source.identity();
    if (!saved.plan().equals(own.plan())) {
      throw new SettingException(
          Correction.between(saved.plan(), own.plan())
              .map(
                  reason ->
                      "The position is from before a correction that changes this plan's batches: "
                          + reason
                          + ". Start from the beginning.")
              .orElse(
                  "The position is of another plan. Resume with the same plan; and if the graph"
                      + " has gained a column since, name the old ones with "
                      + Setting.COLUMNS
                      + "."));
    }
    if (!saved.reads().equals(own.reads())) {
      throw new IllegalArgumentException(
          "The position is of another graph: the edges, columns or splits that its plan reads have"
              + " changed. Start from the beginning.");
    }
    if (saved.sampler() != own.sampler()) {
      LoggerFactory.getLogger(Loader.class)
          .warn(
              "The position is of sampler version {}, and this is {}. The seeds go on in order, but"
                  + " with other draws.",
              saved.sampler(),
              own.sampler());
    }
    return position(position.epoch(), position.number());
  }
}
