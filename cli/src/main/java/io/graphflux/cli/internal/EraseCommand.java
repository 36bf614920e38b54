package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.Request;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description =
        "Delete nodes, and remove their keys and values from every file of a store or " + "backup.")
final class EraseCommand implements Runnable {
  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store, which may be in use.")
  @Nullable Path store;

  @Option(
      names = "--keys",
      split = ",",
      paramLabel = "KEY",
      description = "The keys of the nodes to erase.")
  List<String> keys = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "One key to erase, which may contain commas.")
  List<String> singleKeys = new ArrayList<>();

  @Option(
      names = "--node-type",
      paramLabel = "TYPE",
      description = "The nodes' type, needed if several types share a key.")
  @Nullable String nodeType;

  @Option(
      names = "--keep",
      split = ",",
      paramLabel = "COLUMN",
      description = "Further time columns whose values stay, because plans use them as --time.")
  List<String> kept = new ArrayList<>();

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description =
          "Also clean this file of rejected events, besides those that the store's feeds "
              + "used.")
  List<Path> rejects = new ArrayList<>();

  @Option(names = "--missing-ok", description = "Succeed even if a key is not found.")
  boolean missingOk;

  @Mixin JsonOption output = new JsonOption();

  EraseCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    Path folder = requireNonNull(store);
    List<String> all = Stream.concat(keys.stream(), singleKeys.stream()).distinct().toList();
    if (all.isEmpty() || all.contains("")) {
      throw new IllegalArgumentException("Name the nodes with --keys, and leave no key empty.");
    }
    for (Path file : rejects) {
      if (!Files.isRegularFile(file)) {
        throw new IllegalArgumentException(
            "--rejects must name a file, unlike " + file + ". Nothing was erased.");
      }
    }
    Request.Outcome outcome =
        AlterCommand.send(console, folder, Request.toErase(nodeType, all, kept));
    RejectsEraser eraser = new RejectsEraser(all);
    Stream.concat(RejectsFile.allOf(folder).stream(), rejects.stream()).forEach(eraser::clean);
    new Report()
        .count("erased", "Keys erased", all.size() - outcome.unknown().size())
        .count("rejects", "Rejects erased", eraser.lines())
        .count("commit", "Commit", outcome.commit())
        .print(console, output.json);
    List<String> nowhere =
        outcome.unknown().stream().map(all::get).filter(key -> !eraser.hasFound(key)).toList();
    if (!nowhere.isEmpty() && !missingOk) {
      throw new GraphFluxException(
          "No retained node and no rejected event had the "
              + (nowhere.size() == 1 ? "key " : "keys ")
              + Messages.list(nowhere)
              + ". Any other keys were erased. Check the spelling; for a node that was erased or"
              + " deleted before, pass --missing-ok.");
    }
  }
}
