package io.graphflux.files.internal.triples;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A folder with the edge tables {@code train}, {@code valid} and {@code test}, as knowledge graphs
 * come.
 */
public final class TriplesFolder implements Format {
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)(?:.*[-_.])?(train|valid|val|dev|test)(?:\\.(?:txt|tsv|csv))?(?:\\.gz)?");
  private static final List<String> SPLITS = List.of(Names.TRAIN, Names.VAL, Names.TEST);

  @Override
  public String name() {
    return "a folder of train, valid and test triples";
  }

  @Override
  public boolean recognises(Path source) {
    return Folders.has(source, file -> splitOf(file).equals(Names.TRAIN))
        && Folders.has(
            source, file -> splitOf(file).equals(Names.TEST) || splitOf(file).equals(Names.VAL));
  }

  private static String splitOf(Path file) {
    Matcher name = NAME.matcher(Folders.nameOf(file));
    String word =
        Files.isRegularFile(file) && name.matches() ? name.group(1).toLowerCase(Locale.ROOT) : "";
    return word.equals("dev") ? Names.VAL : SplitNames.ours(word);
  }

  @Override
  public void read(Path source, ImportJob job) {
    List<TableSpec> tables = new ArrayList<>();
    for (String split : SPLITS) {
      List<Path> files =
          Folders.list(source).stream().filter(file -> splitOf(file).equals(split)).toList();
      if (files.size() > 1) {
        throw new GraphFluxException(
            Messages.list(files)
                + " could each be the split "
                + split
                + ". Keep one of them in the folder.");
      }
      for (Path file : files) {
        TableSpec table = TableSpec.ofEdges(file);
        table.edgeSplit = split;
        tables.add(table);
      }
    }
    TableImporter.read(tables, job);
  }
}
