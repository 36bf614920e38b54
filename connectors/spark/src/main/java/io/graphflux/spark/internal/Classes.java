package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.files.SimilarNames;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.cell.Numbers;
import io.graphflux.files.internal.cell.TypedText;
import io.graphflux.files.internal.table.OneColumn;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** Turns a label or a category into classes. The driver sees only its distinct values. */
final class Classes {
  private static final int MOST = 1_000_000;

  private Classes() {}

  /**
   * @param place the table and the column, for errors
   * @param rows the projected columns
   */
  static StoredColumn of(
      String place, Dataset<Row> rows, InputColumn column, boolean isLabel, SimilarNames similar) {
    Dataset<Row> cells = rows.select(column.alias());
    if (isLabel && hasFractions(cells, column)) {
      return new StoredColumn(
          ColumnType.of(ElementType.FLOAT64),
          (row, to) -> {
            String text = InputColumn.spell(column.valueIn(row));
            to.add(
                Double.doubleToLongBits(text.isEmpty() ? Double.NaN : Double.parseDouble(text)),
                Long.BYTES);
            return !text.isEmpty();
          });
    }
    List<String> spellings =
        cells
            .map(
                (MapFunction<Row, String>) row -> InputColumn.spell(column.value(row.get(0))),
                Encoders.STRING())
            .distinct()
            .takeAsList(MOST + 1);
    if (spellings.size() > MOST) {
      throw new GraphFluxException(
          place
              + " has more than "
              + Messages.count(MOST)
              + " classes. Leave it out of label() and categories(), or name it in regression().");
    }
    if (similar == SimilarNames.ERROR) {
      refuseSimilar(place, spellings);
    }
    return numbered(column, spellings, isLabel, similar);
  }

  /** Here, and not by the import of files, so that the error names the table. */
  private static void refuseSimilar(String place, List<String> spellings) {
    CategoryNames names = new CategoryNames();
    for (String name :
        spellings.stream().filter(text -> !Numbers.isMissing(text)).sorted().toList()) {
      Optional<String> other = names.add(name);
      if (other.isPresent()) {
        throw new GraphFluxException(place + ": " + CategoryNames.refusal(other.get(), name) + ".");
      }
    }
  }

  private static boolean hasFractions(Dataset<Row> cells, InputColumn column) {
    var number = functions.col(column.alias()).cast("double");
    return column.kind() == InputColumn.Kind.NUMBER
        && column.element().isFloatingPoint()
        && !cells.filter(number.notEqual(functions.rint(number))).isEmpty();
  }

  /** The import of files numbers the distinct values, so that both follow one set of rules. */
  private static StoredColumn numbered(
      InputColumn column, List<String> spellings, boolean isLabel, SimilarNames similar) {
    TableSpec spec = TableSpec.ofRows(Path.of("classes"));
    spec.opener = () -> new OneColumn(spec.file, Names.LABEL, spellings.iterator());
    if (isLabel) {
      spec.label = Names.LABEL;
    } else {
      spec.categories.add(Names.LABEL);
    }
    ImportOptions options = new ImportOptions();
    options.notices = line -> {};
    options.similarNames = similar;
    try (Scratch scratch = ShardTask.scratch()) {
      Column classes =
          TableImporter.readColumns(spec, new ImportJob(options, scratch)).column(Names.LABEL);
      Map<String, Long> bits = new HashMap<>();
      IntStream.range(0, spellings.size())
          .forEach(i -> bits.put(spellings.get(i), classes.rows().integer(i)));
      long missing = TypedText.missing(classes.type().element());
      return new StoredColumn(
          classes.type(),
          (row, to) -> {
            Long value = bits.get(InputColumn.spell(column.valueIn(row)));
            if (value == null) {
              throw new BadCell(
                  column, "its class was not there before. " + NumberedTable.UNSTABLE);
            }
            to.add(value, Long.BYTES);
            return value != missing;
          });
    }
  }
}
