package io.graphflux.stream.internal.source;

import io.graphflux.live.Event;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Query}.
 *
 * @param keys of the nodes, or of the links' sources
 * @param times none, one for all seeds, or one for each
 * @param dates whether the times are microseconds since 1970, and not in the graph's unit
 */
public record QueryData(
    List<String> keys,
    @Nullable List<String> destinations,
    List<Long> times,
    boolean dates,
    OptionalLong commit,
    long draw,
    List<Event> events,
    boolean isolates) {

  public QueryData {
    keys = List.copyOf(keys);
    destinations = destinations == null ? null : List.copyOf(destinations);
    if (keys.isEmpty()) {
      throw new IllegalArgumentException("A query needs at least one seed.");
    }
    if (destinations != null && destinations.size() != keys.size()) {
      throw new IllegalArgumentException(
          "A query has "
              + keys.size()
              + " sources and "
              + destinations.size()
              + " destinations. Give equally many.");
    }
    if (times.size() > 1 && times.size() != keys.size()) {
      throw new IllegalArgumentException(
          "A query has "
              + keys.size()
              + " seeds and "
              + times.size()
              + " times. Give one time, or one for each seed.");
    }
    if (commit.orElse(0) < 0 || draw < 0) {
      throw new IllegalArgumentException("A query's commit and draw key cannot be negative.");
    }
  }

  public static QueryData of(List<String> keys, @Nullable List<String> destinations) {
    return new QueryData(
        keys, destinations, List.of(), false, OptionalLong.empty(), 0, List.of(), false);
  }

  public static long micros(Instant time) {
    try {
      return Math.addExact(
          Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1000);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("The time " + time + " is too far from 1970.", e);
    }
  }

  public QueryData withTimes(List<Long> all, boolean areDates) {
    return new QueryData(keys, destinations, all, areDates, commit, draw, events, isolates);
  }

  public QueryData withCommit(long number) {
    return new QueryData(
        keys, destinations, times, dates, OptionalLong.of(number), draw, events, isolates);
  }

  /** With a source's commit, unless it names its own. */
  public QueryData orCommit(OptionalLong number) {
    return commit.isEmpty() && number.isPresent() ? withCommit(number.getAsLong()) : this;
  }

  public QueryData withDraw(long key) {
    return new QueryData(keys, destinations, times, dates, commit, key, events, isolates);
  }

  public QueryData withMoreEvents(List<Event> more) {
    List<Event> all = Stream.concat(events.stream(), more.stream()).toList();
    return new QueryData(keys, destinations, times, dates, commit, draw, all, isolates);
  }

  public QueryData isolating() {
    return new QueryData(keys, destinations, times, dates, commit, draw, events, true);
  }
}
