package io.graphflux.transport.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.Event;
import io.graphflux.live.internal.event.EventJson;
import io.graphflux.stream.internal.source.QueryData;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalLong;

/** A query as a request's body. */
public final class QueryJson {
  private static final List<String> KEYS =
      List.of("keys", "src", "dst", "time", "commit", "draw", "unknown", "events");
  private static final String ISOLATED = "isolated";

  private QueryJson() {}

  public static byte[] write(QueryData query) {
    ObjectNode json = Json.newObject();
    List<String> destinations = query.destinations();
    query.keys().forEach(json.putArray(destinations == null ? "keys" : "src")::add);
    if (destinations != null) {
      destinations.forEach(json.putArray("dst")::add);
    }
    for (long time : query.times()) {
      ArrayNode times = json.withArrayProperty("time");
      if (query.dates()) {
        times.add(Instant.EPOCH.plus(time, ChronoUnit.MICROS).toString());
      } else {
        times.add(time);
      }
    }
    query.commit().ifPresent(commit -> json.put("commit", commit));
    json.put("draw", query.draw());
    if (query.isolates()) {
      json.put("unknown", ISOLATED);
    }
    query.events().stream()
        .flatMap(event -> event.data().singles().stream())
        .forEach(event -> json.withArrayProperty("events").add(EventJson.write(event)));
    byte[] body = json.toString().getBytes(UTF_8);
    if (body.length > Bodies.LARGEST) {
      throw new IllegalArgumentException(tooLarge());
    }
    return body;
  }

  public static String tooLarge() {
    return "A query for workers takes at most " + Messages.bytes(Bodies.LARGEST) + ". Split it.";
  }

  /**
   * Reads a body.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static QueryData read(byte[] body) {
    try {
      return read(Json.parse(body).allowOnly(KEYS));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("The query is not valid: " + Messages.clause(e) + ".", e);
    }
  }

  private static QueryData read(Json json) {
    boolean ofLinks = json.get("src").isPresent() || json.get("dst").isPresent();
    if (ofLinks && json.get("keys").isPresent()) {
      throw new IllegalArgumentException("give either keys, or src and dst");
    }
    String unknown = json.get("unknown").optional(Json::text).orElse("error");
    if (!unknown.equals("error") && !unknown.equals(ISOLATED)) {
      throw new IllegalArgumentException("\"unknown\" must be error or isolated");
    }
    List<Json> times =
        json.get("time")
            .optional(time -> time.isList() ? time.list(each -> each) : List.of(time))
            .orElse(List.of());
    boolean dates = !times.isEmpty() && times.get(0).isText();
    return new QueryData(
        json.get(ofLinks ? "src" : "keys").list(QueryJson::key),
        ofLinks ? json.get("dst").list(QueryJson::key) : null,
        times.stream().map(time -> dates ? date(time.text()) : time.int64()).toList(),
        dates,
        json.get("commit")
            .optional(commit -> OptionalLong.of(commit.int64()))
            .orElse(OptionalLong.empty()),
        json.get("draw").optional(Json::int64).orElse(0L),
        json.get("events")
            .optional(events -> events.list(event -> new Event(EventJson.read(event.node()))))
            .orElse(List.of()),
        unknown.equals(ISOLATED));
  }

  private static String key(Json key) {
    return key.isText() ? key.text() : Long.toString(key.int64());
  }

  private static long date(String text) {
    try {
      return QueryData.micros(Instant.parse(text));
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "the time " + Messages.quote(text) + " is not like 2024-05-01T12:00:00Z", e);
    }
  }
}
