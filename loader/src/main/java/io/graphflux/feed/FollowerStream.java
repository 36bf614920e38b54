package io.graphflux.feed;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Thinning;
import io.graphflux.stream.internal.window.Budget;
import io.graphflux.stream.internal.window.RankSchedule;
import io.graphflux.stream.internal.window.Window;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * One stream of a {@link Follower}: it prefetches recorded batches, and skips or thins them as its
 * {@link Lag} says. With {@link Lag#latest} it requests one batch at a time, since a prefetched one
 * would be stale.
 */
final class FollowerStream implements Pull<Batch>, BatchSource<BatchSource.InEpoch> {
  private static final Identity RECORDING = new Identity("feed", "feed", DrawKeys.SAMPLER_VERSION);
  private static final long UNKNOWN = -1;

  private final Feed source;
  private final Budget budget;

  private final Lag lag;
  private final long end;
  private final Tally tally;
  private final LongConsumer onErased;
  private final Supplier<HeldRows> held;

  /** Chosen once, so that a batch that is made again for want of memory is the same. */
  private final Map<Long, Thinning> thinnings = new ConcurrentHashMap<>();

  private final Map<Long, Answer.InFeed> made = new ConcurrentHashMap<>();
  private long next;
  private long seedsBeforeNext;
  private @Nullable Window window;
  private boolean closed;
  private boolean hasGiven;
  private boolean hasWarned;

  /** Set if the last batch was passed over. A hand-off asks again, and must get the same. */
  private @Nullable RuntimeException ending;

  /** The numbers from one up to, and not including, another. */
  record Range(long from, long end) {}

  /** Is told what the trainer did not get. */
  interface Tally {
    void skipped(long batches, long seeds);
  }

  FollowerStream(
      Feed source,
      Budget budget,
      Lag lag,
      Range range,
      Tally tally,
      Supplier<HeldRows> held,
      LongConsumer onErased) {
    this.onErased = onErased;
    this.held = held;
    this.source = source;
    this.budget = budget;

    this.lag = lag;
    end = range.end;
    this.tally = tally;
    next = range.from;
    seedsBeforeNext = next == 0 ? 0 : UNKNOWN;
  }

  @Override
  public boolean hasNext() {
    return next < end || ending != null;
  }

  @Override
  public Batch next() throws InterruptedException {
    Batch batch = nextNotErased();
    hasGiven = true;
    Answer.InFeed sample = requireNonNull(made.remove(batch.number()));
    double keep = requireNonNull(thinnings.remove(batch.number())).keep();
    long passed = seedsBeforeNext == UNKNOWN ? 0 : sample.seedsBefore() - seedsBeforeNext;
    tally.skipped(batch.number() - next, passed + sample.recordedSeeds() - batch.seeds().length());
    next = batch.number() + 1;
    seedsBeforeNext = sample.seedsBefore() + sample.recordedSeeds();
    return keep < 1 ? batch.thinnedTo(keep) : batch;
  }

  private Batch nextNotErased() throws InterruptedException {
    while (ending == null) {
      long number = lag.skips() ? latest() : next;
      try {
        return lag.skips() ? only(number) : window(next, end).next();
      } catch (ErasedException e) {
        pass(number, e);
      }
    }
    throw ending;
  }

  /** A window that has failed gives no more, so the batches after this one are asked for again. */
  private void pass(long number, ErasedException cause) {
    boolean isLast = number + 1 >= end;
    if (!hasWarned && (hasGiven || !isLast)) {
      hasWarned = true;
      LoggerFactory.getLogger(Follower.class)
          .warn(
              "Batch {} would hold a node that was erased. It and any further such batches are"
                  + " skipped.",
              number);
    }
    tally.skipped(number + 1 - next, 0);
    next = number + 1;
    thinnings.remove(number);
    onErased.accept(number);
    dropWindow();
    if (isLast) {
      ending = hasGiven ? new Pull.End() : cause;
    }
  }

  private void dropWindow() {
    Window open;
    synchronized (this) {
      open = window;
      window = null;
    }
    if (open != null) {
      open.close();
    }
  }

  /** The number of the batch to take. */
  private long latest() throws InterruptedException {
    FeedState state = requireNonNull(source.state().block());
    long latest = state.batches() - 1;
    if (latest > next && seedsBeforeNext == UNKNOWN) {
      // Only a batch itself tells how many seeds came before it. Those that are gone cannot.
      long first = Math.min(Math.max(next, state.oldest()), latest);
      try {
        only(first).close();
        seedsBeforeNext = requireNonNull(made.remove(first)).seedsBefore();
      } catch (ErasedException e) {
        LoggerFactory.getLogger(Follower.class).debug("Nor can one that was erased", e);
      }
      thinnings.remove(first);
    }
    return Math.max(next, latest);
  }

  private Batch only(long number) throws InterruptedException {
    try {
      return window(number, number + 1).next();
    } finally {
      dropWindow();
    }
  }

  private synchronized Window window(long from, long to) {
    if (closed) {
      throw new IllegalStateException("The stream was cancelled.");
    }
    if (window == null) {
      RankSchedule schedule = RankSchedule.upTo(new Position(0, from, RECORDING), to);
      window = budget.open(this, schedule, true, held);
    }
    return window;
  }

  @Override
  public void release(Batch batch) {
    batch.close();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    dropWindow();
  }

  @Override
  public GraphFeatures features() {
    return source.batches().features();
  }

  @Override
  public int parallelism() {
    return source.batches().parallelism();
  }

  @Override
  public Mono<Answer> sample(InEpoch request, Requester requester) {
    long number = request.number();
    Mono<Long> behind =
        lag.adapts() ? source.state().map(state -> state.batches() - 1 - number) : Mono.just(0L);
    return behind
        .map(batches -> thinnings.computeIfAbsent(number, absent -> lag.thinning(batches)))
        .flatMap(thinning -> source.batches().sample(new Recorded(number, thinning), requester))
        .doOnNext(answer -> made.put(number, requireNonNull(answer.inFeed())));
  }
}
