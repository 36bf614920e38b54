package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;

/** A text table in which one leading apostrophe only keeps a spreadsheet from running the cell. */
record UnescapedTable(TableSource table) implements TableView {
  @Override
  public Cell cell(int column) {
    Cell cell = table.cell(column);
    return !cell.isEmpty() && cell.chars()[cell.start()] == '\''
        ? cell.view(cell.chars(), cell.start() + 1, cell.end())
        : cell;
  }
}
