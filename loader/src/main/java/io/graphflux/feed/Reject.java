package io.graphflux.feed;

import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.EventData;
import java.util.function.Supplier;

/** An event that a feeder could not take. Immutable. */
public final class Reject {
  private final String source;
  private final long offset;
  private final String reason;
  private final String text;

  /** {@code place} counts the feed's events from 0, and stands in for a missing origin. */
  Reject(EventData event, long place, String reason) {
    EventData.Origin origin = event.origin();
    source = origin == null ? "events" : origin.source();
    offset = origin == null ? place : origin.offset();
    Supplier<String> original = origin == null ? null : origin.text();
    text = original == null ? event.toString() : original.get();
    this.reason = reason;
  }

  /** The event's source, or {@code events} if it names none. */
  public String source() {
    return source;
  }

  /** Its offset there. Events that name no source are counted from 0 as the feed takes them. */
  public long offset() {
    return offset;
  }

  public String reason() {
    return reason;
  }

  /** The event as its source had it, or else in words. */
  public String text() {
    return text;
  }

  /** The place and the reason. */
  @Override
  public String toString() {
    return Messages.printable(source) + ", offset " + offset + ": " + reason;
  }
}
