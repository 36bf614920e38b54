package io.graphflux.files;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Staging;
import io.graphflux.files.internal.dgl.DglWriter;
import io.graphflux.files.internal.export.TableWriter;
import io.graphflux.files.internal.npy.NpyWriter;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.FileCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * Exports a graph, or a list of graphs, for other tools. Set its options, and then call {@link
 * #to}. Each option changes this object and returns it. The graph stays open.
 *
 * <p><b>Parquet and CSV</b> give a folder with the files below. A tensor is one flat list, and
 * classes and times are integers. In CSV, text that starts with one of {@code =+-@'}, a tab or a
 * carriage return gets a leading apostrophe, so that a spreadsheet does not run it.
 *
 * <pre>
 * graph.yaml                     types, shapes, class names and time units
 * nodes-TYPE                     key, or n_id if keys are absent or unfit; then the columns
 * edges-SRC-NAME-DST             source and destination as those ids; then the columns
 * split-TYPE-NAME                a split's nodes, in order
 * edge-split-SRC-NAME-DST-SPLIT  a split's edge ids: rows of the edge table, from 0
 * graphs, ptr-*, present-*,      a list's columns, ranges, splits and labels
 * graph-split-*, label-*
 * </pre>
 *
 * <p><b>NumPy</b> gives a folder in the {@linkplain io.graphflux.files layout that import reads}.
 * Its {@code meta.json} holds the exact names, class names and time units. bfloat16 is written as
 * its bits, in int16. Importing any of these three gives the same graph version, unless mask
 * columns then add splits.
 *
 * <p><b>DGL</b> gives one file, with types sorted by name as in DGL. Graph columns become labels,
 * graph splits the labels {@code NAME_idx}, node and edge splits the columns {@code NAME_mask}, and
 * booleans uint8. An import leaves edge masks as columns, which {@code split --mask} turns into
 * splits again. Text, class names and time units are left out, with a notice.
 */
public final class GraphExport {
  private final GraphList graphs;
  private final ExportFormat format;
  private List<AdjacencyFormat> adjacency = List.of();
  private boolean int32Ids;
  private Consumer<String> notices = LoggerFactory.getLogger(GraphExport.class)::warn;

  private GraphExport(GraphList graphs, ExportFormat format) {
    this.graphs = graphs;
    this.format = format;
  }

  public static GraphExport of(Graph graph, ExportFormat format) {
    return of(new GraphList(graph), format);
  }

  public static GraphExport of(GraphList graphs, ExportFormat format) {
    return new GraphExport(graphs, format);
  }

  /** For DGL: the formats of the edges to write; COO by default. */
  public GraphExport formats(AdjacencyFormat... written) {
    adjacency = List.of(written);
    return this;
  }

  /** For DGL: whether ids are int32, in place of int64. */
  public GraphExport int32Ids(boolean narrow) {
    int32Ids = narrow;
    return this;
  }

  /** Receives a line for all that the format cannot hold. By default they are logged. */
  public GraphExport notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /**
   * Writes a new file or folder, all or nothing. An empty folder may stand in its place.
   *
   * @throws GraphFluxException if something else does, or it cannot be written
   */
  public void to(Path target) {
    if (format != ExportFormat.DGL && (int32Ids || !adjacency.isEmpty())) {
      throw new SettingException(
          Setting.FORMATS + " and " + Setting.INT32_IDS + " are for DGL alone.");
    }
    Path absolute = target.toAbsolutePath().normalize();
    try (Staging staging = new Staging(target)) {
      Path partial = staging.path();
      if (Files.exists(absolute)
          && !(Files.isDirectory(absolute) && FileUtils.isEmptyDirectory(absolute.toFile()))) {
        throw new GraphFluxException(
            target + " is already there. Remove it, or choose another name.");
      }
      Files.createDirectories(format == ExportFormat.DGL ? partial.getParent() : partial);
      write(partial);
      Files.deleteIfExists(absolute);
      Files.move(partial, absolute);
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("write", target, e);
    }
  }

  private void write(Path partial) {
    graphs
        .union()
        .lifetime()
        .run(
            FileCheck.READ,
            () -> {
              switch (format) {
                case DGL -> DglWriter.write(graphs, partial, adjacency, int32Ids, notices);
                case PARQUET -> TableWriter.writeParquet(graphs, partial, notices);
                case CSV -> TableWriter.writeCsv(graphs, partial, notices);
                case NPY -> NpyWriter.write(graphs, partial, notices);
              }
            });
  }
}
