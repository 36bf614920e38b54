package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.backup.Backup;
import io.graphflux.graph.GraphInfo;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = "Make a consistent, verified copy of a store, also while it is being fed.")
final class BackupCommand implements Runnable {
  private final Console console;

  @Parameters(index = "0", paramLabel = "STORE", description = "The store to copy.")
  @Nullable Path store;

  @Parameters(index = "1", paramLabel = "DESTINATION", description = "A new or empty folder.")
  @Nullable Path destination;

  @Mixin JsonOption output = new JsonOption();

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
        .print(console, output.json);
  }
}
