package io.graphflux.files;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.FeatureRounding;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.Likeness;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.archive.Archives;
import io.graphflux.files.internal.table.SeedImporter;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.shard.internal.ShardCutter;
import io.graphflux.shard.internal.ShardLayout;
import io.graphflux.store.Store;
import io.graphflux.store.internal.StoreWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Imports files as a store, or a table as seeds. Set its options, and then call {@link #into} or
 * {@link #seedsFor}. Each option changes this object and returns it, and it holds nothing open
 * between calls. The {@linkplain io.graphflux.files package's documentation} describes each known
 * format.
 */
public final class GraphImport {
  private Consumer<ImportJob> reader;
  private final String input;
  private final @Nullable Path source;
  private final ImportOptions options = new ImportOptions();
  private List<AdjacencyFormat> formats = List.of();
  private boolean overwrite;
  private int shards;
  private @Nullable Path like;

  private GraphImport(String input, @Nullable Path source, Consumer<ImportJob> reader) {
    this.source = source;
    this.input = input;
    this.reader = reader;
  }

  /**
   * A file or folder in any known format, recognised by itself. Any other file is an edge table.
   */
  public static GraphImport of(Path source) {
    return new GraphImport(source.toString(), source, job -> Formats.read(source, job, null));
  }

  public static GraphImport of(Table... tables) {
    return of(List.of(tables));
  }

  /**
   * Node and edge tables. Node ids follow the node tables, and then first appearance in the edges.
   */
  public static GraphImport of(List<Table> tables) {
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("Give at least one table.");
    }
    List<TableSpec> specs = tables.stream().map(Table::spec).toList();
    return new GraphImport(
        Messages.list(specs.stream().map(spec -> spec.file).toList()),
        null,
        job -> TableImporter.read(specs, job));
  }

  /**
   * Says what the attributes of a GraphML, GEXF, GML or node-link file mean. {@code meaning} gets a
   * table for each of its node types and relations, and calls such methods as {@link Table#label}
   * on them.
   */
  public GraphImport attributes(Consumer<List<Table>> meaning) {
    if (source == null) {
      throw new IllegalArgumentException(
          "Attributes are those of one file. Name it with GraphImport.of(Path).");
    }
    Path file = source;
    reader =
        job ->
            Formats.read(
                file, job, specs -> meaning.accept(specs.stream().map(Table::new).toList()));
    return this;
  }

  /** A graph that {@code reader} gives. {@code input} names it in errors. */
  @Internal
  public static GraphImport of(String input, Consumer<ImportJob> reader) {
    return new GraphImport(input, null, reader);
  }

  /** Whether text tables start with column names. By default each is judged by its first rows. */
  public GraphImport header(boolean header) {
    options.header = header;
    return this;
  }

  /** Text tables' separator; a space stands for any run of blanks. By default it is detected. */
  public GraphImport separator(char separator) {
    options.separator = ImportOptions.checkSeparator(separator);
    return this;
  }

  /** The encoding of text with no byte-order mark; UTF-8 by default. */
  public GraphImport encoding(Charset encoding) {
    options.encoding = encoding;
    return this;
  }

  /** Whether lines that start with {@code #} or {@code %} are comments, where that is not plain. */
  public GraphImport comments(boolean comments) {
    options.comments = comments;
    return this;
  }

  /** Whether a cell that starts with a quote is quoted, as it is by default. */
  public GraphImport quotes(boolean quotes) {
    options.quotes = quotes;
    return this;
  }

  /** Whether {@code 1,5} is one and a half. By default it is, where that is plain. */
  public GraphImport decimalCommas(boolean commas) {
    options.decimalCommas = commas;
    return this;
  }

  /** {@link MissingNodes#ERROR} by default. */
  public GraphImport missingNodes(MissingNodes choice) {
    options.missingNodes = choice;
    return this;
  }

  /** {@link DuplicateNodes#ERROR} by default. */
  public GraphImport duplicateNodes(DuplicateNodes choice) {
    options.duplicateNodes = choice;
    return this;
  }

  /** {@link MissingFeatures#ERROR} by default. */
  public GraphImport missingFeatures(MissingFeatures choice) {
    options.missingFeatures = choice;
    return this;
  }

  /** {@link SimilarNames#ERROR} by default. */
  public GraphImport similarNames(SimilarNames choice) {
    options.similarNames = choice;
    return this;
  }

  /**
   * Makes features with the statistics and categories of another store, from the columns of the
   * same names, and gives classes its codes. No split of the new store changes them.
   */
  public GraphImport like(Path store) {
    like = store;
    return this;
  }

  /**
   * Whether a list of another length than the first row's is cut or padded with zeros, and not an
   * error.
   */
  public GraphImport fitVectors(boolean fit) {
    options.fitVectors = fit;
    return this;
  }

  /**
   * Stores the floating-point columns {@code x} and {@code edge_attr} as float16, bfloat16 or
   * float32, each value rounded to the nearest, and of two to the even one. A finite value that
   * would become infinite is an error. By default they keep their type.
   */
  public GraphImport featureType(ElementType type) {
    options.featureType = FeatureRounding.named(type.toString());
    return this;
  }

  /** The unit of the store's times; seconds by default. */
  public GraphImport timeUnit(TimeUnit unit) {
    options.timeUnit = ColumnType.time(unit).timeUnit().orElseThrow();
    return this;
  }

  /** The unit of times that are written as numbers; the store's by default. */
  public GraphImport epochUnit(TimeUnit unit) {
    options.epochUnit = unit;
    return this;
  }

  /** How dates are written, as a {@link DateTimeFormatter} pattern, where it is not year first. */
  public GraphImport dateFormat(String pattern) {
    try {
      options.dateFormat =
          new DateTimeFormatterBuilder()
              .appendPattern(pattern)
              .parseDefaulting(ChronoField.ERA, 1)
              .toFormatter(Locale.ENGLISH)
              .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new SettingException(
          Setting.DATE_FORMAT
              + " "
              + Messages.quote(pattern)
              + " is not a pattern such as dd/MM/yyyy: "
              + Messages.reason(e)
              + ".",
          e);
    }
    return this;
  }

  /**
   * Whether to add, after the given edges, the reverse of each edge that has none (at its time, if
   * edges have one). Between two types the reverses make a relation {@code rev_NAME}. By default
   * none are added, unless the format says so.
   */
  public GraphImport undirected(boolean addReverse) {
    options.undirected = addReverse;
    return this;
  }

  public GraphImport dropSelfLoops(boolean drop) {
    options.dropSelfLoops = drop;
    return this;
  }

  /** The formats of the edges to keep, as for {@link Store#save}. */
  public GraphImport formats(AdjacencyFormat... kept) {
    formats = List.of(kept);
    return this;
  }

  /** Writes a {@link ShardedStore} of so many shards. */
  public GraphImport shards(int count) {
    shards = ShardLayout.checkCount(count);
    return this;
  }

  /** Whether a store that is already there may be replaced. */
  public GraphImport overwrite(boolean replace) {
    overwrite = replace;
    return this;
  }

  /** Receives a line for all that was assumed, skipped or filled in. By default they are logged. */
  public GraphImport notices(Consumer<String> listener) {
    options.notices = listener;
    return this;
  }

  /**
   * Hears often of the step under way, and of how much of it is done: 0 to 1, or NaN if unknown.
   */
  public GraphImport progress(ObjDoubleConsumer<String> listener) {
    options.progress = listener;
    return this;
  }

  /**
   * Reads the one table that {@link #of(Path)} named as the frame for {@link Plan#seedTable}. The
   * plan says whether its rows are nodes or links, and which column holds their times. Only the
   * options for text, {@link #dateFormat} and {@link #epochUnit} apply.
   *
   * @throws GraphFluxException with the file, line and column of bad input
   */
  public Frame seedsFor(Plan plan) {
    if (source == null) {
      throw new IllegalArgumentException(
          "Seeds come from one file. Name it with GraphImport.of(Path).");
    }
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      ImportJob job = new ImportJob(options, scratch);
      return Archives.naming(
          job, () -> SeedImporter.read(requireNonNull(source), plan.spec(), job));
    }
  }

  /**
   * The one file that {@link #of(Path)} named, as events for a live graph. Only the options for
   * text, {@link #dateFormat}, {@link #epochUnit}, {@link #undirected} and {@link #notices} apply.
   */
  public EventFile events() {
    if (source == null) {
      throw new IllegalArgumentException(
          "Events come from one file. Name it with GraphImport.of(Path).");
    }
    return new EventFile(source, options);
  }

  /**
   * The graph that {@link #into} would write, with its edges in the store's format. It lies in
   * {@code memory}, and closing that closes it.
   */
  @Internal
  public Graph into(Scratch memory) {
    ImportJob job = new ImportJob(options, memory);
    reader.accept(job);
    Graph graph = job.finish(input);
    if (graph.info().graphs().count() == 1) {
      graph.edgeSets().values().forEach(edges -> edges.adjacency().csc());
    }
    return graph;
  }

  /**
   * Writes the store, all or nothing, and describes it.
   *
   * @throws GraphFluxException with the file, line and column of bad input
   */
  public GraphInfo into(Path store) {
    options.like = like == null ? null : Likeness.of(like);
    try (StoreWriter writer = StoreWriter.create(store, overwrite);
        Scratch scratch = new Scratch(store)) {
      ImportJob job = new ImportJob(options, scratch);
      Graph graph =
          Archives.naming(
              job,
              () -> {
                reader.accept(job);
                return job.finish(input);
              });
      job.progress("sorting and writing", Double.NaN);
      if (shards == 0) {
        writer.commit(graph, formats);
      } else {
        ShardCutter.write(graph, shards, formats, writer);
      }
      return graph.info();
    } catch (InternalError e) {
      throw new GraphFluxException(
          "A mapped file failed during the import. Check that the disk of "
              + store
              + " has room, and that the input is not being changed.",
          e);
    }
  }
}
