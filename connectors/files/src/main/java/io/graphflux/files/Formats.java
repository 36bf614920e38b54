package io.graphflux.files;

import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.archive.Archives;
import io.graphflux.files.internal.columnar.ColumnarTables;
import io.graphflux.files.internal.dgl.DglFile;
import io.graphflux.files.internal.dglcsv.DglCsvFormat;
import io.graphflux.files.internal.document.DocumentFormat;
import io.graphflux.files.internal.graphbolt.GraphBoltDataset;
import io.graphflux.files.internal.mtx.MatrixMarketFormat;
import io.graphflux.files.internal.neo.BulkCsvFormat;
import io.graphflux.files.internal.neo.Dialect;
import io.graphflux.files.internal.npy.NpyFolder;
import io.graphflux.files.internal.npy.NpzFile;
import io.graphflux.files.internal.ogb.OgbFormat;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.triples.TriplesFolder;
import io.graphflux.files.internal.tu.TuFormat;
import io.graphflux.files.internal.yaml.TablesFile;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.store.internal.StoreFormat;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Recognises a source's format. */
final class Formats {
  private static final List<Format> ALL =
      List.of(
          new TuFormat(),
          new OgbFormat(),
          new DglCsvFormat(),
          new BulkCsvFormat(Dialect.NEO4J),
          new BulkCsvFormat(Dialect.NEPTUNE),
          new MatrixMarketFormat(),
          DocumentFormat.GRAPHML,
          DocumentFormat.GEXF,
          DocumentFormat.GML,
          DocumentFormat.NODE_LINK,
          new DglFile(),
          new GraphBoltDataset(),
          new NpyFolder(),
          new NpzFile(),
          new TablesFile(),
          new TriplesFolder());

  private Formats() {}

  /** {@code attributes} may say what the columns of a document's tables mean. */
  static void read(Path source, ImportJob job, @Nullable Consumer<List<TableSpec>> attributes) {
    if (!Files.exists(source)) {
      throw Messages.cannot("read", source, new NoSuchFileException(source.toString()));
    }
    readUnpacked(
        Archives.sourceAt(source, path -> isStore(path) || of(path).isPresent(), job),
        job,
        attributes);
  }

  private static Optional<Format> of(Path source) {
    return ALL.stream().filter(each -> each.recognises(source)).findFirst();
  }

  /** A file of node-link JSON may have the name of a store's manifest. */
  private static boolean isStore(Path source) {
    Path manifest = source.resolve(StoreFormat.MANIFEST);
    return Files.exists(manifest) && !DocumentFormat.NODE_LINK.recognises(manifest);
  }

  private static void readUnpacked(
      Path source, ImportJob job, @Nullable Consumer<List<TableSpec>> attributes) {
    if (isStore(source)) {
      throw new GraphFluxException(
          source + " is a store already. Use it as it is, or copy the folder.");
    }
    Format format = of(source).orElse(null);
    if (attributes != null && !(format instanceof DocumentFormat)) {
      throw new SettingException(
          "Settings for columns are for tables, and for GraphML, GEXF, GML and node-link files. If "
              + source
              + " is a table, name it with "
              + Setting.EDGES
              + " or "
              + Setting.NODES
              + ".");
    }
    if (format != null) {
      job.notice(source + " is " + format.name() + ".");
      if (attributes != null && format instanceof DocumentFormat document) {
        document.read(source, job, attributes);
      } else {
        format.read(source, job);
      }
    } else if (Files.isDirectory(source) && !ColumnarTables.recognises(source)) {
      throw new GraphFluxException(
          source
              + " is in none of the known formats: "
              + ALL.stream().map(Format::name).collect(joining(", "))
              + ". For tables, name the files with "
              + Setting.EDGES
              + " and "
              + Setting.NODES
              + ".");
    } else {
      TableImporter.read(List.of(TableSpec.ofEdges(source)), job);
    }
  }
}
