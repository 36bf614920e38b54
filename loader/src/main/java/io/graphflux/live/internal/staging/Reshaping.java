package io.graphflux.live.internal.staging;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.EventJson;
import io.graphflux.live.internal.event.NewClasses;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.overlay.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Validates the schema changes that a user asks for, and resolves their type names. */
public final class Reshaping {
  private static final int LARGEST_ROW = 1 << 20;

  private final GraphInfo graph;
  private final long room;
  private final List<Addition> parts = new ArrayList<>();
  private final Map<ColumnRef, ColumnType> newColumns = new LinkedHashMap<>();
  private final Map<ColumnRef, ColumnType> withNewClasses = new HashMap<>();
  private final List<Addition> classes = new ArrayList<>();
  private long bytes;

  private Reshaping(GraphInfo graph, long room) {
    this.graph = graph;
    this.room = room;
  }

  /**
   * The additions of a commit. What the graph has already is left out, so a request can be
   * repeated.
   *
   * @param room the bytes that the new columns may take
   * @throws IllegalArgumentException at one that does not fit
   */
  public static List<Addition> of(GraphInfo graph, List<Addition> asked, long room) {
    Reshaping shape = new Reshaping(graph, room);
    asked.stream()
        .filter(each -> each.column() == null)
        .map(Addition::toPart)
        .sorted(Comparator.comparing(part -> part instanceof Part.Edges))
        .forEachOrdered(shape::addPart);
    asked.stream().filter(each -> each.type() != null).forEach(shape::addColumn);
    asked.stream().filter(each -> each.newClass() != null).forEach(shape::addClass);
    List<Addition> all = new ArrayList<>(shape.parts);
    shape.newColumns.forEach(
        (column, type) ->
            all.add(Addition.ofColumn(column.part().toString(), column.name(), type)));
    all.addAll(shape.classes);
    return all;
  }

  private List<Part> allParts() {
    return Stream.concat(Part.all(graph).stream(), parts.stream().map(Addition::toPart)).toList();
  }

  private void addPart(Part part) {
    if (allParts().contains(part)) {
      return;
    }
    if (part instanceof Part.Edges edges) {
      for (String end : List.of(edges.relation().source(), edges.relation().destination())) {
        if (!allParts().contains(new Part.Nodes(end))) {
          throw new IllegalArgumentException(
              "Relation "
                  + part
                  + " needs the node type "
                  + Messages.quote(end)
                  + ". Add that too.");
        }
      }
    } else {
      Names.checkNodeType(part.toString());
      newColumns.put(new ColumnRef(part, Names.KEY), ColumnType.of(ElementType.TEXT));
    }
    parts.add(Addition.ofPart(part));
  }

  /** A node type, or else a relation by its full text or its name. */
  private Part named(String text) {
    List<Part> all = allParts();
    List<Part> fitting = all.stream().filter(part -> part.toString().equals(text)).toList();
    if (fitting.isEmpty()) {
      fitting =
          all.stream()
              .filter(
                  part -> part instanceof Part.Edges edges && edges.relation().name().equals(text))
              .toList();
    }
    if (fitting.size() != 1) {
      throw new IllegalArgumentException(
          (fitting.isEmpty()
                  ? "There is no node type or relation "
                  : "More than one relation is called ")
              + Messages.quote(text)
              + ". There are: "
              + Messages.list(fitting.isEmpty() ? all : fitting)
              + ".");
    }
    return fitting.get(0);
  }

  private TypeInfo before(Part part) {
    return Part.all(graph).contains(part) ? part.info(graph) : new TypeInfo(0, Map.of(), Map.of());
  }

  private void addColumn(Addition addition) {
    ColumnRef column = new ColumnRef(named(addition.part()), requireNonNull(addition.column()));
    ColumnType type = addition.toType();
    ColumnType known =
        newColumns.getOrDefault(column, before(column.part()).columns().get(column.name()));
    String name = "Column " + Messages.quote(column.name()) + " of " + column.part();
    if (known != null) {
      if (!known.withClasses(List.of()).equals(type.withClasses(List.of()))
          || !known.classes().containsAll(type.classes())) {
        throw new IllegalArgumentException(
            name
                + " is "
                + known
                + " already, and a column's type cannot change. Add one with another name.");
      }
      return;
    }
    Names.checkColumn(column.name());
    if (EventJson.OWN_KEYS.contains(column.name()) && !column.name().equals(Names.KEY)) {
      throw new IllegalArgumentException(
          name + " cannot be added: that name has a meaning in events. Give it another name.");
    }
    if (column.name().equals(Names.KEY)
        || column.name().equals(Table.IDS)
        || type.isIndex()
        || type.recipe().isPresent()) {
      throw new IllegalArgumentException(
          name
              + " cannot be added: keys, indices and features that are made from raw columns come"
              + " only from an import.");
    }
    checkTimeUnit(type);
    bytes += before(column.part()).count() * Math.max(Integer.BYTES, type.rowBytes());
    if (type.rowBytes() > LARGEST_ROW || bytes > room) {
      throw new IllegalArgumentException(
          name
              + " is too large: a row takes at most "
              + Messages.bytes(LARGEST_ROW)
              + ", and there is room for "
              + Messages.bytes(room)
              + " of new columns.");
    }
    newColumns.put(column, type);
  }

  private void checkTimeUnit(ColumnType type) {
    Stream.concat(
            Part.all(graph).stream().flatMap(part -> part.info(graph).columns().values().stream()),
            newColumns.values().stream())
        .flatMap(each -> each.timeUnit().stream())
        .filter(unit -> type.timeUnit().filter(own -> own != unit).isPresent())
        .findFirst()
        .ifPresent(
            unit -> {
              throw new IllegalArgumentException(
                  "A graph's times have one unit, and this one's is "
                      + TimeUnits.name(unit)
                      + ". Give the new column that unit.");
            });
  }

  private void addClass(Addition addition) {
    ColumnRef column = new ColumnRef(named(addition.part()), requireNonNull(addition.column()));
    String name = requireNonNull(addition.newClass());
    boolean isNew = newColumns.containsKey(column);
    Map<ColumnRef, ColumnType> types = isNew ? newColumns : withNewClasses;
    ColumnType type =
        types.computeIfAbsent(
            column,
            absent -> Messages.named(before(column.part()).columns(), column.name(), "column"));
    if (type.classes().contains(name)) {
      return;
    }
    types.put(
        column,
        isNew && type.classes().isEmpty()
            ? type.withClasses(List.of(name))
            : NewClasses.add(column.name(), type, name));
    if (!isNew) {
      classes.add(Addition.ofClass(column.part().toString(), column.name(), name));
    }
  }
}
