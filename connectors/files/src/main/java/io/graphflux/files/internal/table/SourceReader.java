package io.graphflux.files.internal.table;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.frame.internal.Recipe;
import io.graphflux.graph.internal.fit.Fitting;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a raw column from which features are computed later: categories as text, and numbers as
 * float64.
 */
final class SourceReader implements ColumnReader {
  /** Far more categories than a recipe takes, so that a column of ids does not fill the heap. */
  private static final int MOST_CHECKED = 1 << 16;

  /** The name of the column that is made of it. */
  private final String vector;

  private final Recipe.Kind kind;
  private final ColumnReader values;
  private final CategoryNames names = new CategoryNames();
  private final boolean checksNames;

  /** {@code like} is the recipe of the store that the import follows, if there is one. */
  SourceReader(ImportJob job, String vector, String name, Recipe.Kind kind, @Nullable Recipe like) {
    this.vector = vector;
    this.kind = kind;
    Optional<Recipe.Source> known =
        Stream.ofNullable(like)
            .flatMap(recipe -> recipe.sources().stream())
            .filter(source -> source.column().equals(name))
            .findFirst();
    known.ifPresent(source -> source.categories().forEach(names::add));
    checksNames =
        kind == Recipe.Kind.ONE_HOT && job.options().similarIn(like) == Recipe.Similar.ERROR;
    values =
        kind == Recipe.Kind.ONE_HOT
            ? new TypedReader(job, ColumnType.of(ElementType.TEXT))
            : VectorReader.ofRawNumbers(
                job,
                job.options().missingIn(like) != Recipe.Missing.ERROR,
                known.map(source -> source.means().size()).orElse(0));
  }

  @Override
  public void read(TableSource table, int[] columns) {
    values.read(table, columns);
    if (checksNames && names.size() < MOST_CHECKED) {
      for (String name : CategoryNames.in(table.cell(columns[0]).toString(), Recipe.Similar.KEEP)) {
        Optional<String> other = names.add(name);
        if (other.isPresent()) {
          throw table.error(columns[0], CategoryNames.refusal(other.get(), name));
        }
      }
    }
  }

  @Override
  public Object meaning() {
    return kind;
  }

  @Override
  public void addMissing() {
    values.addMissing();
  }

  @Override
  public Optional<Column> finish(String place) {
    return values.finish(place);
  }

  /** Adds the column that a recipe makes of any raw ones. Its rows are filled in later. */
  static void addVector(
      Map<String, Column> columns, Map<String, ColumnReader> readers, Map<String, Path> files) {
    List<Recipe.Source> sources = new ArrayList<>();
    String vector = null;
    long count = 0;
    for (Map.Entry<String, Column> column : columns.entrySet()) {
      if (readers.get(column.getKey()) instanceof SourceReader source) {
        sources.add(Recipe.Source.unfitted(column.getKey(), source.kind, column.getValue().type()));
        vector = source.vector;
        count = column.getValue().length();
      }
    }
    if (vector == null) {
      return;
    }
    if (columns.containsKey(vector)) {
      throw new GraphFluxException(
          String.format(
              "%s gives %s unchanged, and %s has columns to compute it from. Name the first file's"
                  + " columns in %s, or pass %s, so that it is computed from both.",
              files.get(vector),
              vector,
              files.get(sources.get(0).column()),
              Setting.STANDARDIZE,
              Setting.MISSING_FEATURES.to("mean")));
    }
    Recipe recipe = new Recipe(sources, Recipe.Missing.ERROR, Recipe.Similar.ERROR, 0, false);
    columns.put(vector, Fitting.placeholder(recipe, count));
  }
}
