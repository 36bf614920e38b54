package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.text.ArrivingLines;
import io.graphflux.graph.internal.Names;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes events of lines. */
public interface EventFormat {
  /** Keys of a header that have a meaning of their own. */
  List<String> OWN_NAMES = List.of(EventJson.EVENT, Names.KEY, EventJson.BOTH_WAYS);

  /**
   * JSON Lines if the first line with content opens an object, or most do, and otherwise a table.
   */
  static EventFormat of(ArrivingLines lines, EventOptions options, GraphColumns graph) {
    List<String> start =
        lines.peek().stream()
            .map(line -> line.text().strip())
            .filter(text -> !text.isEmpty())
            .toList();
    String first = start.isEmpty() ? "{" : start.get(0);
    if (first.equals("[") || first.startsWith("[{")) {
      throw new GraphFluxException(
          lines.name() + " is a JSON list. Write one object a line, as jq -c '.[]' does.");
    }
    long objects =
        start.stream().filter(text -> text.startsWith("{\"") && text.endsWith("}")).count();
    return first.startsWith("{") || 2 * objects >= start.size()
        ? new JsonEvents(lines, options)
        : new TableEvents(lines, options, graph);
  }

  /** The first few events that are well formed, with values as the file has them. */
  List<EventData> sample();

  /** The columns that a header names. */
  default List<String> columns() {
    return List.of();
  }

  /** What was detected, in a line for the user. */
  String describe();

  /** Refuses at once a file whose events could not fit the graph. */
  void check();

  /** The event that starts at this line, which may be a malformed one, or null if none does. */
  @Nullable EventData read(ArrivingLines.Line line, String source);
}
