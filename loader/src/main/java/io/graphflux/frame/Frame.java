package io.graphflux.frame;

import io.graphflux.internal.Messages;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Named columns of equal length, in a fixed order. Immutable, and valid as long as its columns. */
public final class Frame {
  private final long length;
  private final Map<String, Column> columns;

  private Frame(long length, Map<String, Column> columns) {
    this.length = length;
    this.columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
  }

  /** A frame of {@code length} rows, which it has even with no columns. */
  public static Frame of(long length, Map<String, Column> columns) {
    columns.forEach(
        (name, column) -> {
          if (column.length() != length) {
            throw new IllegalArgumentException(
                "Column "
                    + Messages.quote(name)
                    + " has "
                    + column.length()
                    + " rows, but should have "
                    + length
                    + ".");
          }
        });
    return new Frame(length, columns);
  }

  /** The number of rows. */
  public long length() {
    return length;
  }

  /** The columns by name, in their order. The map cannot be changed. */
  public Map<String, Column> columns() {
    return columns;
  }

  /** The column of that name, or an {@link IllegalArgumentException} that lists those there are. */
  public Column column(String name) {
    return Messages.named(columns, name, "column");
  }

  @Override
  public String toString() {
    return columns.toString();
  }
}
