package io.graphflux.files.internal.events;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.text.ArrivingLines;
import io.graphflux.files.internal.text.ArrivingTable;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One event a row. A plain edge table gives edges. */
final class TableEvents implements EventFormat {
  private final ArrivingTable table;
  private final EventOptions options;
  private final EventHeader header;
  private final CellValues reader;
  private final String[] valueNames;
  private final String[] filterNames;

  TableEvents(ArrivingLines lines, EventOptions options, GraphColumns graph) {
    this.options = options;
    // A column such as x is as likely to be a key in a first row of data.
    Stream<String> telling =
        graph.byName(true, true).keySet().stream().filter(name -> name.length() > 1);
    table =
        new ArrivingTable(lines, options.text, Stream.concat(OWN_NAMES.stream(), telling).toList());
    header = new EventHeader(table, options, graph);
    reader = new CellValues(table.hasDecimalCommas(), options.text);
    valueNames = header.values.stream().map(EventHeader.Binding::name).toArray(String[]::new);
    filterNames = header.filter.stream().map(EventHeader.Binding::name).toArray(String[]::new);
  }

  @Override
  public void check() {
    header.check();
  }

  @Override
  public String describe() {
    return table.describe();
  }

  @Override
  public List<EventData> sample() {
    List<EventData> events = new ArrayList<>();
    Cell cell = new Cell();
    for (List<String> row : table.sample()) {
      EventData event =
          event(column -> cell.view(row.get(column)), new EventData.Origin("", 0, null));
      if (event.kind() != EventData.Kind.MALFORMED) {
        events.add(event.withValues(NewStore.typed(event.values(), reader)));
      }
    }
    return events;
  }

  @Override
  public List<String> columns() {
    return List.of(valueNames);
  }

  @Override
  public @Nullable EventData read(ArrivingLines.Line line, String source) {
    try {
      if (!table.take(line)) {
        return null;
      }
    } catch (IllegalArgumentException e) {
      return EventData.malformed(Messages.reason(e), origin(line, source));
    }
    return event(table::cell, origin(line, source));
  }

  private EventData.Origin origin(ArrivingLines.Line line, String source) {
    boolean isOneLine = table.text().length() == line.text().length();
    return new EventData.Origin(
        source,
        line.number(),
        isOneLine ? line : new ArrivingLines.Line(line.number(), table.text()));
  }

  private EventData event(IntFunction<Cell> row, EventData.Origin origin) {
    try {
      String key = text(row, header.key);
      String source = text(row, header.source);
      String destination = text(row, header.destination);
      String type = text(row, header.type);
      return new EventData(
          EventJson.kind(text(row, header.event), key, source, destination),
          type == null ? options.type : type,
          requireNonNull(key == null ? source : key),
          destination,
          cells(row, header.values, valueNames),
          cells(row, header.filter, filterNames),
          isTrue(text(row, header.bothWays)) || (key == null && options.isUndirected()),
          origin);
    } catch (IllegalArgumentException e) {
      return EventData.malformed(Messages.reason(e), origin);
    }
  }

  private static @Nullable String text(IntFunction<Cell> row, int column) {
    Cell cell = column == EventHeader.ABSENT ? null : row.apply(column);
    return cell == null || cell.isEmpty() ? null : cell.toString();
  }

  private static boolean isTrue(@Nullable String cell) {
    if (cell != null && !cell.matches("(?i)true|false|[01]")) {
      throw new IllegalArgumentException(
          "both_ways is true or false, not " + Messages.quote(cell) + ".");
    }
    return "true".equalsIgnoreCase(cell) || "1".equals(cell);
  }

  /** An empty cell gives no value. Rows that have none share their names. */
  private Cells cells(IntFunction<Cell> row, List<EventHeader.Binding> bindings, String[] all) {
    if (all.length == 0) {
      return Cells.NONE;
    }
    Object[] values = new Object[all.length];
    String[] names = all;
    int count = 0;
    for (int i = 0; i < all.length; i++) {
      Object value = reader.read(row, bindings.get(i));
      if (value != null) {
        if (count < i) {
          names = Arrays.equals(names, all) ? all.clone() : names;
          names[count] = all[i];
        }
        values[count++] = value;
      }
    }
    return count == all.length
        ? new Cells(all, values)
        : new Cells(Arrays.copyOf(names, count), Arrays.copyOf(values, count));
  }
}
