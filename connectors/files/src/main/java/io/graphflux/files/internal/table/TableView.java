package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.Cell;
import io.graphflux.files.internal.cell.TableSource;
import java.nio.file.Path;
import java.util.List;

/** A wrapper around a table, which delegates every method that it does not override. */
public interface TableView extends TableSource {
  TableSource table();

  @Override
  default Path path() {
    return table().path();
  }

  @Override
  default List<String> names() {
    return table().names();
  }

  @Override
  default boolean next() {
    return table().next();
  }

  @Override
  default Cell cell(int column) {
    return table().cell(column);
  }

  @Override
  default String place() {
    return table().place();
  }

  @Override
  default double shareRead() {
    return table().shareRead();
  }

  @Override
  default boolean hasDecimalCommas() {
    return table().hasDecimalCommas();
  }

  @Override
  default void close() {
    table().close();
  }
}
