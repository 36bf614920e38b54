package io.graphflux.feed;

import io.graphflux.batch.Batch;
import io.graphflux.feed.internal.LocalFeed;
import io.graphflux.live.Event;
import io.graphflux.live.internal.History;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.Pull;
import java.util.function.LongSupplier;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;

/**
 * The stream behind {@link Feeder#batches}: one {@link Ingest}, and a follower that samples the
 * batches it records.
 */
final class FeederStream implements Pull<Batch> {
  private final Ingest ingest;
  private final Follower follower;
  private final Pull<Batch> batches;

  /** How many batches may be recorded ahead of the trainer. */
  private final LongSupplier ahead;

  private long skipped;

  @SuppressWarnings(
      "FutureReturnValueIgnored") // A failure goes to the source, and so to the trainer.
  FeederStream(History history, Ingest ingest, Flow flow, Lag lag, Flux<Event> events) {
    this.ingest = ingest;
    LocalFeed source = new LocalFeed(history, flow.threads());
    follower = new Follower(source.asFeed(), flow);
    long first = history.latest().batches();

    int least = flow.window().orElse(2 * flow.threads());
    // Further ahead than retention, the feeder would expire batches that it has yet to make.
    ahead =
        () ->
            lag.slowsSource()
                ? Math.min(Math.max(least, follower.window()), history.retention().commits())
                : Long.MAX_VALUE / 2;
    batches =
        follower.open(
            first,
            Long.MAX_VALUE,
            lag,
            () -> HeldRows.NONE,
            passed -> ingest.allow(passed + 1 + ahead.getAsLong()));
    ingest.allow(first + ahead.getAsLong());
    ingest
        .start(events)
        .whenComplete(
            (counts, failure) ->
                source.end(failure == null ? new Pull.End() : Exceptions.propagate(failure)));
  }

  @Override
  public boolean hasNext() {
    return true;
  }

  @Override
  public Batch next() throws InterruptedException {
    Batch batch = batches.next();
    try {
      ingest.allow(batch.number() + 1 + ahead.getAsLong());
      if (follower.skippedSeeds() + follower.skippedBatches() > skipped) {
        skipped = follower.skippedSeeds() + follower.skippedBatches();
        ingest.count(
            counts -> counts.withSkipped(follower.skippedBatches(), follower.skippedSeeds()));
      }
      return batch;
    } catch (RuntimeException e) {
      batch.close();
      throw e;
    }
  }

  @Override
  public void release(Batch batch) {
    batch.close();
  }

  @Override
  public void close() {
    batches.close();
    ingest.stop();
    follower.close();
  }
}
