package io.graphflux.files.internal.table;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.frame.internal.Recipe;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a raw column that a recipe makes features of: categories as text, numbers as float64. */
final class SourceReader implements ColumnReader {
  /** Far more categories than a recipe takes, so that a column of ids does not fill the heap. */
  private static final int MOST_CHECKED = 1 << 16;

  /** The name of the column that is made of it. */
  final String vector;

  final Recipe.Kind kind;
  private final ColumnReader values;
  private final CategoryNames names = new CategoryNames();
  private final boolean checksNames;

  /** {@code like} is the recipe of the store that the import follows, if there is one. */
  SourceReader(ImportJob job, String vector, String name, Recipe.Kind kind, @Nullable Recipe like) {
    this.vector = vector;
    this.kind = kind;
    Optional<Recipe.Source> known =
        Optional.ofNullable(like)
            .flatMap(
                recipe ->
                    recipe.sources().stream()
                        .filter(source -> source.column().equals(name))
                        .findFirst());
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
  public void addMissing() {
    values.addMissing();
  }

  @Override
  public Optional<Column> finish(String place) {
    return values.finish(place);
  }
}
