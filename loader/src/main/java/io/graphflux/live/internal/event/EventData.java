package io.graphflux.live.internal.event;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The contents of an {@code Event}.
 *
 * @param key the node's or the source's; of a malformed event, why it is so
 * @param destination null unless it is about an edge
 * @param filter what the edges that it names must have
 * @param members those of a group, none of which is a group
 */
public record EventData(
    Kind kind,
    @Nullable String type,
    String key,
    @Nullable String destination,
    Cells values,
    Cells filter,
    boolean bothWays,
    @Nullable Origin origin,
    List<EventData> members) {
  /** {@code MALFORMED} is what a source could not read. It only moves the source's offset. */
  public enum Kind {
    NODE,
    EDGE,
    REMOVE,
    UPDATE,
    DELETE,
    LABEL,
    GROUP,
    MALFORMED
  }

  /** Where it was read, and perhaps its text there, which only a reject needs. */
  public record Origin(String source, long offset, @Nullable Supplier<String> text) {}

  /** One that is no group. */
  public EventData(
      Kind kind,
      @Nullable String type,
      String key,
      @Nullable String destination,
      Cells values,
      Cells filter,
      boolean bothWays,
      @Nullable Origin origin) {
    this(kind, type, key, destination, values, filter, bothWays, origin, List.of());
  }

  /** It has the origin of its last member. */
  public static EventData group(List<EventData> events) {
    List<EventData> all = events.stream().flatMap(event -> event.singles().stream()).toList();
    if (all.isEmpty()) {
      throw new IllegalArgumentException("A group needs at least one event.");
    }
    Origin last = events.get(events.size() - 1).origin;
    return new EventData(Kind.GROUP, null, "", null, Cells.NONE, Cells.NONE, false, last, all);
  }

  /** A group's members, or else itself. */
  public List<EventData> singles() {
    return kind == Kind.GROUP ? members : List.of(this);
  }

  /** How many events it counts as. */
  public int size() {
    return kind == Kind.GROUP ? members.size() : 1;
  }

  public static EventData malformed(String reason, Origin origin) {
    return new EventData(Kind.MALFORMED, null, reason, null, Cells.NONE, Cells.NONE, false, origin);
  }

  public EventData withType(String name) {
    checkSingle();
    return new EventData(kind, name, key, destination, values, filter, bothWays, origin);
  }

  public EventData withValues(Cells all) {
    checkSingle();
    return new EventData(kind, type, key, destination, all, filter, bothWays, origin);
  }

  public EventData withFilter(Cells all) {
    checkSingle();
    return new EventData(kind, type, key, destination, values, all, bothWays, origin);
  }

  public EventData withBothWays() {
    checkSingle();
    return new EventData(kind, type, key, destination, values, filter, true, origin);
  }

  public EventData withOrigin(Origin place) {
    return new EventData(kind, type, key, destination, values, filter, bothWays, place, members);
  }

  private void checkSingle() {
    if (kind == Kind.GROUP) {
      throw new IllegalArgumentException("A group has no type or values. Give them to its events.");
    }
  }

  @Override
  public String toString() {
    if (kind == Kind.GROUP) {
      return members.toString();
    }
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
