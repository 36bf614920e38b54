package io.graphflux.files;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.archive.Archives;
import io.graphflux.files.internal.table.KeyRows;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Space;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A file that lists some of a graph's nodes, edges or graphs, as for {@link
 * io.graphflux.split.SplitBy#ids}. It has a key on each line, or is any {@link Table}, of which the
 * first column is read, or for edges the first two.
 *
 * <p>Each option changes this object and returns it; {@link GraphImport} explains them. Reading
 * throws {@link GraphFluxException} with the line of a key that the graph lacks.
 */
public final class KeyFile {
  private final Path file;
  private final ImportOptions options = new ImportOptions();

  private KeyFile(Path file) {
    this.file = file;
  }

  public static KeyFile of(Path file) {
    return new KeyFile(file);
  }

  public KeyFile header(boolean header) {
    options.header = header;
    return this;
  }

  public KeyFile separator(char separator) {
    options.separator = ImportOptions.checkSeparator(separator);
    return this;
  }

  public KeyFile encoding(Charset encoding) {
    options.encoding = encoding;
    return this;
  }

  public KeyFile comments(boolean comments) {
    options.comments = comments;
    return this;
  }

  public KeyFile quotes(boolean quotes) {
    options.quotes = quotes;
    return this;
  }

  public KeyFile notices(Consumer<String> listener) {
    options.notices = listener;
    return this;
  }

  /** The ids of the listed nodes. Where a type has no column {@code key}, ids are the keys. */
  public long[] nodes(Graph graph, String type) {
    return read(graph, rows -> rows.ids(nodesOf(graph, type)));
  }

  /** The ids of all edges that lead from the first key of a row to its second. */
  public long[] edges(Graph graph, Relation relation) {
    return read(
        graph,
        rows ->
            rows.edges(
                relation,
                graph.edgeSet(relation).adjacency().checkedCoo(),
                nodesOf(graph, relation.source()),
                nodesOf(graph, relation.destination())));
  }

  /**
   * The positions of the listed graphs. Where a list has no column {@code key}, they are the keys.
   */
  public long[] graphs(GraphList list) {
    Column keys = list.columns().columns().get(Names.KEY);
    return read(
        list.union(),
        rows -> {
          NodeSet graphs =
              new NodeSet(
                  list.columns(),
                  Map.of(),
                  keys == null ? null : KeyIndex.build(keys, Space.COLLECTED));
          return rows.ids(new KeyRows.Keys("graph of the list", graphs));
        });
  }

  private long[] read(Graph graph, Function<KeyRows, long[]> reading) {
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      ImportJob job = new ImportJob(options, scratch);
      return Archives.naming(
          job, () -> graph.lifetime().pinned(() -> reading.apply(new KeyRows(file, job))));
    }
  }

  private static KeyRows.Keys nodesOf(Graph graph, String type) {
    return new KeyRows.Keys("node of type " + Messages.quote(type), graph.nodeSet(type));
  }
}
