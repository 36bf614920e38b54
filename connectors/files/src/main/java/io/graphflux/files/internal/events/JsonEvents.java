package io.graphflux.files.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.text.ArrivingLines;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. */
final class JsonEvents implements EventFormat {
  private final ArrivingLines lines;
  private final EventOptions options;
  private final Set<String> skipped;

  JsonEvents(ArrivingLines lines, EventOptions options) {
    this.lines = lines;
    this.options = options;
    skipped =
        options.skipped == null ? Set.of() : Set.copyOf(List.of(options.skipped.split(",", -1)));
  }

  @Override
  public List<EventData> sample() {
    return lines.peek().stream()
        .map(line -> read(line, ""))
        .filter(event -> event != null && event.kind() != EventData.Kind.MALFORMED)
        .toList();
  }

  @Override
  public String describe() {
    return lines.name() + ": JSON Lines.";
  }

  @Override
  public void check() {
    if (options.features != null) {
      throw new SettingException(
          Setting.FEATURES
              + " joins the columns of a table. In JSON Lines, write the vector as a list.");
    }
  }

  @Override
  public @Nullable EventData read(ArrivingLines.Line line, String source) {
    if (line.text().isBlank()) {
      return null;
    }
    EventData.Origin origin = new EventData.Origin(source, line.number(), line);
    String flaw = line.flaw();
    if (flaw != null) {
      return EventData.malformed(flaw, origin);
    }
    try {
      JsonNode json = EventJson.parse(line.text().getBytes(UTF_8));
      if (json instanceof ObjectNode object) {
        object.remove(skipped);
      }
      return EventJson.completed(
          EventJson.read(json), options.type, options.isUndirected(), origin);
    } catch (IllegalArgumentException e) {
      return EventData.malformed(Messages.reason(e), origin);
    }
  }
}
