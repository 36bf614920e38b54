package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.ExportFormat;
import io.graphflux.files.GraphExport;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.GraphList;
import io.graphflux.internal.OptionalJars;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a store in another tool's format.")
final class ExportCommand implements Runnable {
  private final Console console;

  @Parameters(index = "0", paramLabel = "STORE", description = "The store to export.")
  @Nullable Path store;

  @Parameters(
      index = "1",
      paramLabel = "TARGET",
      description = "A new file for dgl, or else a new folder.")
  @Nullable Path target;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "dgl|parquet|csv|npy",
      description = "The format to write.")
  @Nullable ExportFormat format;

  @Option(
      names = "--formats",
      split = ",",
      paramLabel = "coo|csr|csc",
      description = "With --to dgl: the edge formats to write (default: coo).")
  List<AdjacencyFormat> formats = new ArrayList<>();

  @Option(names = "--int32-ids", description = "With --to dgl: write ids as int32, not int64.")
  boolean int32Ids;

  ExportCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (format == ExportFormat.PARQUET) {
      OptionalJars.PARQUET.require();
    }
    // Damage that a sampler would never reach must not be handed on as data.
    Store.verify(requireNonNull(store));
    try (GraphList graphs = LiveGraph.isLive(store) ? latestOf(store) : Store.openList(store)) {
      GraphExport.of(graphs, requireNonNull(format))
          .formats(formats.toArray(AdjacencyFormat[]::new))
          .int32Ids(int32Ids)
          .notices(console::notice)
          .to(requireNonNull(target));
      console.result("Wrote " + InfoCommand.totals(graphs.union().info()) + " to " + target + ".");
    }
  }

  private static GraphList latestOf(Path live) {
    try (LiveGraph graph = LiveGraph.read(live, Preload.NO)) {
      return new GraphList(graph.toGraph(graph.latest()));
    }
  }
}
