package io.graphflux.graph.internal.fit;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.FeatureEncoder;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Fits each feature column's {@link Recipe} to the training rows, and recomputes the column from
 * its raw columns. The result shares the graph's lifetime. It depends on no earlier vector or
 * statistic, unless the recipe is fixed.
 */
public final class Fitting {
  private final Graph graph;
  private final Space space;

  /** The type that a column starts from: its own, or one with another element or recipe. */
  private final BiFunction<ColumnOf, ColumnType, ColumnType> start;

  private final Optional<Graph> before;

  /** A column of a node type or relation. */
  public record ColumnOf(Part part, String name) {}

  private Fitting(
      Graph graph,
      Space space,
      BiFunction<ColumnOf, ColumnType, ColumnType> start,
      Optional<Graph> before) {
    this.graph = graph;
    this.space = space;
    this.start = start;
    this.before = before;
  }

  /** A column that takes no room, and carries a recipe to {@link #first}. */
  public static Column placeholder(Recipe recipe, long count) {
    ColumnType type = ColumnType.of(ElementType.FLOAT32, 0).withRecipe(recipe);
    return new Column(type, Rows.allocate(Space.COLLECTED, count, 0), Lifetime.COLLECTED, null);
  }

  /** For a new graph. {@code start} may change the type of each column that has a recipe. */
  public static Graph first(
      Graph graph, Space space, BiFunction<ColumnOf, ColumnType, ColumnType> start) {
    return new Fitting(graph, space, start, Optional.empty()).run();
  }

  /** For a graph that was made from another, if they differ in a split or a raw column. */
  public static Graph again(Graph before, Graph after) {
    return inputsOf(before).equals(inputsOf(after))
        ? after
        : new Fitting(after, Space.COLLECTED, (column, type) -> type, Optional.of(before)).run();
  }

  /** A sentence for each column that has a recipe. */
  public static List<String> describe(GraphInfo graph) {
    List<String> lines = new ArrayList<>();
    for (Part part : Part.all(graph)) {
      part.info(graph)
          .columns()
          .forEach(
              (name, type) ->
                  type.recipe()
                      .ifPresent(
                          recipe ->
                              lines.add(
                                  "Column "
                                      + name
                                      + " of "
                                      + part
                                      + " is "
                                      + recipe
                                      + (recipe.fixed() || recipe.rows() < part.info(graph).count()
                                          ? "."
                                          : ": all of them, since there is no validation or test"
                                              + " split."))));
    }
    return lines;
  }

  /** Columns are equal only to themselves, so this reads no row. */
  private static List<Object> inputsOf(Graph graph) {
    List<Object> inputs = new ArrayList<>();
    graph.nodeSets().values().forEach(nodes -> inputs.add(nodes.splits()));
    graph.edgeSets().values().forEach(edges -> inputs.add(edges.splits()));
    Stream.ofNullable(graph.members()).map(Members::splits).forEach(inputs::add);
    inputs.removeIf(Map.of()::equals);
    for (Part part : Part.all(graph.info())) {
      recipesOf(graph, part).forEach(recipe -> inputs.add(rawOf(graph, part, recipe)));
    }
    return inputs;
  }

  private static Stream<Recipe> recipesOf(Graph graph, Part part) {
    return part.info(graph.info()).columns().values().stream()
        .flatMap(type -> type.recipe().stream());
  }

  private static List<Optional<Column>> rawOf(Graph graph, Part part, Recipe recipe) {
    Map<String, Column> columns =
        (part instanceof Part.Edges edges
                ? Optional.ofNullable(graph.edgeSets().get(edges.relation())).map(EdgeSet::columns)
                : Optional.ofNullable(graph.nodeSets().get(part.toString())).map(NodeSet::columns))
            .map(Frame::columns)
            .orElse(Map.of());
    return recipe.columns().stream().map(name -> Optional.ofNullable(columns.get(name))).toList();
  }

  private Graph run() {
    if (Part.all(graph.info()).stream().flatMap(part -> recipesOf(graph, part)).count() == 0) {
      return graph;
    }
    return graph.lifetime().read(FileCheck.READ, this::fitAll);
  }

  private Graph fitAll() {
    Map<String, NodeSet> nodes = new LinkedHashMap<>(graph.nodeSets());
    nodes.replaceAll(
        (type, set) ->
            new NodeSet(
                fit(new Part.Nodes(type), set.columns(), set.splits()),
                set.splits(),
                set.splitEnds(),
                set.keys()));
    Map<Relation, EdgeSet> edges = new LinkedHashMap<>(graph.edgeSets());
    edges.replaceAll(
        (relation, set) ->
            new EdgeSet(
                fit(new Part.Edges(relation), set.columns(), set.splits()),
                set.adjacency(),
                set.splits(),
                set.splitEnds()));
    return new Graph(nodes, edges, graph.members(), graph.lifetime(), graph.preloader());
  }

  private Frame fit(Part part, Frame frame, Map<String, Column> splits) {
    Map<String, Column> columns = new LinkedHashMap<>(frame.columns());
    columns.replaceAll(
        (name, column) -> {
          if (column.type().recipe().isEmpty()) {
            return column;
          }
          ColumnOf place = new ColumnOf(part, name);
          ColumnType given = start.apply(place, column.type());
          Recipe recipe = checked(place, given.recipe().orElseThrow());
          Recipe fitted =
              recipe.fixed()
                  ? recipe
                  : Statistics.fit(recipe, frame, TrainingRows.of(graph, part, frame, splits));
          boolean isCurrent =
              fitted.equals(recipe)
                  && before
                      .filter(old -> rawOf(old, part, recipe).equals(rawOf(graph, part, recipe)))
                      .isPresent();
          return isCurrent ? column : encode(place, fitted, given.element(), frame);
        });
    return Frame.of(frame.length(), columns);
  }

  private Recipe checked(ColumnOf column, Recipe recipe) {
    if (!recipe.findsSourcesIn(column.part.info(graph.info()).columns())) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(column.name)
              + " of "
              + column.part
              + " is made from "
              + Messages.list(recipe.columns())
              + ", of which one is missing or has another type. Keep them as they were.");
    }
    return recipe;
  }

  private Column encode(ColumnOf column, Recipe recipe, ElementType element, Frame frame) {
    ColumnType type = recipe.typeOf(element);
    FeatureEncoder encoder = new FeatureEncoder(type);
    List<Values> raw = recipe.columns().stream().map(name -> frame.column(name).values()).toList();
    Rows rows = Rows.allocate(space, frame.length(), type.rowBytes());
    for (long row = 0; row < frame.length(); row++) {
      long id = row;
      try {
        byte[] vector = encoder.encode(source -> raw.get(source).row(id).toByteArray());
        rows.chunkOf(row).put(rows.offsetOf(row), vector);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "Row " + row + " from 0 of " + column.part + ": " + e.getMessage(), e);
      }
    }
    return new Column(type, rows, graph.lifetime(), null);
  }
}
