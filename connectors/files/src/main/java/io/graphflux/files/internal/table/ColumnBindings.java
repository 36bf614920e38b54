package io.graphflux.files.internal.table;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ColumnNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out, from a table's description, which of its columns make which of the graph's. */
final class ColumnBindings {
  static final int MOST_COLUMNS = 256;

  private final TableSpec spec;
  private final TableSource table;
  private final ImportJob job;
  private final BitSet used = new BitSet();

  /** Those that were taken for the importer's own use. */
  private final BitSet own = new BitSet();

  /** The choices that are for the type's other tables, since this one lacks their columns. */
  private final Set<String> absent = new HashSet<>();

  /** The same type's columns in the store that the import follows, if any. */
  private final Map<String, ColumnType> like;

  private final Map<Integer, ColumnType> declared;
  private final FeatureColumns features;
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
    declared = byColumn("types", spec.types);
    like = FeatureColumns.columnsLike(spec, job.options().like);
    features = new FeatureColumns(spec, table, job, like);
    spec.shared.forEach(this::leaveToOthers);
  }

  /** The last table that could have a shared choice keeps it, and so gives the error. */
  private void leaveToOthers(TableSpec.Shared shared) {
    List<String> named = ColumnChoice.namesIn(Stream.<@Nullable String>of(shared.choice()));
    Predicate<String> isNamed =
        name -> name.equals(shared.choice()) || named.stream().anyMatch(name::equalsIgnoreCase);
    if (!named.isEmpty() && table.names().stream().noneMatch(isNamed)) {
      shared.candidates().remove(spec);
      if (!shared.candidates().isEmpty()) {
        absent.add(shared.choice());
      }
    }
  }

  /**
   * Takes a column for the importer's own use, such as keys; -1 for splits that another table has.
   */
  int take(Setting setting, String choice) {
    if (setting == Setting.SPLIT_COLUMN && !isGiven(choice)) {
      return -1;
    }
    return take(ColumnChoice.one(table, setting, choice));
  }

  int take(int column) {
    used.set(column);
    own.set(column);
    return column;
  }

  /** Binds every column that was not taken. */
  List<Binding> bindTheRest() {
    if (spec.label != null && spec.regression != null) {
      throw new SettingException(
          String.format(
              "%s and %s both make y. Give one of them for %s.",
              Setting.LABEL, Setting.REGRESSION, table.path()));
    }
    String target = spec.label == null ? spec.regression : spec.label;
    int y =
        isGiven(target)
            ? take(spec.label == null ? Setting.REGRESSION : Setting.LABEL, requireNonNull(target))
            : -1;
    bindVectors();
    if (y >= 0) {
      ColumnType real = ColumnType.of(ElementType.FLOAT64);
      ColumnType known = like.get(Names.LABEL);
      boolean isReal = spec.label == null || (known != null && known.element().isFloatingPoint());
      bind(Names.LABEL, isReal ? new TypedReader(job, real) : classes(Names.LABEL, y), y);
    }
    bindSources();
    each(
        Setting.CATEGORIES,
        spec.categories,
        column -> bind(column, classes(nameOf(column), column)));
    each(Setting.TABLE_TIME, spec.times, column -> bind(column, new TimeReader(job)));
    each(Setting.SKIP, spec.skipped, used::set);
    int[] rest =
        IntStream.range(0, table.names().size()).filter(column -> !used.get(column)).toArray();
    if (rest.length - declared.size() > MOST_COLUMNS) {
      throw new GraphFluxException(
          String.format(
              "%s has %s separate columns, and the limit is %s. Join numbers into one"
                  + " vector, as in %s.",
              table.path(),
              Messages.count(rest.length),
              MOST_COLUMNS,
              Setting.FEATURES.to((rest[0] + 1) + ".." + rest[rest.length - 1])));
    }
    Arrays.stream(rest).forEach(column -> bind(column, readerOf(column)));
    return bindings;
  }

  private boolean isGiven(@Nullable String choice) {
    return choice != null && !absent.contains(choice);
  }

  private void bindVectors() {
    spec.vectors.forEach(
        (name, choice) -> {
          if (isGiven(choice) && !(features.haveRecipe() && name.equals(features.vector))) {
            bind(name, new VectorReader(job), inVector(Setting.FEATURES, List.of(choice)));
          }
        });
  }

  /** Keeps the raw columns of a recipe, from which the features are made when all is read. */
  private void bindSources() {
    Map<Integer, Recipe.Kind> sources =
        features.haveRecipe() ? features.sources(this::inVector, this::nameOf) : Map.of();
    features.check(
        sources,
        IntStream.concat(
            chosen(Setting.CATEGORIES, spec.categories), chosen(Setting.TABLE_TIME, spec.times)));
    if (!sources.isEmpty()) {
      names.claim(features.vector);
    }
    if (sources.keySet().stream().map(this::nameOf).anyMatch(Names.LABEL::equals)
        && bindings.stream().map(Binding::name).noneMatch(Names.LABEL::equals)) {
      // A coordinate y would be taken for the label.
      names.claim(Names.LABEL);
    }
    sources.forEach(
        (column, kind) -> {
          String name = names.claim(nameOf(column));
          used.set(column);
          bindings.add(new Binding(name, new int[] {column}, features.reader(name, kind)));
        });
  }

  /** A range that ran over the label would teach a model its answers. */
  private int[] inVector(Setting setting, List<String> choices) {
    BitSet skipped = new BitSet();
    each(Setting.SKIP, spec.skipped, skipped::set);
    int[] columns = chosen(setting, choices).filter(column -> !skipped.get(column)).toArray();
    for (int column : columns) {
      if (own.get(column)) {
        throw new SettingException(
            String.format(
                "%s: column %s is in a vector, and is also an id, a split or the label. Leave it"
                    + " out of %s, where positions count from 1.",
                table.path(), Messages.quote(table.names().get(column)), setting));
      }
    }
    return columns;
  }

  /** With the classes that were declared, or else those of the store that the import follows. */
  private LabelReader classes(String name, int column) {
    ColumnType type = declared.getOrDefault(column, ColumnType.of(ElementType.INT64));
    return new LabelReader(
        job,
        name.equals(Names.LABEL),
        type.classes().isEmpty() ? like.getOrDefault(name, type).classes() : type.classes());
  }

  private ColumnReader readerOf(int column) {
    ColumnType known = like.get(nameOf(column));
    if (declared.containsKey(column)) {
      return new TypedReader(job, requireNonNull(declared.get(column)));
    }
    return known == null || known.classes().isEmpty()
        ? ColumnReader.of(table, column, job, TimeReader::new)
        : classes(nameOf(column), column);
  }

  private void each(Setting setting, List<String> choices, IntConsumer action) {
    chosen(setting, choices).distinct().forEach(action);
  }

  private IntStream chosen(Setting setting, List<String> choices) {
    return choices.stream()
        .filter(this::isGiven)
        .flatMapToInt(choice -> ColumnChoice.list(table, setting, choice));
  }

  private String nameOf(int column) {
    return renamed.getOrDefault(column, table.names().get(column));
  }

  private <T> Map<Integer, T> byColumn(String what, Map<String, T> byChoice) {
    Map<Integer, T> values = new HashMap<>();
    byChoice.forEach((choice, value) -> values.put(ColumnChoice.one(table, what, choice), value));
    return values;
  }

  private void bind(int column, ColumnReader reader) {
    bind(nameOf(column), reader, column);
  }

  private void bind(String name, ColumnReader reader, int... columns) {
    Arrays.stream(columns).forEach(used::set);
    bindings.add(new Binding(names.claim(name), columns, reader));
  }
}
