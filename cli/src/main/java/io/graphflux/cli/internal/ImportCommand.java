package io.graphflux.cli.internal;

import io.graphflux.files.DuplicateNodes;
import io.graphflux.files.GraphImport;
import io.graphflux.files.MissingFeatures;
import io.graphflux.files.MissingNodes;
import io.graphflux.files.SimilarNames;
import io.graphflux.files.internal.FeatureRounding;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.GraphInfo;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Make a store from a file or folder in a known format, or from tables.",
    customSynopsis = {
      "graphflux import [OPTIONS] SOURCE STORE",
      "       graphflux import [OPTIONS] --edges FILE [--nodes FILE] STORE"
    },
    footer =
        "%nA column is a name or a position from 1, and 2..9 is a range. Start a value with NAME=,"
            + " as in --features movie=2..9, to aim it at one node type or relation.")
final class ImportCommand implements Runnable {
  private final Console console;

  @Parameters(
      arity = "1..2",
      paramLabel = "[SOURCE] STORE",
      hideParamSyntax = true,
      description = "What to read, and the new store.")
  List<Path> paths = new ArrayList<>();

  @Mixin TableOptions tables = new TableOptions();

  @Option(names = "--undirected", description = "Add the reverse edges that are missing.")
  boolean undirected;

  @Option(names = "--directed", description = "Add none, even where the format would.")
  boolean directed;

  @Option(names = "--drop-self-loops", description = "Leave out edges from a node to itself.")
  boolean dropSelfLoops;

  @Option(
      names = "--missing-nodes",
      paramLabel = "error|add|drop",
      description = "For an edge to a node that its table lacks (error).")
  MissingNodes missingNodes = MissingNodes.ERROR;

  @Option(
      names = "--duplicate-nodes",
      paramLabel = "error|first",
      description = "For a node that is listed twice (error).")
  DuplicateNodes duplicateNodes = DuplicateNodes.ERROR;

  @Option(
      names = "--missing-features",
      paramLabel = "error|mean|zero|nan",
      description = "For an empty cell in a vector (error).")
  MissingFeatures missingFeatures = MissingFeatures.ERROR;

  @Option(
      names = "--similar-names",
      paramLabel = "error|merge|keep",
      description = "For classes that differ only as Spam, spam and spam. do (error).")
  SimilarNames similarNames = SimilarNames.ERROR;

  @Option(
      names = "--like",
      paramLabel = "STORE",
      description = "Make features and classes as that store does.")
  @Nullable Path like;

  @Option(names = "--fit-vectors", description = "Cut or pad lists to the length of the first.")
  boolean fitVectors;

  @Option(
      names = "--feature-type",
      paramLabel = "float16|bfloat16|float32",
      description = "Store floating-point x and edge_attr as this (as they are read).")
  @Nullable String featureType;

  @Option(
      names = "--time-unit",
      paramLabel = "s|ms|us|ns",
      description = "Of the store's times (s).")
  @Nullable String timeUnit;

  @Mixin TextOptions text = new TextOptions();

  @Option(
      names = "--formats",
      split = ",",
      paramLabel = "coo|csr|csc",
      description = "The formats of edges to keep (csc; for a list, coo).")
  List<AdjacencyFormat> formats = new ArrayList<>();

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Divide the store into N shards, for as many workers.")
  @Nullable Integer shards;

  @Option(names = "--overwrite", description = "Replace a store that is already there.")
  boolean overwrite;

  ImportCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (paths.size() != (tables.namesTables() ? 1 : 2)) {
      throw new IllegalArgumentException("Give SOURCE STORE, or --edges FILE and STORE.");
    }
    if (undirected && directed) {
      throw new IllegalArgumentException("Give either --undirected or --directed.");
    }
    GraphImport files =
        tables.namesTables() ? GraphImport.of(tables.tables()) : GraphImport.of(paths.get(0));
    if (!tables.namesTables() && tables.describesColumns()) {
      files.attributes(tables::describe);
    }
    if (undirected || directed) {
      files.undirected(undirected);
    }
    Optional.ofNullable(like).ifPresent(files::like);
    Optional.ofNullable(shards).ifPresent(files::shards);
    Optional.ofNullable(featureType).map(FeatureRounding::named).ifPresent(files::featureType);
    Optional.ofNullable(timeUnit).map(TimeUnits::parse).ifPresent(files::timeUnit);

    text.applyTo(files)
        .missingNodes(missingNodes)
        .duplicateNodes(duplicateNodes)
        .missingFeatures(missingFeatures)
        .similarNames(similarNames)
        .fitVectors(fitVectors)
        .dropSelfLoops(dropSelfLoops)
        .formats(formats.toArray(AdjacencyFormat[]::new))
        .overwrite(overwrite);
    GraphInfo graph;
    try (ProgressBar progress = new ProgressBar(console)) {
      graph =
          files
              .notices(progress::notice)
              .progress(progress::show)
              .into(paths.get(paths.size() - 1));
    }
    InfoCommand.print(console, graph);
  }
}
