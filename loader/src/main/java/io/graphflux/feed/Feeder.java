package io.graphflux.feed;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.feed.internal.EventBatcher;
import io.graphflux.feed.internal.FeedSeeds;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.internal.PullFlux;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Commits a stream of events to a live graph, and with a plan also samples a batch for each commit.
 * The stream is divided into <i>cuts</i>, by size and by time. The events of one cut make one
 * commit, and are the seeds of one batch; a cut without seeds records no batch. In a temporal plan,
 * each seed sees what had arrived before its event and happened before its time, however the stream
 * was cut. In any other plan, it sees the version before its commit. A {@link Follower} can replay
 * each batch.
 *
 * <p>Immutable: each method gives a new feeder. It does not close the graph.
 */
public final class Feeder {
  private static final int COMMIT_SIZE = 10_000;
  private static final int MOST_EVENTS = 10_000_000;
  private static final int MOST_MIXED = 1_000_000;

  private final LiveGraph graph;
  private final Settings settings;

  /** Changed only before its feeder is made. */
  private static final class Settings implements Cloneable {
    @Nullable Plan plan;
    int commitSize;
    @Nullable Duration linger;
    @Nullable Map<String, ColumnType> labels;
    int mix;
    Consumer<Reject> onReject =
        reject -> {
          throw new GraphFluxException(reject.toString());
        };
    Consumer<FeedCounts> onProgress = counts -> {};
    Flow flow = Flow.defaults();
    Lag lag = Lag.every();

    Settings copy() {
      try {
        return (Settings) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private Feeder(LiveGraph graph, Settings settings) {
    this.graph = graph;
    this.settings = settings;
  }

  /** A feeder that only grows the graph, until it is given a {@link #plan}. */
  public static Feeder of(LiveGraph graph) {
    return new Feeder(graph, new Settings());
  }

  private Feeder with(Consumer<Settings> change) {
    Settings copy = settings.copy();
    change.accept(copy);
    return new Feeder(graph, copy);
  }

  /**
   * Records batches of this plan. Its seeds are the edge events of its relation, or the node events
   * of its type, and a cut is full at its batch size. Its own seeds, shuffle and {@code dropLast}
   * are ignored.
   */
  public Feeder plan(Plan plan) {
    return with(feeder -> feeder.plan = plan);
  }

  /** The most events in a commit: by default 10,000, or the batch size if that is more. */
  public Feeder commitSize(int events) {
    return with(
        feeder -> feeder.commitSize = Messages.inRange("commit size", events, 1, MOST_EVENTS));
  }

  /** How long a cut that is not full waits for more events: 50 ms, or with a plan 1 second. */
  public Feeder linger(Duration longest) {
    if (longest.isNegative()) {
      throw new IllegalArgumentException("The linger cannot be negative, as " + longest + " is.");
    }
    return with(feeder -> feeder.linger = longest);
  }

  /**
   * Makes labels the only seeds, with these columns as seed fields. Each is sampled as the graph
   * was when the node or edge that it names came, so the batches are disjoint.
   */
  public Feeder labels(Map<String, ColumnType> columns) {
    return with(feeder -> feeder.labels = Collections.unmodifiableMap(new TreeMap<>(columns)));
  }

  /**
   * Adds to each batch so many seeds of earlier ones, by a draw from the plan's seed. Each sees
   * what it saw then, so the batches are disjoint. The seed field {@code mixed} marks them.
   */
  public Feeder mix(int olderSeeds) {
    return with(
        feeder ->
            feeder.mix = Messages.inRange("number of older seeds", olderSeeds, 0, MOST_MIXED));
  }

  /**
   * Lets the feed continue past bad events. The handler gets each before the commit that passes it,
   * and must not commit. A rejected seed makes its batch shorter. If the handler throws, as the
   * default does, the events before the bad one are committed, the source's offset stays before it,
   * and the feed fails.
   */
  public Feeder onReject(Consumer<Reject> handler) {
    return with(feeder -> feeder.onReject = handler);
  }

  /**
   * Tells the counts after each commit, and whenever the trainer skips something, one at a time.
   */
  public Feeder onProgress(Consumer<FeedCounts> listener) {
    return with(feeder -> feeder.onProgress = listener);
  }

  /**
   * The threads, window and memory of {@link #batches}, and the registry for the feed's metrics.
   */
  public Feeder flow(Flow flow) {
    return with(feeder -> feeder.flow = Follower.checked(flow));
  }

  /** What {@link #batches} does when its trainer lags; by default, {@link Lag#every}. */
  public Feeder lag(Lag lag) {
    return with(feeder -> feeder.lag = lag);
  }

  /**
   * Commits the events, and streams their batches on the terms of {@link Loader#epochs}. A plan
   * that does not fit the graph fails the stream before any event is taken. A failure of the source
   * comes after the batches before it.
   *
   * <p>However the stream ends, the events that were taken from the source are committed first, up
   * to one that stopped the feed. A cancellation waits for that, unless its thread must not block.
   * The subscriber closes each batch that it receives.
   */
  public Flux<Batch> batches(Flux<Event> events) {
    if (settings.plan == null) {
      throw new IllegalArgumentException(
          "Batches need a plan. Give the feeder one, or call record.");
    }
    return PullFlux.<Batch, Batch>of(
            () -> new FeederStream(graph.history(), ingest(), settings.flow, settings.lag, events),
            batch -> batch)
        .onErrorMap(Exceptions::unwrap);
  }

  /**
   * As {@link #batches}, but only records the batches, for followers to make. Without a plan it
   * only grows the graph. No trainer slows the source. It gives the counts once the source has
   * ended and all is committed. A cancellation or a failure commits what was taken first.
   */
  public Mono<FeedCounts> record(Flux<Event> events) {
    return Mono.defer(
        () -> {
          Ingest ingest = ingest();
          return Mono.fromFuture(ingest.start(events), true).doOnCancel(ingest::stop);
        });
  }

  private Ingest ingest() {
    History history = graph.history();
    Plan plan = settings.plan;
    FeedSeeds seeding = null;
    if (plan != null) {
      seeding = new FeedSeeds(history, plan, settings.labels, settings.mix);
      seeding.check(settings.lag.thinning(0));
    } else if (settings.labels != null || settings.mix > 0) {
      throw new IllegalArgumentException("Labels and mixing make batches, which need a plan.");
    } else {
      // A graph that only reads is refused here, before any event is taken.
      history.begin().close();
    }
    int commitSize =
        settings.commitSize > 0
            ? settings.commitSize
            : Math.max(COMMIT_SIZE, seeding == null ? 0 : seeding.batchSize());
    Duration linger =
        Objects.requireNonNullElse(settings.linger, Duration.ofMillis(plan == null ? 50 : 1000));
    return new Ingest(
        history,
        seeding,
        new EventBatcher(seeding, commitSize, linger),
        settings.onReject,
        settings.onProgress,
        settings.flow.registry());
  }
}
