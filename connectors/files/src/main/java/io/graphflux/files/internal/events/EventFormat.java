package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.live.internal.event.EventData;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses lines of CSV or JSON Lines into events. */
public interface EventFormat {
  /**
   * JSON Lines if the first line with content opens an object or a list of them, or most do, and
   * otherwise a table.
   */
  static EventFormat of(TextLines lines, EventOptions options, GraphColumns graph) {
    List<String> start = new ArrayList<>();
    for (TextLines sample = lines.peek().get(); sample.advance(); ) {
      start.add(sample.text().strip());
    }
    start.removeIf(String::isEmpty);
    String first = start.isEmpty() ? "{" : start.get(0);
    if (first.equals("[") || (first.startsWith("[") && opensJson(first) && isContinued(start))) {
      throw new GraphFluxException(
          lines.path()
              + " is a JSON list over several lines. Write one event a line, as jq -c '.[]' does.");
    }
    long events =
        start.stream()
            .filter(
                text ->
                    opensJson(text)
                        && text.contains("\"")
                        && (text.endsWith("}") || text.endsWith("]")))
            .count();
    return opensJson(first) || 2 * events >= start.size()
        ? new JsonEvents(lines, options)
        : new TableEvents(lines, options, graph);
  }

  private static boolean opensJson(String line) {
    return line.startsWith("{")
        || (line.startsWith("[") && line.substring(1).stripLeading().startsWith("{"));
  }

  /** Whether a list that the first line opens goes on in the second. */
  private static boolean isContinued(List<String> start) {
    String first = start.get(0);
    return first.endsWith(",")
        || first.endsWith("{")
        || (start.size() > 1 && start.get(1).startsWith(","));
  }

  /** The columns that a header names. */
  default List<String> columns() {
    return List.of();
  }

  /** What was detected, in lines for the user. */
  List<String> describe();

  /** Refuses at once a file whose events could not fit the graph. */
  void check();

  /** Refuses a file that is no graph of one node type and one relation. It reads all lines. */
  default void checkHomogeneous() {}

  /** Counts a value of an event that was read for no graph. */
  void infer(Object value, NewColumn column);

  /**
   * The event that starts at the current line, which may be a malformed one, or null if none does.
   */
  @Nullable EventData read(String source);
}
