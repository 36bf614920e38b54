package io.graphflux.files.internal.events;

import static io.graphflux.files.internal.cell.KeyColumns.NONE;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.files.internal.cell.KeyNames;
import io.graphflux.files.internal.table.ColumnChoice;
import io.graphflux.files.internal.text.TextTable;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.live.internal.event.EventJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out which of a table's columns say what the event is, and which give values. */
final class EventHeader {

  private static final String WHERE = EventJson.WHERE + ".";

  final int event;
  final int type;
  final int key;
  final int source;
  final int destination;
  final int bothWays;
  final List<Binding> values = new ArrayList<>();
  final List<Binding> filter = new ArrayList<>();

  private final TextTable table;
  private final GraphColumns graph;
  private final Map<String, Set<ColumnType>> known;
  private final KeyColumns columns;

  /** A column of the graph, the table's that give it, and its type if it has just one. */
  record Binding(String name, int[] columns, @Nullable ColumnType type) {
    boolean isText() {
      return type != null && (type.element() == ElementType.TEXT || !type.classes().isEmpty());
    }
  }

  EventHeader(TextTable table, EventOptions options, GraphColumns graph) {
    this.table = table;
    this.graph = graph;
    columns = new KeyColumns(table);
    columns.free().filter(table::isSpacer).forEach(columns::take);
    chosen(Setting.SKIP, options.skipped).forEach(columns::take);
    Set<Integer> free = columns.free().boxed().collect(Collectors.toSet());
    int[] vector =
        chosen(Setting.FEATURES, options.features)
            .filter(free::contains)
            .map(columns::take)
            .toArray();
    // A plain table may have a column of one of these names, which the graph then has too.
    Set<String> all = graph.byName(true, true).keySet();
    event = columns.take(name -> name.equalsIgnoreCase(EventJson.EVENT) && !all.contains(name));
    int typed = columns.take(name -> name.equalsIgnoreCase(EventJson.TYPE) && !all.contains(name));
    bothWays = columns.take(EventJson.BOTH_WAYS::equalsIgnoreCase);
    key = columns.take(Names.KEY::equalsIgnoreCase);
    boolean named = KeyNames.namesBoth(table.names());
    columns.skipRowNumbers(key == NONE ? 2 : 1, "name it", options.text.notices);
    type = typed == NONE && key == NONE && !named ? columns.takeRelation() : typed;
    int[] ends = key == NONE || named ? columns.takeEnds(NONE, NONE) : new int[] {NONE, NONE};
    source = ends[0];
    destination = ends[1];
    known = graph.byName(key != NONE, source != NONE);
    if (vector.length > 0) {
      values.add(bind(source == NONE ? Names.FEATURES : "edge_attr", vector));
    }
    bindTheRest(options);
  }

  private IntStream chosen(Setting setting, @Nullable String choice) {
    return choice == null ? IntStream.empty() : ColumnChoice.list(table, setting, choice);
  }

  private void bindTheRest(EventOptions options) {
    int[] rest = columns.free().toArray();
    List<String> inOrder =
        known.keySet().stream()
            .filter(name -> values.stream().noneMatch(given -> given.name().equals(name)))
            .toList();
    boolean byPosition =
        !table.hasHeader() && graph.ofEdges().size() == 1 && inOrder.size() == rest.length;
    ColumnNames names =
        new ColumnNames(
            values.stream().map(Binding::name).toList(), table.path(), options.text.notices);
    for (int i = 0; i < rest.length; i++) {
      String name = byPosition ? inOrder.get(i) : table.names().get(rest[i]);
      if (name.startsWith(WHERE)) {
        filter.add(bind(name.substring(WHERE.length()), rest[i]));
      } else {
        boolean isOwn = known.containsKey(name) && Names.isBatchField(name);
        values.add(bind(isOwn ? name : names.claim(spelling(name)), rest[i]));
      }
    }
  }

  /** The graph's name for a header that differs from it only in case. */
  private String spelling(String name) {
    return known.containsKey(name)
        ? name
        : known.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  private Binding bind(String name, int... given) {
    Set<ColumnType> types = known.getOrDefault(name, Set.of());
    return new Binding(name, given, types.size() == 1 ? types.iterator().next() : null);
  }

  /** Refuses a header with which every row would be rejected. */
  void check() {
    List<Binding> all = new ArrayList<>(values);
    filter.stream()
        .filter(each -> !List.of(Names.EDGE_ID, "commit").contains(each.name()))
        .forEach(all::add);
    for (Binding each : all) {
      if (!known.containsKey(each.name())) {
        throw new GraphFluxException(
            String.format(
                "%s has the column %s, and the graph's %s have: %s. Head it with one of those, or"
                    + " pass %s%s",
                table.path(),
                Messages.quote(each.name()),
                key == NONE ? "edges" : source == NONE ? "nodes" : "nodes and edges",
                Messages.list(known.keySet()),
                Setting.SKIP.to(each.columns()[0] + 1),
                key == NONE ? ". A table of nodes has a column headed key." : "."));
      }
    }
    if (type == NONE && (source == NONE ? graph.ofNodes() : graph.ofEdges()).size() > 1) {
      throw new GraphFluxException(
          String.format(
              "%s has no column headed type, and the graph has several: %s. Add one, or pass %s.",
              table.path(), Messages.list(graph.types()), Setting.TYPE));
    }
    for (Binding each : values) {
      if (!each.isText()) {
        boolean asNumbers = each.type() != null && each.type().width() == each.columns().length;
        Arrays.stream(each.columns()).forEach(column -> table.checkSpelling(column, asNumbers));
      }
    }
  }
}
