package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.cell.KeyColumns;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.spark.internal.InputColumn.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** A DataFrame whose columns have been checked, and matched to the graph's columns. */
final class BoundTable {
  private static final String SCALARS = "numbers, text or times";

  final TableRoles roles;

  /** The key, or the source and the destination. */
  final List<InputColumn> keys = new ArrayList<>();

  final List<InputColumn> order;
  final @Nullable InputColumn split;

  /** By split, the column that marks its nodes. */
  final Map<String, InputColumn> masks = new TreeMap<>();

  /** Each input's projection, at its index. */
  final Dataset<Row> rows;

  private final ClusterImport.Options options;
  private final List<InputColumn> inputs;
  private final ColumnNames names;
  private final Set<InputColumn> used = new HashSet<>();

  /**
   * Finding shapes and classes runs jobs, so that waits until all tables' names and types are
   * checked.
   */
  private final Map<String, Supplier<Optional<StoredColumn>>> columns = new LinkedHashMap<>();

  BoundTable(TableRoles roles, ClusterImport.Options options) {
    this.roles = roles;
    this.options = options;
    if (roles.rows.isStreaming()) {
      throw new IllegalArgumentException(
          roles.place() + " is a stream. Write it to a table, and import that.");
    }
    names = new ColumnNames(List.of(), roles.place(), options.notices());
    StructField[] fields = roles.rows.schema().fields();
    inputs =
        IntStream.range(0, fields.length)
            .mapToObj(i -> new InputColumn(i, fields[i].name(), fields[i].dataType()))
            .toList();
    rows =
        roles
            .rows
            .toDF(inputs.stream().map(InputColumn::alias).toArray(String[]::new))
            .select(inputs.stream().map(InputColumn::projection).toArray(Column[]::new));
    order = roles.order.stream().map(name -> scalar(take(name), "an order")).toList();
    findKeys().forEach(key -> keys.add(scalar(key, "an id")));
    used.addAll(keys);
    if (roles.isOfNodes()) {
      InputColumn key = keys.get(0);
      bind(
          Names.KEY,
          () ->
              Optional.of(
                  key.isInteger() ? numbers(key, ColumnType.of(ElementType.INT64)) : text(key)));
    }
    split = roles.split == null ? null : scalar(take(roles.split), "a split");
    bindFeatures();
    bindLabel();
    for (String name : roles.categories) {
      InputColumn column = scalar(take(name), "a category");
      bind(
          column.name(),
          () ->
              Optional.of(
                  Classes.of(
                      roles.place(column.name()), rows, column, false, options.similarNames())));
    }
    roles.times.stream()
        .map(name -> scalar(take(name), "a time"))
        .distinct()
        .forEach(column -> bind(column.name(), () -> Optional.of(times(column))));
    inputs.stream().filter(column -> !used.contains(column)).forEach(this::bindAsItIs);
  }

  /** Runs the jobs that find shapes and classes. */
  Map<String, StoredColumn> survey() {
    Map<String, StoredColumn> stored = new LinkedHashMap<>();
    columns.forEach(
        (name, column) ->
            column
                .get()
                .ifPresentOrElse(
                    found -> stored.put(name, found),
                    () ->
                        options
                            .notices()
                            .accept(roles.place(name) + ": skipped, since it is empty.")));
    return stored;
  }

