package io.graphflux.files.internal.export;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A kind of file that holds one table. */
interface TableFormat {
  String extension();

  /** What the description must say for such files to be read as they were written. */
  Map<String, Object> settings();

  void write(Path file, List<TableColumn> columns, long rows) throws IOException;
}
