package io.graphflux.files.internal.events;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.table.EdgeLayout;
import io.graphflux.files.internal.text.BadRow;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.files.internal.text.TextTable;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One event a row. A plain edge table gives edges. */
final class TableEvents implements EventFormat {
  private static final List<String> OWN_NAMES =
      List.of(EventJson.EVENT, Names.KEY, EventJson.BOTH_WAYS);

  private final TextLines lines;
  private final TextTable table;
  private final EventOptions options;
  private final EventHeader header;
  private final CellValues reader;
  private final String[] valueNames;
  private final String[] filterNames;

  TableEvents(TextLines lines, EventOptions options, GraphColumns graph) {
    this.lines = lines;
    this.options = options;
    // A column such as x is as likely to be a key in a first row of data.
    Stream<String> telling =
        graph.byName(true, true).keySet().stream().filter(name -> name.length() > 1);
    List<String> named = Stream.concat(OWN_NAMES.stream(), telling).toList();
    table = new TextTable(lines, new TextTable.Hints(null, null, null, 2, named), options.text);
    header = new EventHeader(table, options, graph);
    reader = new CellValues(table, options.text);
    valueNames = header.values.stream().map(EventHeader.Binding::name).toArray(String[]::new);
    filterNames = header.filter.stream().map(EventHeader.Binding::name).toArray(String[]::new);
  }

  @Override
  public void check() {
    // In another encoding, every line with an accent would be rejected, and then count as fed.
    if (!lines.isStream()) {
      TextLines.checkEncoding(lines.path(), options.text.encoding);
    }
    header.check();
  }

  @Override
  public void checkHomogeneous() {
    if (header.source == KeyColumns.NONE) {
      return;
    }
    if (table.hasHeader()) {
      EdgeLayout.checkOneType(table, header.source, header.destination);
    } else if (table.names().size() > 2
        && header.destination == 1
        && EdgeLayout.relationOfTriples(table, false) == 1) {
      throw new GraphFluxException(
          table.path()
              + " holds triples, whose relations a feed cannot make. Import it, or head its columns"
              + " src, type and dst.");
    }
  }

  @Override
  public List<String> describe() {
    return table.describe();
  }

  @Override
  public void infer(Object value, NewColumn column) {
    column.add(value.toString(), table.hasDecimalCommas());
  }

  @Override
  public List<String> columns() {
    return List.of(valueNames);
  }

  @Override
  public @Nullable EventData read(String source) {
    long line = lines.number();
    try {
      return table.take() ? event(origin(source, line)) : null;
    } catch (BadRow e) {
      return EventData.malformed(e.reason(), origin(source, line));
    } catch (IllegalArgumentException e) {
      return EventData.malformed(Messages.reason(e), origin(source, line));
    }
  }

  private EventData.Origin origin(String source, long line) {
    String text = table.text();
    return new EventData.Origin(source, line, () -> text);
  }

  private EventData event(EventData.Origin origin) {
    String key = text(header.key);
    String source = text(header.source);
    String destination = text(header.destination);
    String type = text(header.type);
    return new EventData(
        EventJson.kind(text(header.event), key, source, destination),
        type == null ? options.type : type,
        requireNonNull(key == null ? source : key),
        destination,
        cells(header.values, valueNames),
        cells(header.filter, filterNames),
        isTrue(text(header.bothWays)) || (key == null && options.isUndirected()),
        origin);
  }

  private @Nullable String text(int column) {
    Cell cell = column == KeyColumns.NONE ? null : table.cell(column);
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
  private Cells cells(List<EventHeader.Binding> bindings, String[] all) {
    if (all.length == 0) {
      return Cells.NONE;
    }
    Object[] values = new Object[all.length];
    String[] names = all;
    int count = 0;
    for (int i = 0; i < all.length; i++) {
      Object value = reader.read(bindings.get(i));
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
