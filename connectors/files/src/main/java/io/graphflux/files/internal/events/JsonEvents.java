package io.graphflux.files.internal.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.text.BadRow;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One JSON object a line, or a list of them for a group. */
final class JsonEvents implements EventFormat {
  private final TextLines lines;
  private final EventOptions options;
  private final Set<String> skipped;

  JsonEvents(TextLines lines, EventOptions options) {
    this.lines = lines;
    this.options = options;
    skipped =
        options.skipped == null ? Set.of() : Set.copyOf(List.of(options.skipped.split(",", -1)));
  }

  @Override
  public List<String> describe() {
    return List.of(lines.path() + ": JSON Lines.");
  }

  @Override
  public void infer(Object value, NewColumn column) {
    if (value instanceof String text) {
      column.addText(text);
    } else {
      column.add(value.toString(), false);
    }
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
  public @Nullable EventData read(String source) {
    String text = lines.text();
    if (text.isBlank() || text.startsWith("```")) {
      return null;
    }
    EventData.Origin origin = new EventData.Origin(source, lines.number(), () -> text);
    try {
      lines.check();
      JsonNode json = EventJson.parse(text.getBytes(UTF_8));
      for (JsonNode event : json.isArray() ? json : List.of(json)) {
        if (event instanceof ObjectNode object) {
          object.remove(skipped);
        }
      }
      return EventJson.completed(
          EventJson.read(json), options.type, options.isUndirected(), origin);
    } catch (BadRow e) {
      return EventData.malformed(e.reason(), origin);
    } catch (IllegalArgumentException e) {
      return EventData.malformed(Messages.reason(e), origin);
    }
  }
}
