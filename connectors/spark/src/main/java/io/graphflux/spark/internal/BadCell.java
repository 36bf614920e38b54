package io.graphflux.spark.internal;

import io.graphflux.internal.Messages;

/** What is wrong with a value. {@link RowEncoder} adds the table and the row. */
final class BadCell extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadCell(InputColumn column, String cause) {
    super("column " + Messages.quote(column.name()) + ": " + cause + ".");
  }
}
