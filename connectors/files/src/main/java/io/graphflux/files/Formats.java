package io.graphflux.files;

import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.columnar.ColumnarTables;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.files.internal.yaml.TablesFile;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Recognises a source's format. */
final class Formats {
  private static final List<Format> ALL =
      Stream.of(TextFormats.ALL, ArrayFormats.ALL, List.of(new TablesFile()))
          .<Format>flatMap(List::stream)
          .toList();

  private Formats() {}

  static void read(Path source, ImportJob job) {
    if (!Files.exists(source)) {
      throw Messages.cannot("read", source, new NoSuchFileException(source.toString()));
    }
    Format format = ALL.stream().filter(each -> each.recognises(source)).findFirst().orElse(null);
    if (format != null) {
      job.notice(source + " is " + format.name() + ".");
      format.read(source, job);
    } else if (Files.isDirectory(source) && !ColumnarTables.recognises(source)) {
      throw new GraphFluxException(
          source
              + " is in none of the known formats: "
              + ALL.stream().map(Format::name).collect(joining(", "))
              + ". For tables, name the files with --edges and --nodes.");
    } else {
      TableImporter.read(List.of(TableSpec.ofEdges(Relation.DEFAULT, source)), job);
    }
  }
}
