package io.graphflux.files.internal.table;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out, from a table's description, which of its columns make which of the graph's. */
final class ColumnBindings {
  static final int MOST_COLUMNS = 256;

  private final TableSpec spec;
  private final TableSource table;
  private final ImportJob job;
  private final BitSet used = new BitSet();
  private final List<Binding> bindings = new ArrayList<>();
  private final ColumnNames names;
  private final Map<Integer, String> renamed;

  /**
   * A column of the graph, the table's columns that it is read from, and a reader that would do.
   */
  @SuppressWarnings("ArrayRecordComponent") // Read for every row, and never compared.
  record Binding(String name, int[] columns, ColumnReader reader) {}

  ColumnBindings(TableSpec spec, TableSource table, ImportJob job) {
    this.spec = spec;
    this.table = table;
    this.job = job;
    boolean keyIsFree =
        spec.nodeType == null
            || (spec.keys == TableSpec.Keys.NUMBERED && spec.renamed.containsValue(Names.KEY));
    names = new ColumnNames(keyIsFree ? List.of() : List.of(Names.KEY), table.path(), job::notice);
    renamed = byColumn("names", spec.renamed);
  }

  /** Takes a column for the importer's own use, such as keys. */
  int take(Setting setting, String choice) {
    int column = ColumnChoice.one(table, setting, choice);
    used.set(column);
    return column;
  }

  void take(int column) {
    used.set(column);
  }

  /** Binds every column that was not taken. */
  List<Binding> bindTheRest() {
    if (spec.label != null && spec.regression != null) {
      throw new SettingException(
          Setting.LABEL
              + " and "
              + Setting.REGRESSION
              + " both make y. Give one of them for "
              + table.path()
              + ".");
    }
    bindVectors();
    if (spec.label != null) {
      bind(Names.LABEL, new int[] {take(Setting.LABEL, spec.label)}, new LabelReader(job, true));
    }
    if (spec.regression != null) {
      bind(
          Names.LABEL,
          new int[] {take(Setting.REGRESSION, spec.regression)},
          new TypedReader(job, ColumnType.of(ElementType.FLOAT64)));
    }
    each(Setting.CATEGORIES, spec.categories, column -> bind(column, new LabelReader(job, false)));
    each(Setting.TABLE_TIME, spec.times, column -> bind(column, new TimeReader(job)));
    each(Setting.SKIP, spec.skipped, used::set);
    Map<Integer, ColumnType> declared = byColumn("types", spec.types);
    int[] rest =
        IntStream.range(0, table.names().size()).filter(column -> !used.get(column)).toArray();
    if (rest.length - declared.size() > MOST_COLUMNS) {
      throw new GraphFluxException(
          table.path()
              + " has "
              + Messages.count(rest.length)
              + " separate columns, and the limit is "
              + MOST_COLUMNS
              + ". Join numbers into one vector, as in "
              + Setting.FEATURES.to((rest[0] + 1) + ".." + rest[rest.length - 1])
              + ".");
    }
    for (int column : rest) {
      bind(
          column,
          declared.containsKey(column)
              ? new TypedReader(job, requireNonNull(declared.get(column)))
              : readerByFile(column));
    }
    return bindings;
  }

  /** A range that ran over the label would teach a model its answers. */
  private void bindVectors() {
    BitSet skipped = new BitSet();
    each(Setting.SKIP, spec.skipped, skipped::set);
    BitSet taken = (BitSet) used.clone();
    Stream.of(spec.label, spec.regression)
        .filter(Objects::nonNull)
        .forEach(
            choice ->
                taken.set(
                    ColumnChoice.one(
                        table, spec.label == null ? Setting.REGRESSION : Setting.LABEL, choice)));
    spec.vectors.forEach(
        (name, choice) -> {
          int[] columns =
              Arrays.stream(ColumnChoice.list(table, Setting.FEATURES, choice))
                  .filter(column -> !skipped.get(column))
                  .toArray();
          Arrays.stream(columns)
              .filter(taken::get)
              .findFirst()
              .ifPresent(
                  column -> {
                    throw new SettingException(
                        table.path()
                            + ": column "
                            + Messages.quote(table.names().get(column))
                            + " is in a vector, and is also an id, a split or the label. Leave it"
                            + " out of "
                            + Setting.FEATURES
                            + ", where positions count from 1.");
                  });
          bind(name, columns, new VectorReader(job));
        });
  }

  private ColumnReader readerByFile(int column) {
    return table
        .typeOf(column)
        .<ColumnReader>map(
            type -> type.timeUnit().isPresent() ? new TimeReader(job) : new TypedReader(job, type))
        .orElseGet(() -> new PlainReader(job));
  }

  private void each(Setting setting, List<String> choices, IntConsumer action) {
    choices.stream()
        .flatMapToInt(choice -> Arrays.stream(ColumnChoice.list(table, setting, choice)))
        .distinct()
        .forEach(action);
  }

  private <T> Map<Integer, T> byColumn(String what, Map<String, T> byChoice) {
    Map<Integer, T> values = new HashMap<>();
    byChoice.forEach((choice, value) -> values.put(ColumnChoice.one(table, what, choice), value));
    return values;
  }

  private void bind(int column, ColumnReader reader) {
    bind(renamed.getOrDefault(column, table.names().get(column)), new int[] {column}, reader);
  }

  private void bind(String name, int[] columns, ColumnReader reader) {
    Arrays.stream(columns).forEach(used::set);
    bindings.add(new Binding(names.claim(name), columns, reader));
  }
}
