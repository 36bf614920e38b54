package io.graphflux.files;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.EdgeTable;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.npy.NpyFolder;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableOptions;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.store.internal.StoreWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads files into a store. Set its options, and then call {@link #into}. A column is named by its
 * header, or by its position from 1.
 */
public final class GraphImport {
  private final @Nullable Path source;
  private final TableOptions tables = new TableOptions();
  private boolean undirected;
  private boolean dropSelfLoops;
  private boolean overwrite;
  private Consumer<String> notices = LoggerFactory.getLogger(GraphImport.class)::info;

  private GraphImport(@Nullable Path source) {
    this.source = source;
  }

  /** A folder of {@code .npy} arrays, or a file that is an edge table. */
  public static GraphImport of(Path source) {
    return Files.isDirectory(source) ? new GraphImport(source) : edges(source);
  }

  /** A text table, gzipped or not, whose first two columns are source and destination. */
  public static GraphImport edges(Path table) {
    GraphImport edges = new GraphImport(null);
    edges.tables.edges = table;
    return edges;
  }

  /** A text table whose first column is the key. Its rows give the nodes their ids. */
  public GraphImport nodes(Path table) {
    tables.nodes = table;
    return this;
  }

  /** Whether the tables start with column names. By default each is judged by its first rows. */
  public GraphImport header(boolean header) {
    tables.header = header;
    return this;
  }

  /** The tables' separator; a space stands for any run of blanks. By default it is detected. */
  public GraphImport separator(char separator) {
    if ("\"\r\n".indexOf(separator) >= 0) {
      throw new IllegalArgumentException("A quote or a line break cannot be the --separator.");
    }
    tables.separator = separator;
    return this;
  }

  /** The encoding of tables that have no byte-order mark; UTF-8 by default. */
  public GraphImport encoding(Charset encoding) {
    tables.encoding = encoding;
    return this;
  }

  /** Whether lines that start with {@code #} or {@code %} are comments, where that is not plain. */
  public GraphImport comments(boolean comments) {
    tables.comments = comments;
    return this;
  }

  /** The node columns that make the float32 vector {@code x}, such as {@code "age,2..9"}. */
  public GraphImport features(String columns) {
    tables.features = columns;
    return this;
  }

  /** The node column that becomes {@code y}: classes 0 to k - 1, or else numbers with fractions. */
  public GraphImport label(String column) {
    tables.label = column;
    return this;
  }

  /** {@link MissingNodes#ERROR} by default. */
  public GraphImport missingNodes(MissingNodes choice) {
    tables.missingNodes = choice;
    return this;
  }

  /** Whether to add the reverse of each edge that has none, after all the given edges. */
  public GraphImport undirected(boolean addReverse) {
    undirected = addReverse;
    return this;
  }

  public GraphImport dropSelfLoops(boolean drop) {
    dropSelfLoops = drop;
    return this;
  }

  /** Whether a store that is already there may be replaced. */
  public GraphImport overwrite(boolean replace) {
    overwrite = replace;
    return this;
  }

  /** Receives a line for all that was assumed, skipped or filled in. By default they are logged. */
  public GraphImport notices(Consumer<String> listener) {
    notices = listener;
    return this;
  }

  /**
   * Writes the store, all or nothing, and describes it.
   *
   * @throws GraphFluxException with the file, line and column of bad input
   */
  public GraphInfo into(Path store) {
    if (source != null && tables.isSet()) {
      throw new IllegalArgumentException(
          source
              + " is a folder of arrays, which takes no option for tables. Leave those out, or name"
              + " the tables with --edges and --nodes.");
    }
    try (StoreWriter writer = StoreWriter.create(store, overwrite);
        Scratch scratch = new Scratch(store)) {
      GraphBuilder builder = new GraphBuilder(scratch.lifetime(), scratch);
      EdgeTable edges =
          source == null
              ? new TableImporter(tables, scratch, notices).read(builder)
              : new NpyFolder(source, scratch, notices).read(builder);
      edges = dropSelfLoops ? edges.withoutSelfLoops(scratch, notices) : edges;
      edges = undirected ? edges.withMissingReverses(scratch, notices) : edges;
      edges.addTo(builder, Relation.DEFAULT);
      Graph graph = build(builder);
      writer.commit(graph);
      return graph.info();
    } catch (InternalError e) {
      throw new GraphFluxException(
          "A mapped file failed during the import. Check that the disk of "
              + store
              + " has room, and that the input is not being changed.",
          e);
    }
  }

  private Graph build(GraphBuilder builder) {
    try {
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new GraphFluxException(
          (source == null ? tables.edges : source) + ": " + e.getMessage(), e);
    }
  }
}
