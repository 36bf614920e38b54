package io.graphflux.files.internal.events;

import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The columns that events may give, by name.
 *
 * @param types the names by which events may call a node type or relation
 */
public record GraphColumns(
    List<Map<String, ColumnType>> ofNodes,
    List<Map<String, ColumnType>> ofEdges,
    Map<String, ColumnType> ofLabels,
    Set<String> types) {

  public static final GraphColumns NONE =
      new GraphColumns(List.of(), List.of(), Map.of(), Set.of());

  public static GraphColumns of(GraphInfo graph, EventOptions options) {
    String type = options.type;
    Set<String> types = new LinkedHashSet<>(graph.nodeTypes().keySet());
    graph.relations().keySet().forEach(relation -> types.add(relation.toString()));
    graph.relations().keySet().forEach(relation -> types.add(relation.name()));
    if (type != null && !types.contains(type)) {
      throw new SettingException(
          String.format(
              "The graph has no %s %s. It has: %s.",
              Setting.TYPE, Messages.quote(type), Messages.list(types)));
    }
    return new GraphColumns(
        chosen(graph.nodeTypes(), name -> name.equals(type)),
        chosen(graph.relations(), each -> each.toString().equals(type) || each.name().equals(type)),
        options.labels,
        types);
  }

  private static <K> List<Map<String, ColumnType>> chosen(
      Map<K, TypeInfo> all, Predicate<K> named) {
    boolean any = all.keySet().stream().anyMatch(named);
    return all.entrySet().stream()
        .filter(each -> !any || named.test(each.getKey()))
        .map(each -> withoutRecipes(each.getValue().columns()))
        .toList();
  }

  private static Map<String, ColumnType> withoutRecipes(Map<String, ColumnType> all) {
    Map<String, ColumnType> given = new LinkedHashMap<>(all);
    given.values().removeIf(type -> type.recipe().isPresent());
    return given;
  }

  /** Those of nodes, of edges or of both, and the labels'. A name may have several types. */
  Map<String, Set<ColumnType>> byName(boolean nodes, boolean edges) {
    Map<String, Set<ColumnType>> columns = new LinkedHashMap<>();
    List<Map<String, ColumnType>> all = new ArrayList<>(nodes ? ofNodes : List.of());
    all.addAll(edges ? ofEdges : List.of());
    all.add(ofLabels);
    for (Map<String, ColumnType> each : all) {
      each.forEach(
          (name, type) -> columns.computeIfAbsent(name, absent -> new HashSet<>()).add(type));
    }
    columns.remove(Names.KEY);
    return columns;
  }
}
