package io.graphflux.cli.internal;

import io.graphflux.files.GraphImport;
import io.graphflux.files.MissingNodes;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Make a store from tables, or from a folder of .npy arrays.",
    customSynopsis = {
      "graphflux import [OPTIONS] SOURCE STORE",
      "       graphflux import [OPTIONS] --edges FILE [--nodes FILE] STORE"
    })
final class ImportCommand implements Runnable {
  private final Console console;

  @Parameters(
      arity = "1..2",
      paramLabel = "[SOURCE] STORE",
      hideParamSyntax = true,
      description = "A .npy folder or an edge table, and the new store.")
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--edges",
      paramLabel = "FILE",
      description = "A table that starts with source and destination.")
  @Nullable Path edges;

  @Option(names = "--nodes", paramLabel = "FILE", description = "A table that starts with the key.")
  @Nullable Path nodes;

  @Option(
      names = "--features",
      paramLabel = "COLUMNS",
      description = "Node columns that make the vector x, such as age,2..9.")
  @Nullable String features;

  @Option(names = "--label", paramLabel = "COLUMN", description = "The node column that becomes y.")
  @Nullable String label;

  @Option(names = "--undirected", description = "Add the reverse edges that are missing.")
  boolean undirected;

  @Option(names = "--drop-self-loops", description = "Leave out edges from a node to itself.")
  boolean dropSelfLoops;

  @Option(
      names = "--missing-nodes",
      paramLabel = "error|add|drop",
      description = "For an edge to a node that --nodes lacks (error).")
  @Nullable MissingNodes missingNodes;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether the tables start with names (detected).")
  @Nullable YesNo header;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "One character, tab, or space for any blanks (detected).")
  @Nullable String separator;

  @Option(
      names = "--comments",
      paramLabel = "yes|no",
      description = "Whether # and %% start comments (detected).")
  @Nullable YesNo comments;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of tables with no byte-order mark (UTF-8).")
  @Nullable String encoding;

  @Option(names = "--overwrite", description = "Replace a store that is already there.")
  boolean overwrite;

  ImportCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (paths.size() != (edges == null ? 2 : 1)) {
      throw new IllegalArgumentException("Give SOURCE STORE, or --edges FILE and STORE.");
    }
    GraphImport files = edges == null ? GraphImport.of(paths.get(0)) : GraphImport.edges(edges);
    Optional.ofNullable(nodes).ifPresent(files::nodes);
    Optional.ofNullable(features).ifPresent(files::features);
    Optional.ofNullable(label).ifPresent(files::label);
    Optional.ofNullable(missingNodes).ifPresent(files::missingNodes);
    Optional.ofNullable(header).map(YesNo.YES::equals).ifPresent(files::header);
    Optional.ofNullable(comments).map(YesNo.YES::equals).ifPresent(files::comments);
    Optional.ofNullable(separator).map(ImportCommand::separatorOf).ifPresent(files::separator);
    Optional.ofNullable(encoding).map(ImportCommand::charsetOf).ifPresent(files::encoding);
    GraphInfo graph =
        files
            .undirected(undirected)
            .dropSelfLoops(dropSelfLoops)
            .overwrite(overwrite)
            .notices(console::notice)
            .into(paths.get(paths.size() - 1));
    InfoCommand.print(console, graph);
  }

  private static char separatorOf(String text) {
    String character = Map.of("tab", "\t", "\\t", "\t", "space", " ").getOrDefault(text, text);
    if (character.length() != 1) {
      throw new IllegalArgumentException(
          "--separator is one character, tab or space, not " + Messages.quote(text) + ".");
    }
    return character.charAt(0);
  }

  private static Charset charsetOf(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--encoding "
              + Messages.quote(name)
              + " is unknown. Usual ones are windows-1252 and UTF-16LE.",
          e);
    }
  }
}
