package io.graphflux.live.internal.event;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an event holds.
 *
 * @param key the node's or the source's; of a malformed event, why it is so
 * @param destination null unless it is about an edge
 * @param filter what the edges that it names must have
 */
public record EventData(
    Kind kind,
    @Nullable String type,
    String key,
    @Nullable String destination,
    Cells values,
    Cells filter,
    boolean bothWays,
    @Nullable Origin origin) {

  /** {@code MALFORMED} is what a source could not read. It only moves the source's offset. */
  public enum Kind {
    NODE,
    EDGE,
    REMOVE,
    UPDATE,
    LABEL,
    MALFORMED
  }

  /** Where it was read, and perhaps its text there, which only a reject needs. */
  public record Origin(String source, long offset, @Nullable Supplier<String> text) {}

  public static EventData malformed(String reason, Origin origin) {
    return new EventData(Kind.MALFORMED, null, reason, null, Cells.NONE, Cells.NONE, false, origin);
  }

  public EventData withType(String name) {
    return new EventData(kind, name, key, destination, values, filter, bothWays, origin);
  }

  public EventData withValues(Cells all) {
    return new EventData(kind, type, key, destination, all, filter, bothWays, origin);
  }

  public EventData withFilter(Cells all) {
    return new EventData(kind, type, key, destination, values, all, bothWays, origin);
  }

  public EventData withBothWays() {
    return new EventData(kind, type, key, destination, values, filter, true, origin);
  }

  public EventData withOrigin(Origin place) {
    return new EventData(kind, type, key, destination, values, filter, bothWays, place);
  }

  @Override
  public String toString() {
    return Stream.of(
            kind.name().toLowerCase(Locale.ROOT),
            type == null ? "" : type,
            destination == null ? key : key + " -> " + destination,
            values.toString(),
            filter.names().length == 0 ? "" : "where " + filter)
        .filter(word -> !word.isEmpty())
        .collect(joining(" "));
  }
}
