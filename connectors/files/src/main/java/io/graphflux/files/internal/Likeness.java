package io.graphflux.files.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.Elements;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.LiveGraph;
import io.graphflux.memory.internal.Rows;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The store that {@link io.graphflux.files.GraphImport#like} names, whose feature scaling and class
 * codes an import reuses.
 */
public record Likeness(Path store, GraphInfo graph) {
  /** Reads the description of a fixed, live or sharded store. */
  public static Likeness of(Path store) {
    if (ShardedStore.isSharded(store)) {
      try (ShardedStore shards = ShardedStore.open(store)) {
        return new Likeness(store, shards.info());
      }
    }
    if (LiveGraph.isLive(store)) {
      try (LiveGraph live = LiveGraph.read(store)) {
        return new Likeness(store, live.info(live.history().latest().commit()));
      }
    }
    try (Graph fixed = Store.open(store, Preload.NO)) {
      return new Likeness(store, fixed.info());
    }
  }

  /** Its columns of a node type or relation; none if it lacks that. */
  public Map<String, ColumnType> columnsOf(Part part) {
    return Part.all(graph).contains(part) ? part.info(graph).columns() : Map.of();
  }

  /** Those of its first relation between these ends, for a table that names its relations. */
  public Map<String, ColumnType> columnsBetween(Relation ends) {
    return graph.relations().entrySet().stream()
        .filter(each -> each.getKey().source().equals(ends.source()))
        .filter(each -> each.getKey().destination().equals(ends.destination()))
        .map(Map.Entry::getValue)
        .findFirst()
        .map(TypeInfo::columns)
        .orElse(Map.of());
  }

  /** Refuses a graph that lacks what a recipe needs, or has a type or recipe that it has not. */
  void check(GraphInfo given) {
    for (Part part : Part.all(given)) {
      if (part instanceof Part.Nodes && !Part.all(graph).contains(part)) {
        throw refuse(
            "has no node type "
                + Messages.quote(part)
                + ". It has: "
                + Messages.list(graph.nodeTypes().keySet()));
      }
      Map<String, Set<String>> wanted = sourcesOf(columnsOf(part));
      Map<String, Set<String>> found = sourcesOf(part.info(given).columns());
      if (!wanted.equals(found)) {
        throw refuse(
            "makes the features of "
                + part
                + " from "
                + describe(wanted)
                + ", and this import from "
                + describe(found)
                + ". Give it the same columns, for the same use");
      }
    }
  }

  private static Map<String, Set<String>> sourcesOf(Map<String, ColumnType> columns) {
    Map<String, Set<String>> sources = new HashMap<>();
    columns.forEach(
        (name, type) ->
            type.recipe()
                .ifPresent(
                    recipe ->
                        sources.put(
                            name,
                            recipe.sources().stream()
                                .map(Likeness::describe)
                                .collect(Collectors.toSet()))));
    return sources;
  }

  private static String describe(Recipe.Source source) {
    return source.kind() == Recipe.Kind.ONE_HOT
        ? source.column() + " (one-hot)"
        : source + (source.width() == 1 ? "" : " of " + source.width() + " numbers");
  }

  private static String describe(Map<String, Set<String>> sources) {
    List<String> all = sources.values().stream().flatMap(Set::stream).sorted().toList();
    return all.isEmpty() ? "no raw column" : Messages.list(all);
  }

  /** Gives all classes of a graph, and of the list that it may be, the store's codes. */
  @Nullable Members recode(Graph given, @Nullable Members list, ImportJob job) {
    for (String type : given.nodeSets().keySet()) {
      Part part = new Part.Nodes(type);
      recode(part, given.nodes(type), columnsOf(part), job)
          .forEach((name, column) -> job.builder().nodeColumn(type, name, column));
    }
    for (Relation relation : given.edgeSets().keySet()) {
      Part part = new Part.Edges(relation);
      recode(part, given.edges(relation), columnsOf(part), job)
          .forEach((name, column) -> job.builder().edgeColumn(relation, name, column));
    }
    return list == null
        ? null
        : new Members(
            Frame.of(
                list.count(),
                recode(new Part.Graphs(), list.columns(), graph.graphs().columns(), job)),
            list.labels(),
            list.splits(),
            list.ptr(),
            list.present());
  }

  private Map<String, Column> recode(
      Part part, Frame frame, Map<String, ColumnType> types, ImportJob job) {
    Map<String, Column> columns = new LinkedHashMap<>(frame.columns());
    columns.replaceAll(
        (name, column) -> {
          List<String> own = column.type().classes();
          List<String> wanted =
              Optional.ofNullable(types.get(name)).map(ColumnType::classes).orElse(List.of());
          return own.isEmpty() || wanted.isEmpty() || own.equals(wanted)
              ? column
              : recode(Messages.quote(name) + " of " + part, column, wanted, job.scratch());
        });
    return columns;
  }

  private Column recode(String place, Column column, List<String> wanted, Scratch scratch) {
    if (column.type().width() != 1) {
      throw refuse(
          "has other classes in " + place + ", which is " + column.type() + ". Make them alike");
    }
    Map<String, Integer> codes = new HashMap<>();
    wanted.forEach(name -> codes.put(name, codes.size()));
    List<String> own = column.type().classes();
    LongUnaryOperator given = Elements.integers(column);
    Rows rows = Rows.allocate(scratch, column.length(), Long.BYTES);
    for (long row = 0; row < column.length(); row++) {
      long code = given.applyAsLong(row);
      String name = code >= 0 && code < own.size() ? own.get((int) code) : Long.toString(code);
      if (code >= 0 && !codes.containsKey(name)) {
        throw refuse(
            "has no class "
                + Messages.quote(name)
                + ", which is in row "
                + row
                + " from 0 of "
                + place
                + ". It has: "
                + Messages.list(wanted));
      }
      rows.putInteger(row, code < 0 ? -1 : codes.getOrDefault(name, -1));
    }
    return scratch.column(ColumnType.of(ElementType.INT64).withClasses(wanted), rows);
  }

  private SettingException refuse(String cause) {
    return new SettingException(Setting.LIKE + " names " + store + ", which " + cause + ".");
  }
}
