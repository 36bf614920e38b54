package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.table.Times;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.store.Store;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes an empty store whose columns are those of a file's first events. */
public final class NewStore {
  private static final ColumnType TEXT = ColumnType.of(ElementType.TEXT);
  private static final ColumnType INT64 = ColumnType.of(ElementType.INT64);
  private static final ColumnType FLOAT64 = ColumnType.of(ElementType.FLOAT64);
  private static final Pattern FRACTION_OF_SECOND = Pattern.compile(".*:[0-9]{2}\\.[0-9]*[1-9].*");

  private NewStore() {}

  /** A table's cells as what they look like. */
  static Cells typed(Cells cells, CellValues reader) {
    return new Cells(
        cells.names(),
        Arrays.stream(cells.values())
            .map(value -> value instanceof String cell ? reader.guess(cell) : value)
            .toArray());
  }

  public static void create(Path store, Path file, EventFormat format, EventOptions options) {
    List<EventData> events = format.sample();
    if (events.isEmpty()) {
      throw unsound(store, file + " starts with no well-formed event");
    }
    if (events.stream().anyMatch(event -> event.type() != null)) {
      throw unsound(store, "the first events of " + file + " cannot tell all of a graph's types");
    }
    Map<String, ColumnType> ofNodes = columns(events, EventData.Kind.NODE, format.columns());
    Map<String, ColumnType> ofEdges = columns(events, EventData.Kind.EDGE, format.columns());
    for (String name : format.columns()) {
      if (!ofNodes.containsKey(name)
          && !ofEdges.containsKey(name)
          && !options.labels.containsKey(name)) {
        throw unsound(
            store, "the first rows of " + file + " have no value for " + Messages.quote(name));
      }
    }
    GraphBuilder builder =
        Graph.builder().nodeColumn(Names.KEY, empty(TEXT)).edges(new int[0], new int[0]);
    ofNodes.forEach((name, type) -> builder.nodeColumn(name, empty(type)));
    ofEdges.forEach((name, type) -> builder.edgeColumn(name, empty(type)));
    try (Graph graph = builder.build()) {
      Store.save(graph, store);
    }
    options.text.notices.accept(
        "Made the store "
            + store
            + ". Node columns: "
            + describe(ofNodes)
            + ". Edge columns: "
            + describe(ofEdges)
            + ". For other types, start it with graphflux import.");
  }

  private static GraphFluxException unsound(Path store, String reason) {
    return new GraphFluxException(
        "There is no store "
            + store
            + ", and "
            + reason
            + ". Make it from a few typical rows first, as in: graphflux import --edges FILE "
            + store);
  }

  private static String describe(Map<String, ColumnType> columns) {
    return Messages.list(
        columns.entrySet().stream().map(each -> each.getKey() + " " + each.getValue()).toList());
  }

  private static Column empty(ColumnType type) {
    return type.equals(TEXT) ? Column.of(List.of()) : Column.of(type, ByteBuffer.allocate(0));
  }

  /** In the order of the header, by which a later file without one is read. */
  private static Map<String, ColumnType> columns(
      List<EventData> events, EventData.Kind kind, List<String> header) {
    Map<String, List<Object>> values = new LinkedHashMap<>();
    header.forEach(name -> values.put(name, new ArrayList<>()));
    for (EventData event : events.stream().filter(each -> each.kind() == kind).toList()) {
      Cells cells = event.values();
      for (int i = 0; i < cells.names().length; i++) {
        values.computeIfAbsent(cells.names()[i], name -> new ArrayList<>()).add(cells.values()[i]);
      }
    }
    // An event that gives a field of a batch, such as e_id, is left for the feed to reject.
    values
        .entrySet()
        .removeIf(each -> each.getValue().isEmpty() || Names.isBatchField(each.getKey()));
    Map<String, ColumnType> types = new LinkedHashMap<>();
    values.forEach((name, seen) -> types.put(name, commonType(seen)));
    return types;
  }

  /** The type of most values, so that one bad event is rejected and does not make a column text. */
  private static ColumnType commonType(List<Object> values) {
    Map<ColumnType, Long> votes =
        values.stream()
            .filter(value -> !value.equals(Double.NaN))
            .collect(
                Collectors.groupingBy(NewStore::typeOf, LinkedHashMap::new, Collectors.counting()));
    if (votes.containsKey(FLOAT64) && votes.containsKey(INT64)) {
      votes.merge(FLOAT64, votes.remove(INT64), Long::sum);
    }
    ColumnType common =
        votes.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(FLOAT64);
    boolean finer =
        common.timeUnit().isPresent()
            && values.stream()
                .map(Object::toString)
                .anyMatch(FRACTION_OF_SECOND.asMatchPredicate());
    return finer ? ColumnType.time(TimeUnit.MICROSECONDS) : common;
  }

  private static ColumnType typeOf(Object value) {
    if (value instanceof List<?> items) {
      return items.stream()
              .anyMatch(item -> item instanceof Number || Numbers.isNumber(item.toString()))
          ? ColumnType.of(ElementType.FLOAT32, items.size())
          : TEXT;
    }
    if (value instanceof Number) {
      return value instanceof Long ? INT64 : FLOAT64;
    }
    if (value instanceof Boolean) {
      return ColumnType.of(ElementType.BOOL);
    }
    ImportOptions finest = new ImportOptions();
    finest.timeUnit = TimeUnit.MICROSECONDS;
    return new Times(finest).isPlainDate(value.toString())
        ? ColumnType.time(TimeUnit.SECONDS)
        : TEXT;
  }
}
