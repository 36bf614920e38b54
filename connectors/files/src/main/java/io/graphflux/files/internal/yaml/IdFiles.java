package io.graphflux.files.internal.yaml;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Spill;
import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.files.internal.table.KeyDictionary;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Reads the one-column tables that a YAML description names: the members of splits, and the offsets
 * of graphs.
 */
record IdFiles(TableEntries entries, ImportJob job) {
  /** The nodes whose keys a file lists, in its order. */
  int[] nodes(Json path, String type, KeyDictionary keys) {
    IntList nodes = new IntList();
    forEachRow(
        path,
        table -> {
          int node = keys.find(table.cell(0));
          if (node < 0) {
            throw table.error(
                0,
                Messages.quote(table.cell(0))
                    + " is not a node of type "
                    + Messages.quote(type)
                    + ". Add the node, or remove the row"
                    + table.headerAdvice());
          }
          nodes.add(node);
        });
    return nodes.toArray();
  }

  Column numbers(Json path, ElementType element) {
    ColumnType type = ColumnType.of(element);
    Spill values = new Spill(job.scratch());
    forEachRow(
        path,
        table -> {
          if (!table.copy(0, type, values)) {
            throw table.error(0, "it is empty. Fill it in, or remove the row");
          }
        });
    return job.scratch().column(type, values.finish(type.rowBytes()));
  }

  private void forEachRow(Json path, Consumer<TableSource> action) {
    try (TableSource table = entries.file(path).open(job)) {
      if (table.names().size() > 1) {
        throw new GraphFluxException(
            table.path()
                + " has "
                + table.names().size()
                + " columns. Keep only the one with the ids.");
      }
      for (BooleanSupplier next = table.scan(job); next.getAsBoolean(); ) {
        action.accept(table);
      }
    }
  }
}
