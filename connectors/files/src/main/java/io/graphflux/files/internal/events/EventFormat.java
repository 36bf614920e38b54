package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.cell.Inference;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.live.internal.event.EventData;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes events of lines. */
public interface EventFormat {
  /**
   * JSON Lines if the first line with content opens an object, or most do, and otherwise a table.
   */
  static EventFormat of(TextLines lines, EventOptions options, GraphColumns graph) {
    List<String> start = new ArrayList<>();
    for (TextLines sample = lines.peek().get(); sample.advance(); ) {
      start.add(sample.text().strip());
    }
    start.removeIf(String::isEmpty);
    String first = start.isEmpty() ? "{" : start.get(0);
    if (first.equals("[") || first.startsWith("[{")) {
      throw new GraphFluxException(
          lines.path() + " is a JSON list. Write one object a line, as jq -c '.[]' does.");
    }
    long objects =
        start.stream().filter(text -> text.startsWith("{\"") && text.endsWith("}")).count();
    return first.startsWith("{") || 2 * objects >= start.size()
        ? new JsonEvents(lines, options)
        : new TableEvents(lines, options, graph);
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
  void infer(Object value, Inference column);

  /**
   * The event that starts at the current line, which may be a malformed one, or null if none does.
   */
  @Nullable EventData read(String source);
}
