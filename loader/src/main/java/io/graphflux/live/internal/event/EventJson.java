package io.graphflux.live.internal.event;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An event as a JSON object. Its keys are {@code event}, {@code type}, {@code src} and {@code dst}
 * or {@code key}, {@code where} and {@code both_ways}; any other is a column. A null is left out.
 * An array of events is a group.
 */
public final class EventJson {
  public static final String EVENT = "event";
  public static final String TYPE = "type";
  public static final String SOURCE = "src";
  public static final String DESTINATION = "dst";
  public static final String WHERE = "where";
  public static final String BOTH_WAYS = "both_ways";

  public static final Set<String> OWN_KEYS =
      Set.of(EVENT, TYPE, SOURCE, DESTINATION, Names.KEY, WHERE, BOTH_WAYS);

  private EventJson() {}

  /**
   * Reads an event with no origin.
   *
   * @throws IllegalArgumentException with the reason, if it is malformed
   */
  public static EventData read(JsonNode event) {
    if (!event.isArray()) {
      return readSingle(event);
    }
    List<EventData> members = new ArrayList<>();
    for (JsonNode member : event) {
      try {
        members.add(readSingle(member));
      } catch (IllegalArgumentException e) {
        throw inGroup(members.size(), e);
      }
    }
    return EventData.group(members);
  }

  /** The refusal of a whole group, for that of its member at a place. */
  public static IllegalArgumentException inGroup(int place, IllegalArgumentException refusal) {
    return new IllegalArgumentException(
        "Event " + (place + 1) + " of the group: " + refusal.getMessage(), refusal);
  }

  private static EventData readSingle(JsonNode object) {
    if (!object.isObject()) {
      throw new IllegalArgumentException("An event is a JSON object.");
    }
    JsonNode where = object.path(WHERE);
    JsonNode bothWays = object.path(BOTH_WAYS);
    if (object.hasNonNull(WHERE) && !where.isObject()) {
      throw new IllegalArgumentException("\"where\" must be an object.");
    }
    if (object.hasNonNull(BOTH_WAYS) && !bothWays.isBoolean()) {
      throw new IllegalArgumentException("\"both_ways\" must be true or false.");
    }
    String key = name(object, Names.KEY);
    String source = name(object, SOURCE);
    String destination = name(object, DESTINATION);
    return new EventData(
        kind(name(object, EVENT), key, source, destination),
        name(object, TYPE),
        requireNonNull(key == null ? source : key),
        destination,
        cells(object, OWN_KEYS),
        cells(where, Set.of()),
        bothWays.asBoolean(),
        null);
  }

  /**
   * The kind that a word names, or with no word the one that the keys imply.
   *
   * @throws IllegalArgumentException if the keys do not suit it
   */
  public static EventData.Kind kind(
      @Nullable String word,
      @Nullable String key,
      @Nullable String source,
      @Nullable String destination) {
    boolean ofNode = key != null;
    if (ofNode ? source != null || destination != null : source == null || destination == null) {
      throw new IllegalArgumentException("An event has either src and dst, or key.");
    }
    if (word == null) {
      return ofNode ? EventData.Kind.NODE : EventData.Kind.EDGE;
    }
    EventData.Kind kind = named(word);
    if (kind != EventData.Kind.LABEL
        && ofNode != (kind == EventData.Kind.NODE || kind == EventData.Kind.DELETE)) {
      throw new IllegalArgumentException(
          "The event "
              + Messages.quote(word)
              + (ofNode ? " needs src and dst, and no key." : " needs a key, and no src or dst."));
    }
    return kind;
  }

