package io.graphflux.feed.internal;

import io.graphflux.live.internal.event.EventData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Divides a stream of events into cuts, each of which becomes one commit. A cut ends at a number of
 * events, a number of seeds, or a timeout. A group is never divided, so one that is too large is a
 * cut of its own.
 */
public final class EventBatcher {
  private final EventBuffer intake;
  private final @Nullable FeedSeeds seeding;
  private final int mostEvents;
  private final int mostSeeds;
  private final long lingerNanos;
  private EventBuffer.Run run = new EventBuffer.Run(List.of(), 0);
  private int taken;

  public EventBatcher(@Nullable FeedSeeds seeding, int mostEvents, Duration linger) {
    this.seeding = seeding;
    this.mostEvents = mostEvents;
    mostSeeds = seeding == null ? Integer.MAX_VALUE : seeding.batchSize();
    lingerNanos = TimeUnit.NANOSECONDS.convert(linger);
    intake =
        new EventBuffer((int) Math.min(2L * Math.min(mostEvents, mostSeeds), Integer.MAX_VALUE));
  }

  public EventBuffer intake() {
    return intake;
  }

  /** Waits for the next cut, which is empty only at the end. */
  public List<EventData> next() throws InterruptedException {
    if (taken == run.events().size()) {
      run = intake.take();
      taken = 0;
    }
    // Time spent waiting for a trainer must not cut its batches short.
    long start = seeding == null ? run.arrival() : System.nanoTime();
    List<EventData> cut = new ArrayList<>();
    int seeds = 0;
    int events = 0;
    while (!run.events().isEmpty()) {
      while (taken < run.events().size()) {
        EventData event = run.events().get(taken);
        events += event.size();
        seeds += seeding == null ? 0 : seeding.seedsIn(event);
        if (!cut.isEmpty() && (events > mostEvents || seeds > mostSeeds)) {
          return cut;
        }
        cut.add(event);
        taken++;
        if (events >= mostEvents || seeds >= mostSeeds) {
          return cut;
        }
      }
      run =
          intake.take(
              Math.min(mostEvents - events, mostSeeds - seeds),
              lingerNanos - (System.nanoTime() - start));
      taken = 0;
    }
    return cut;
  }
}
