package io.graphflux.files.internal.yaml;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.Members;
import io.graphflux.internal.Json;
import java.util.Map;

/** The entry {@code graphs} of a description, which makes its tables a list of graphs. */
final class GraphsEntry {
  private GraphsEntry() {}

  static Members read(Json entry, TableEntries entries, IdFiles ids, ImportJob job) {
    return new Members(
        TableImporter.readColumns(entries.rows(entry, "ptr", "present", "labels", "splits"), job),
        TableEntries.members(entry.get("labels"), label -> label(entries.rows(label), job)),
        TableEntries.members(entry.get("splits"), file -> ids.numbers(file, ElementType.INT32)),
        entry.get("ptr").map(file -> ids.numbers(file, ElementType.INT64)),
        TableEntries.members(entry.get("present"), file -> ids.numbers(file, ElementType.BOOL)));
  }

  private static Column label(TableSpec table, ImportJob job) {
    Map<String, Column> columns = TableImporter.readColumns(table, job).columns();
    if (columns.size() != 1) {
      throw new GraphFluxException(
          table.file
              + " gives "
              + columns.size()
              + " columns, and a label is one. Join them with features, or skip the others.");
    }
    return columns.values().iterator().next();
  }
}
