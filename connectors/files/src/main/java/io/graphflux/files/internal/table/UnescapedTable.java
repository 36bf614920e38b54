package io.graphflux.files.internal.table;

import java.nio.file.Path;
import java.util.List;

/** A text table in which one leading apostrophe only keeps a spreadsheet from running the cell. */
record UnescapedTable(TableSource table) implements TableSource {
  @Override
  public Cell cell(int column) {
    Cell cell = table.cell(column);
    return !cell.isEmpty() && cell.chars()[cell.start()] == '\''
        ? cell.view(cell.chars(), cell.start() + 1, cell.end())
        : cell;
  }

  @Override
  public Path path() {
    return table.path();
  }

  @Override
  public List<String> names() {
    return table.names();
  }

  @Override
  public boolean next() {
    return table.next();
  }

  @Override
  public String place() {
    return table.place();
  }

  @Override
  public double shareRead() {
    return table.shareRead();
  }

  @Override
  public boolean hasDecimalCommas() {
    return table.hasDecimalCommas();
  }

  @Override
  public void close() {
    table.close();
  }
}
