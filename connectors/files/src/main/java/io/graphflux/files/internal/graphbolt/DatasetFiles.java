package io.graphflux.files.internal.graphbolt;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.npy.NpyArray;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.List;

/** Opens the files that a dataset's description names by {@code format} and {@code path}. */
record DatasetFiles(Path description, ImportJob job) {
  Path folder() {
    return description.resolveSibling("");
  }

  NpyArray array(Json entry) {
    String format = entry.get("format").text();
    if (!format.equals("numpy")) {
      throw new GraphFluxException(
          path(entry)
              + " has the format "
              + Messages.quote(format)
              + ", which cannot be read. Write it with numpy.save, and give it the format numpy in"
              + " metadata.yaml.");
    }
    return NpyArray.open(path(entry), job.scratch());
  }

  /** Sources, and then destinations. */
  List<Column> edges(Json entry) {
    if (!entry.get("format").text().equals("csv")) {
      NpyArray edgeIndex = array(entry);
      return List.of(edgeIndex.edgeEnds(0), edgeIndex.edgeEnds(1));
    }
    TableSpec table = TableSpec.ofRows(path(entry));
    table.header = false;
    List<Column> ends = List.copyOf(TableImporter.readColumns(table, job).columns().values());
    if (ends.size() != 2 || !ends.stream().allMatch(end -> end.type().element().isInteger())) {
      throw new GraphFluxException(
          table.file
              + ": GraphBolt's edges are two columns of node ids, with no header. Fix the file.");
    }
    return ends;
  }

  private Path path(Json entry) {
    return Folders.inside(folder(), entry.get("path").text(), description);
  }
}
