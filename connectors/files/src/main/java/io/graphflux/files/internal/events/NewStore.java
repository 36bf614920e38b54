package io.graphflux.files.internal.events;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.store.Store;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Makes an empty store with the columns of a file's first events, in types that fit its others too.
 */
public final class NewStore {
  private static final ColumnType TEXT = ColumnType.of(ElementType.TEXT);
  private static final int FIRST_EVENTS = 100;

  private final Path store;
  private final EventOptions options;
  private final boolean isStream;
  private final Map<String, NewColumn> nodeColumns = new LinkedHashMap<>();
  private final Map<String, NewColumn> edgeColumns = new LinkedHashMap<>();

  public NewStore(Path store, EventOptions options, boolean isStream) {
    this.isStream = isStream;
    this.store = store;
    this.options = options;
  }

  /** {@code file} gives the lines from their start, each time that it is asked. */
  public void create(Supplier<TextLines> file) {
    try (TextLines lines = file.get()) {
      EventFormat.of(lines, options, GraphColumns.NONE).checkHomogeneous();
    }
    try (TextLines lines = file.get()) {
      EventFormat format = EventFormat.of(lines, options, GraphColumns.NONE);
      readAll(lines, format);
      save(typesOf(nodeColumns, format.columns()), typesOf(edgeColumns, format.columns()));
    }
  }

  private void readAll(TextLines lines, EventFormat format) {
    long count = 0;
    while (lines.advance()) {
      EventData event = format.read("");
      if (event != null && event.kind() != EventData.Kind.MALFORMED) {
        boolean isFirst = count++ < FIRST_EVENTS;
        for (EventData single : event.singles()) {
          if (isFirst && single.type() != null) {
            throw unsound(
                "the first events of "
                    + lines.path()
                    + " name types, and cannot show all that the graph will have");
          }
          if (single.kind() == EventData.Kind.NODE || single.kind() == EventData.Kind.EDGE) {
            add(single, format, isFirst);
          }
        }
      }
    }
    if (count == 0) {
      throw unsound(lines.path() + " has no well-formed event");
    }
    for (String name : format.columns()) {
      if (!nodeColumns.containsKey(name)
          && !edgeColumns.containsKey(name)
          && !options.labels.containsKey(name)) {
        throw unsound("the rows of " + lines.path() + " have no value for " + Messages.quote(name));
      }
    }
  }

  /** An event that gives a field of a batch, such as e_id, is left for the feed to reject. */
  private void add(EventData event, EventFormat format, boolean isFirst) {
    Map<String, NewColumn> columns =
        event.kind() == EventData.Kind.NODE ? nodeColumns : edgeColumns;
    String[] names = event.values().names();
    for (int i = 0; i < names.length; i++) {
      if (!columns.containsKey(names[i])
          && (isFirst || format.columns().contains(names[i]))
          && !Names.isBatchField(names[i])) {
        columns.put(names[i], new NewColumn(names[i], options, isStream));
      }
      NewColumn column = columns.get(names[i]);
      if (column != null) {
        format.infer(event.values().values()[i], column);
      }
    }
  }

  /** In the order of the header, by which a later file without one is read. */
  private Map<String, ColumnType> typesOf(Map<String, NewColumn> columns, List<String> header) {
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (String name :
        columns.keySet().stream().sorted(Comparator.comparingInt(header::indexOf)).toList()) {
      types.put(name, requireNonNull(columns.get(name)).chooseType());
    }
    return types;
  }

  private void save(Map<String, ColumnType> ofNodes, Map<String, ColumnType> ofEdges) {
    GraphBuilder builder =
        Graph.builder().nodeColumn(Names.KEY, empty(TEXT)).edges(new int[0], new int[0]);
    ofNodes.forEach((name, type) -> builder.nodeColumn(name, empty(type)));
    ofEdges.forEach((name, type) -> builder.edgeColumn(name, empty(type)));
    try (Graph graph = builder.build()) {
      Store.save(graph, store);
    }
    options.text.notices.accept(
        String.format(
            "Made the store %s. Node columns: %s. Edge columns: %s. For other types, start it with"
                + " graphflux import.",
            store, describe(ofNodes), describe(ofEdges)));
  }

  private GraphFluxException unsound(String reason) {
    return new GraphFluxException(
        String.format(
            "There is no store %s, and %s. Make it from a few typical rows first, with graphflux"
                + " import.",
            store, reason));
  }

  private static String describe(Map<String, ColumnType> columns) {
    return Messages.list(
        columns.entrySet().stream().map(each -> each.getKey() + " " + each.getValue()).toList());
  }

  private static Column empty(ColumnType type) {
    return type.equals(TEXT) ? Column.of(List.of()) : Column.of(type, ByteBuffer.allocate(0));
  }
}
