package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.backup.Backup;
import io.graphflux.graph.GraphInfo;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Make a consistent, checked copy of a store.")
final class BackupCommand implements Runnable {
  private final Console console;

  @Parameters(index = "0", paramLabel = "STORE", description = "The store, which may be being fed.")
  @Nullable Path store;

  @Parameters(index = "1", paramLabel = "DESTINATION", description = "A new or empty folder.")
  @Nullable Path destination;

  @Option(names = "--json", description = "Print the counts as JSON.")
  boolean json;

  BackupCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    GraphInfo info = Backup.create(requireNonNull(store), requireNonNull(destination)).info();
    new Report()
        .count("nodes", "Nodes", info.nodeCount())
        .count("edges", "Edges", info.edgeCount())
        .text("version", "Version", info.version())
        .print(console, json);
  }
}