  private static EventData.Kind named(String word) {
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "edge" -> EventData.Kind.EDGE;
      case "node" -> EventData.Kind.NODE;
      case "remove" -> EventData.Kind.REMOVE;
      case "update" -> EventData.Kind.UPDATE;
      case "delete" -> EventData.Kind.DELETE;
      case "label" -> EventData.Kind.LABEL;
      default ->
          throw new IllegalArgumentException(
              "There is no event "
                  + Messages.quote(word)
                  + ". There are: edge, node, remove, update, delete, label.");
    };
  }

  private static @Nullable String name(JsonNode object, String key) {
    JsonNode value = object.get(key);
    if (value == null || value.isNull()) {
      return null;
    }
    if (!value.isIntegralNumber() && !(value.isTextual() && !value.textValue().isEmpty())) {
      throw new IllegalArgumentException(
          Messages.quote(key) + " must be text that is not empty, or a whole number.");
    }
    return value.asText();
  }

  private static Cells cells(JsonNode object, Set<String> leftOut) {
    List<String> names = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    for (Map.Entry<String, JsonNode> member : object.properties()) {
      if (!leftOut.contains(member.getKey()) && !member.getValue().isNull()) {
        names.add(member.getKey());
        values.add(value(member.getKey(), member.getValue()));
      }
    }
    return names.isEmpty() ? Cells.NONE : new Cells(names.toArray(String[]::new), values.toArray());
  }

  private static Object value(String column, JsonNode value) {
    if (value.isArray()) {
      List<Object> items = new ArrayList<>(value.size());
      value.forEach(item -> items.add(item.isNull() ? Double.NaN : value(column, item)));
      return items;
    }
    if (value.isIntegralNumber() && value.canConvertToLong()) {
      return value.longValue();
    }
    if (value.isFloatingPointNumber()) {
      return value.doubleValue();
    }
    if (value.isBoolean()) {
      return value.booleanValue();
    }
    if (value.isObject()) {
      throw new IllegalArgumentException(
          Messages.quote(column) + " must be a number, a boolean, text or a list, not an object.");
    }
    // An integer past int64 stays text, so that no digit of it is lost unnoticed.
    return value.asText();
  }

  /** Parses one event's text. The {@link IllegalArgumentException} says where it is not JSON. */
  public static JsonNode parse(byte[] text) {
    try {
      return Json.parse(text).node();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The event is " + Messages.clause(e).replace("line 1, ", "") + ".", e);
    }
  }

  /** Gives an event its origin, and what its source says of all events. */
  public static EventData completed(
      EventData event, @Nullable String type, boolean bothWays, EventData.Origin origin) {
    if (event.kind() == EventData.Kind.GROUP) {
      return EventData.group(
          event.members().stream().map(each -> completed(each, type, bothWays, origin)).toList());
    }
    return new EventData(
        event.kind(),
        event.type() == null ? type : event.type(),
        event.key(),
        event.destination(),
        event.values(),
        event.filter(),
        event.bothWays() || (bothWays && event.destination() != null),
        origin);
  }

  /** Writes all but the origin, of an event that is no group. */
  public static ObjectNode write(EventData event) {
    ObjectNode object = Json.newObject().put(EVENT, event.kind().name().toLowerCase(Locale.ROOT));
    if (event.type() != null) {
      object.put(TYPE, event.type());
    }
    if (event.destination() == null) {
      object.put(Names.KEY, event.key());
    } else {
      object.put(SOURCE, event.key()).put(DESTINATION, event.destination());
    }
    for (String column : event.values().names()) {
      if (OWN_KEYS.contains(column)) {
        throw new IllegalArgumentException(
            "As JSON, an event cannot give a column called " + Messages.quote(column) + ".");
      }
    }
    put(event.values(), object);
    if (event.filter().names().length > 0) {
      put(event.filter(), object.putObject(WHERE));
    }
    return event.bothWays() ? object.put(BOTH_WAYS, true) : object;
  }

  private static void put(Cells cells, ObjectNode to) {
    for (int i = 0; i < cells.names().length; i++) {
      Object value = cells.values()[i];
      to.set(cells.names()[i], Json.tree(value instanceof Instant ? value.toString() : value));
    }
  }
}