  private InputColumn take(String name) {
    List<InputColumn> exact = inputs.stream().filter(column -> column.name().equals(name)).toList();
    List<InputColumn> found =
        exact.isEmpty()
            ? inputs.stream().filter(column -> column.name().equalsIgnoreCase(name)).toList()
            : exact;
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          roles.place()
              + (found.isEmpty() ? " has no column " : " has more than one column ")
              + Messages.quote(name)
              + ". There are: "
              + Messages.list(inputs.stream().map(InputColumn::name).toList())
              + ".");
    }
    used.add(found.get(0));
    return found.get(0);
  }

  /** A join or a select moves columns, so their names come before their positions. */
  private Stream<InputColumn> findKeys() {
    int first = roles.first == null ? KeyColumns.NONE : take(roles.first).index();
    int second = roles.second == null ? KeyColumns.NONE : take(roles.second).index();
    KeyColumns free =
        new KeyColumns(inputs.stream().map(InputColumn::name).toList(), roles.place());
    used.forEach(column -> free.take(column.index()));
    if (free.free().count()
        < (roles.first == null ? 1 : 0) + (roles.isOfNodes() || roles.second != null ? 0 : 1)) {
      throw new IllegalArgumentException(
          roles.place()
              + " has no column left for its keys. Name them with key(), or source() and"
              + " destination().");
    }
    return IntStream.of(
            !roles.isOfNodes()
                ? ends(free, first, second)
                : new int[] {roles.first == null ? free.takeKey() : first})
        .mapToObj(inputs::get);
  }

  /** On Spark the ends are named by other methods than a file's are. */
  private static int[] ends(KeyColumns free, int first, int second) {
    try {
      return free.takeEnds(first, second);
    } catch (GraphFluxException e) {
      throw new GraphFluxException(
          Messages.marked(e)
              .replace(Setting.SOURCE.toString(), "source()")
              .replace(Setting.DESTINATION.toString(), "destination()"),
          e);
    }
  }

  private InputColumn scalar(InputColumn column, String role) {
    return checked(column, !column.isTensor() && column.kind() != Kind.UNSUPPORTED, role, SCALARS);
  }

  private InputColumn checked(InputColumn column, boolean fits, String role, String wanted) {
    if (!fits) {
      throw new GraphFluxException(
          roles.place(column.name())
              + ": its type, "
              + Messages.printable(column.type().simpleString())
              + ", cannot be "
              + role
              + ". Convert it to "
              + wanted
              + ", or drop it.");
    }
    return column;
  }

  private void bindFeatures() {
    List<InputColumn> features = roles.features.stream().map(this::take).toList();
    for (InputColumn column : features) {
      checked(
          column,
          column.isTensor() || column.kind() == Kind.NUMBER,
          "a feature",
          "numbers, arrays or vectors");
      if (keys.contains(column)
          || Stream.of(roles.label, roles.regression, roles.split)
              .filter(Objects::nonNull)
              .map(this::take)
              .anyMatch(column::equals)) {
        throw new IllegalArgumentException(
            roles.place(column.name())
                + " is a feature, and is also an id, a split or the label. Leave it out of"
                + " features().");
      }
    }
    if (!features.isEmpty()) {
      bind(roles.isOfNodes() ? Names.FEATURES : "edge_attr", () -> vector(features));
    }
  }

  private Optional<StoredColumn> vector(List<InputColumn> features) {
    Map<InputColumn, List<Integer>> shapes = new LinkedHashMap<>();
    // A column with no list at all fails at its first row.
    features.forEach(
        column ->
            shapes.put(column, shapeOf(column).orElse(Collections.nCopies(column.rank(), 1))));
    int width =
        shapes.values().stream()
            .mapToInt(shape -> tensor(ElementType.FLOAT32, shape).width())
            .sum();
    return rows.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new StoredColumn(
                ColumnType.of(ElementType.FLOAT32, width), CellWriter.features(shapes)));
  }

  private void bindLabel() {
    if (roles.label != null && roles.regression != null) {
      throw new IllegalArgumentException(
          roles.place() + " has a label() and a regression(), which both make y. Give one.");
    }
    if (roles.label != null) {
      InputColumn column = scalar(take(roles.label), "a label");
      bind(
          Names.LABEL,
          () ->
              Optional.of(
                  Classes.of(
                      roles.place(column.name()), rows, column, true, options.similarNames())));
    }
    if (roles.regression != null) {
      InputColumn column = take(roles.regression);
      checked(column, column.kind() == Kind.NUMBER, "a regression target", "numbers");
      bind(Names.LABEL, () -> Optional.of(numbers(column, ColumnType.of(ElementType.FLOAT64))));
    }
  }

  private void bindAsItIs(InputColumn column) {
    checked(
        column,
        column.kind() != Kind.UNSUPPORTED && column.kind() != Kind.BYTES,
        "stored",
        "numbers, text, times or arrays of numbers");
    bind(
        column.name(),
        () ->
            switch (column.kind()) {
              case TEXT -> Optional.of(text(column));
              case NULLS -> Optional.empty();
              case TIMESTAMP, ZONELESS, DATE -> Optional.of(times(column));
              default ->
                  shapeOf(column).map(shape -> numbers(column, tensor(column.element(), shape)));
            });
    if (roles.isOfNodes()
        && split == null
        && column.kind() == Kind.NUMBER
        && column.element().isInteger()
        && column.name().matches("(train|valid|val|test)_mask")) {
      masks.merge(
          SplitNames.ours(column.name().replace("_mask", "")),
          column,
          (one, other) -> one.name().equals("val_mask") ? one : other);
    }
  }

  private void bind(String given, Supplier<Optional<StoredColumn>> column) {
    String name = names.claim(Messages.printable(given.strip()));
    Names.checkColumn(name);
    columns.put(name, column);
  }

  /**
   * The shape of any one row with values, if there is one. All rows are checked against it later.
   */
  private Optional<List<Integer>> shapeOf(InputColumn column) {
    if (!column.isTensor()) {
      return Optional.of(List.of());
    }
    Dataset<Row> found =
        rows.select(column.alias())
            .filter(functions.col(column.alias()).isNotNull())
            .filter((FilterFunction<Row>) row -> showsEveryAxis(column, row));
    return found.takeAsList(1).stream().map(row -> shape(column.value(row.get(0)))).findFirst();
  }

  private static boolean showsEveryAxis(InputColumn column, Row cell) {
    List<Integer> shape = shape(column.value(cell.get(0)));
    return shape.size() == column.rank() && !shape.contains(0);
  }

  private static List<Integer> shape(@Nullable Object value) {
    List<Integer> shape = new ArrayList<>();
    while (value instanceof List<?> list) {
      shape.add(list.size());
      value = list.stream().filter(Objects::nonNull).findFirst().orElse(null);
    }
    return shape;
  }

  private static ColumnType tensor(ElementType element, List<Integer> shape) {
    return ColumnType.of(element, shape.stream().mapToInt(Integer::intValue).toArray());
  }

  private static StoredColumn numbers(InputColumn column, ColumnType type) {
    return new StoredColumn(type, CellWriter.numbers(column, type));
  }

  private static StoredColumn text(InputColumn column) {
    return new StoredColumn(ColumnType.of(ElementType.TEXT), CellWriter.text(column));
  }

  private StoredColumn times(InputColumn column) {
    return new StoredColumn(
        ColumnType.time(Objects.requireNonNullElse(options.timeUnit(), TimeUnit.SECONDS)),
        CellWriter.times(column, options.timeUnit()));
  }
}
