package io.graphflux.feed;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.feed.internal.LocalFeed;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.internal.Startup;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.PullFlux;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Thinning;
import io.graphflux.stream.internal.window.Budget;
import io.graphflux.stream.internal.window.Meters;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Streams the batches that a feeder has recorded in a live graph, at the trainer's own pace.
 * Batches are numbered from 0, and any retained one is made again byte for byte. A follower serves
 * one rank, runs at most one window ahead, and holds at most its memory budget. A batch's epoch is
 * 0. To resume, save the number of its {@link Batch#position} with the model, and pass it to {@link
 * #follow}.
 *
 * <p>Whoever makes a follower closes it. Its streams follow the rules of {@link Loader#epochs}: the
 * subscriber closes each batch that it receives, and on cancel or error the follower frees all
 * others. Any number of threads may share it.
 */
public final class Follower implements AutoCloseable {
  private static final AtomicLong FOLLOWERS = new AtomicLong();

  private final BatchSource.Feed source;

  private final Meters meters;
  private final Budget budget;
  private final BatchOrigin origin;
  private final AtomicLong skippedBatches = new AtomicLong();
  private final AtomicLong skippedSeeds = new AtomicLong();

  Follower(BatchSource.Feed source, Flow flow) {
    this.source = source;

    meters =
        new Meters(
            flow.registry().orElseGet(CompositeMeterRegistry::new),
            "graphflux.follower",
            Tags.of("follower", Long.toString(FOLLOWERS.getAndIncrement())));
    budget = new Budget(flow.memory(), flow.window(), flow.stallTimeout(), meters);
    origin = new BatchOrigin(flow, null, source.batches()::features, this::latestBatches);
  }

  public static Follower of(LiveGraph graph) {
    return of(graph, Flow.defaults());
  }

  /** Samples on threads of this process. The graph may be the writer, or one that reads its log. */
  public static Follower of(LiveGraph graph, Flow flow) {
    return new Follower(new LocalFeed(graph.history(), checked(flow).threads()).asFeed(), flow);
  }

  public static Follower of(SampleSource workers) {
    return of(workers, Flow.defaults());
  }

  /**
   * Asks workers that serve a live graph for the batches.
   *
   * @throws IllegalArgumentException if the source is not workers, or the flow has several ranks
   */
  public static Follower of(SampleSource workers, Flow flow) {
    return new Follower(workers.openFeed(checked(flow)), flow);
  }

  static Flow checked(Flow flow) {
    Startup.checkJvm();
    BatchOrigin.refuseGpu(flow, "A GPU does not sample recorded batches.");
    if (flow.share().worldSize() > 1) {
      throw new SettingException(
          "Recorded batches are followed by one rank. Leave out " + Setting.RANK + ".");
    }
    return flow;
  }

  /**
   * The batches from a number on, without end: it waits for those that are not yet recorded. A
   * batch that is past retention fails the stream, unless the lag skips it. One that would hold an
   * erased node is passed over and counted.
   */
  public Flux<Batch> follow(long from, Lag lag) {
    return stream(from, Long.MAX_VALUE, lag);
  }

  /**
   * The batches from one number up to, and not including, another, exactly as they first were. It
   * passes over those that would hold an erased node, and fails if all would.
   */
  public Flux<Batch> replay(long from, long to) {
    return stream(from, to, Lag.every());
  }

  /** How many batches are recorded, which is the next one's number. It may ask over the network. */
  public long recorded() {
    return state().batches();
  }

  /** The number of the first batch that is still retained. It may ask over the network. */
  public long oldest() {
    return state().oldest();
  }

  /**
   * The plan that a retained batch was recorded with, without its seeds. It may ask over the
   * network.
   */
  public Plan plan(long number) {
    checkRange(number, number);
    return requireNonNull(source.plans().apply(number).single().block());
  }

  /**
   * The batches that this follower's streams skipped, which is also the metric {@code
   * graphflux.follower.skipped.batches}. The graph still has them.
   */
  public long skippedBatches() {
    return skippedBatches.get();
  }

  /**
   * The seeds of skipped batches and the seeds that were thinned away, which is also the metric
   * {@code graphflux.follower.skipped.seeds}. It may lack those of batches that were past retention
   * before a stream began.
   */
  public long skippedSeeds() {
    return skippedSeeds.get();
  }

  /** Fails any running stream. The graph stays open, and batches that were handed out valid. */
  @Override
  public void close() {
    budget.close();
    origin.close();
    source.batches().close();
  }

  private Flux<Batch> stream(long from, long to, Lag lag) {
    checkRange(from, to);
    return PullFlux.of(() -> open(from, to, lag, () -> HeldRows.NONE), batch -> batch);
  }

  @Internal
  public static void checkRange(long from, long to) {
    if (from < 0 || to < from) {
      throw new IllegalArgumentException(
          "Batches count up from 0, so there are none from " + from + " to " + to + ".");
    }
  }

  /** Each request leaves out the rows that are held when it starts. */
  @Internal
  public Pull<Batch> open(long from, long to, Lag lag, Supplier<HeldRows> held) {
    return open(from, to, lag, held, number -> {});
  }

  /** {@code onErased} is told each batch that is passed over for an erased node. */
  Pull<Batch> open(long from, long to, Lag lag, Supplier<HeldRows> held, LongConsumer onErased) {
    return new FollowerStream(
        source,
        budget,
        lag,
        new FollowerStream.Range(from, to),
        this::countSkipped,
        held,
        onErased);
  }

  @Internal
  public BatchOrigin origin() {
    return origin;
  }

  /**
   * From the latest back, and only through the newer half, which retention will not take meanwhile.
   */
  private BatchOrigin.Presamples latestBatches() {
    FeedState now = state();
    long count = Math.max(1, (now.batches() - now.oldest()) / 2);
    return (index, order) -> firstNotErased(Math.max(0, now.batches() - 1 - index % count), order);
  }

  private Mono<SampleBlock> firstNotErased(long number, Requester order) {
    return source
        .batches()
        .sample(new BatchSource.Recorded(number, Thinning.NONE), order)
        .map(Answer::block)
        .onErrorResume(ErasedException.class, erased -> firstNotErased(number + 1, order));
  }

  int window() {
    return budget.window();
  }

  private void countSkipped(long batches, long seeds) {
    skippedBatches.addAndGet(batches);
    skippedSeeds.addAndGet(seeds);
    meters.count("skipped.batches", batches);
    meters.count("skipped.seeds", seeds);
  }

  private FeedState state() {
    return requireNonNull(source.state().single().block());
  }
}
