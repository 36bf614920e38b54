package io.graphflux.files.internal.cell;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleConsumer;

/** A cursor over a table's rows, in any file format. Columns count from 0. */
public interface TableSource extends AutoCloseable {
  Path path();

  List<String> names();

  /** Moves to the next row of data, and says whether there is one. */
  boolean next();

  /** The current row's value as text, valid until the next call. A null is empty. */
  Cell cell(int column);

  /**
   * As {@link #cell}, but a number or a date is spelled plainly, however its column writes them.
   */
  default Cell value(int column) {
    return cell(column);
  }

  /** The file and the current row, for an error. */
  String place();

  /** How much of the table has been read: 0 to 1, or NaN. */
  double shareRead();

  /** Gives {@link #next}, with reports of progress. */
  default BooleanSupplier scan(ImportJob job) {
    long[] rows = {0};
    return () -> {
      if (rows[0]++ % 4096 == 0) {
        job.progress("reading " + path(), shareRead());
      }
      return next();
    };
  }

  /** The type that the file itself gives a column. Text files give none. */
  default Optional<ColumnType> typeOf(int column) {
    return Optional.empty();
  }

  /** Whether a column seems to be mere layout, with no name and no values. */
  default boolean isSpacer(int column) {
    return false;
  }

  default boolean isNameless(int column) {
    return names().get(column).equals("column_" + (column + 1));
  }

  default boolean hasDecimalCommas() {
    return false;
  }

  /** The end of an error about a first row that may be a header, or nothing. */
  default String headerAdvice() {
    return "";
  }

  /**
   * Gives the cell's number, or each number of its list, with NaN for a missing one; none if it is
   * empty.
   */
  default void numbers(int column, DoubleConsumer to) {
    if (!Numbers.parseList(value(column), hasDecimalCommas(), to)) {
      throw error(
          column,
          Messages.quote(cell(column))
              + " is not a number or a list of them. Fix it, or leave the column out of the vector"
              + headerAdvice());
    }
  }

  /**
   * Appends the cell as one row of a numeric type. If it is empty, appends nothing and returns
   * false.
   */
  default boolean copy(int column, ColumnType type, Spill to) {
    return TypedText.append(this, column, type, to);
  }

  default GraphFluxException error(String cause) {
    return new GraphFluxException(place() + ": " + cause + ".");
  }

  default GraphFluxException error(int column, String cause) {
    return new GraphFluxException(place(column) + ": " + cause + ".");
  }

  default String place(int column) {
    return place() + ", " + describe(column);
  }

  default String describe(int column) {
    return "column "
        + (column + 1)
        + (isNameless(column) ? "" : " (" + Messages.printable(names().get(column)) + ")");
  }

  @Override
  void close();
}
