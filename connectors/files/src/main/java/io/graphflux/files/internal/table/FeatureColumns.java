package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.MissingFeatures;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Likeness;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds whether a table's features are computed (standardized, one-hot or filled with means), and
 * from which columns.
 */
final class FeatureColumns {
  /** {@code x}, or for edges {@code edge_attr}. */
  final String vector;

  private final TableSpec spec;
  private final TableSource table;
  private final ImportJob job;

  /** That of the store which the import follows. */
  private final @Nullable Recipe like;

  FeatureColumns(TableSpec spec, TableSource table, ImportJob job, Map<String, ColumnType> like) {
    this.spec = spec;
    this.table = table;
    this.job = job;
    vector = spec.relation == null ? Names.FEATURES : Names.EDGE_FEATURES;
    this.like = Optional.ofNullable(like.get(vector)).flatMap(ColumnType::recipe).orElse(null);
  }

  /** The same type's columns in the store that the import follows, if any. */
  static Map<String, ColumnType> columnsLike(TableSpec spec, @Nullable Likeness like) {
    if (like != null && spec.relation != null) {
      return like.graph().relations().containsKey(spec.relation)
          ? like.columnsOf(new Part.Edges(spec.relation))
          : like.columnsBetween(spec.relation);
    }
    return like == null || spec.nodeType == null
        ? Map.of()
        : like.columnsOf(new Part.Nodes(spec.nodeType));
  }

  /** An export has the vectors, and their recipe, as a column. */
  boolean haveRecipe() {
    return (spec.nodeType != null || spec.relation != null)
        && spec.types.values().stream().allMatch(type -> type.recipe().isEmpty())
        && (like != null
            || job.options().missingFeatures == MissingFeatures.MEAN
            || !spec.standardized.isEmpty()
            || !spec.oneHot.isEmpty());
  }

  /**
   * The raw columns in the vector's order. One that is standardized or one-hot keeps its place
   * among the plain features.
   *
   * @param choose the columns that some choices name
   * @param nameOf a column's name in the graph
   */
  Map<Integer, Recipe.Kind> sources(
      BiFunction<Setting, List<String>, int[]> choose, IntFunction<String> nameOf) {
    Map<Integer, Recipe.Kind> kinds = new LinkedHashMap<>();
    List<String> plain = Optional.ofNullable(spec.vectors.get(vector)).stream().toList();
    Arrays.stream(choose.apply(Setting.FEATURES, plain))
        .forEach(column -> kinds.put(column, Recipe.Kind.AS_IS));
    Arrays.stream(choose.apply(Setting.STANDARDIZE, spec.standardized))
        .forEach(column -> kinds.put(column, Recipe.Kind.STANDARDIZED));
    for (int column : choose.apply(Setting.ONE_HOT, spec.oneHot)) {
      if (kinds.put(column, Recipe.Kind.ONE_HOT) == Recipe.Kind.STANDARDIZED) {
        throw new SettingException(
            String.format(
                "%s: column %s is in both %s and %s. Leave it out of one.",
                table.path(),
                Messages.quote(table.names().get(column)),
                Setting.STANDARDIZE,
                Setting.ONE_HOT));
      }
    }
    for (Recipe.Source source : like == null ? List.<Recipe.Source>of() : like.sources()) {
      IntStream.range(0, table.names().size())
          .filter(column -> nameOf.apply(column).equals(source.column()))
          .forEach(column -> kinds.putIfAbsent(column, source.kind()));
    }
    return kinds;
  }

  /** Refuses too many raw columns, or one that is among the times and categories. */
  void check(Map<Integer, Recipe.Kind> sources, IntStream timesAndCategories) {
    OptionalInt twice = timesAndCategories.filter(sources::containsKey).findFirst();
    if (twice.isPresent()) {
      throw new SettingException(
          String.format(
              "%s: column %s is a raw feature, and is also a time or in %s. Give it one use.",
              table.path(),
              Messages.quote(table.names().get(twice.getAsInt())),
              Setting.CATEGORIES));
    }
    if (sources.size() > ColumnBindings.MOST_COLUMNS) {
      throw new GraphFluxException(
          String.format(
              "%s has %s raw columns to make features of, and the limit is %s. Save numbers as one"
                  + " column of lists.",
              table.path(), Messages.count(sources.size()), ColumnBindings.MOST_COLUMNS));
    }
  }

  SourceReader reader(String name, Recipe.Kind kind) {
    return new SourceReader(job, vector, name, kind, like);
  }
}
