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
    description = "Create a store from tables, or from a file or folder in a known format.",
    customSynopsis = {
      "graphflux import [OPTIONS] SOURCE STORE",
      "       graphflux import [OPTIONS] --edges FILE [--nodes FILE] STORE"
    },
    footer =
        "%nA column is a name or a position from 1, and 2..9 is a range. Start a value with NAME=,"
            + " as in --features movie=2..9, to apply it to one node type or relation. Otherwise it"
            + " applies to all node tables, unless its flag is about edges. Without node tables,"
            + " --standardize, --one-hot, --categories and --skip apply to edges.")
final class ImportCommand implements Runnable {
  private final Console console;

  @Parameters(
      arity = "1..2",
      paramLabel = "[SOURCE] STORE",
      hideParamSyntax = true,
      description = "The input, and the new store.")
  List<Path> paths = new ArrayList<>();

  @Mixin TableOptions tables = new TableOptions();

  @Option(names = "--undirected", description = "Add the reverse of each edge that has none.")
  boolean undirected;

  @Option(
      names = "--directed",
      description = "Add no reverse edges, even if the format is undirected.")
  boolean directed;

  @Option(names = "--drop-self-loops", description = "Drop edges from a node to itself.")
  boolean dropSelfLoops;

  @Option(
      names = "--missing-nodes",
      paramLabel = "error|add|drop",
      description = "Handles an edge to a node that no node table lists (default: error).")
  MissingNodes missingNodes = MissingNodes.ERROR;

  @Option(
      names = "--duplicate-nodes",
      paramLabel = "error|first",
      description = "Handles a node that is listed twice (default: error).")
  DuplicateNodes duplicateNodes = DuplicateNodes.ERROR;

  @Option(
      names = "--missing-features",
      paramLabel = "error|mean|zero|nan",
      description = "Handles an empty feature cell (default: error).")
  MissingFeatures missingFeatures = MissingFeatures.ERROR;

  @Option(
      names = "--similar-names",
      paramLabel = "error|merge|keep",
      description = "Handles class names as close as Spam and spam (default: error).")
  SimilarNames similarNames = SimilarNames.ERROR;

  @Option(
      names = "--like",
      paramLabel = "STORE",
      description = "Reuse that store's feature scaling, categories and class codes.")
  @Nullable Path like;

  @Option(
      names = "--fit-vectors",
      description = "Cut or zero-pad each list to the first row's length.")
  boolean fitVectors;

  @Option(
      names = "--feature-type",
      paramLabel = "float16|bfloat16|float32",
      description = "Store floating-point x and edge_attr as this type (default: as read).")
  @Nullable String featureType;

  @Option(
      names = "--time-unit",
      paramLabel = "s|ms|us|ns",
      description = "The unit of the store's times (default: s).")
  @Nullable String timeUnit;

  @Mixin TextOptions text = new TextOptions();

  @Option(
      names = "--formats",
      split = ",",
      paramLabel = "coo|csr|csc",
      description = "The edge formats to store (default: csc, or coo for a list of graphs).")
  List<AdjacencyFormat> formats = new ArrayList<>();

  @Option(names = "--shards", paramLabel = "N", description = "Divide the store into N shards.")
  @Nullable Integer shards;

  @Option(names = "--overwrite", description = "Replace an existing store.")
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
