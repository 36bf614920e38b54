package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.GraphInfoJson;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Version;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "info", description = "Print a store's types, columns, splits and version.")
final class InfoCommand implements Runnable {
  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store to describe.")
  @Nullable Path store;

  @Mixin JsonOption output = new JsonOption();

  @Option(names = "--verify", description = "First check every checksum, offset and id.")
  boolean verify;

  InfoCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    boolean sharded = ShardedStore.isSharded(requireNonNull(store));
    if (verify && !sharded) {
      Store.verify(store);
    }
    if (sharded) {
      try (ShardedStore shards = ShardedStore.open(store)) {
        describe(shards);
      }
    } else if (LiveGraph.isLive(store)) {
      // Opening checks the log's checksums.
      try (LiveGraph graph = LiveGraph.read(store)) {
        describe(graph);
      }
    } else {
      try (Graph graph = Store.open(store)) {
        if (output.json) {
          console.result(graph.info().toJson());
        } else {
          print(console, graph.info());
        }
      }
    }
    if (verify) {
      console.notice("Every checksum, offset and id is right.");
    }
  }

  private void describe(ShardedStore shards) {
    if (verify) {
      shards.verify();
    }
    if (output.json) {
      ObjectNode all = GraphInfoJson.write(shards.info());
      all.putObject("shards")
          .put("count", shards.shardCount())
          .set("held", Json.tree(shards.held()));
      console.result(all.toString());
    } else {
      print(console, shards.info());
      console.result(
          "shards: "
              + shards.shardCount()
              + ", of which "
              + (shards.held().size() == shards.shardCount()
                  ? "all are here"
                  : "these are here: " + Messages.list(shards.held())));
    }
  }

  private void describe(LiveGraph graph) {
    History history = graph.history();
    Version latest = history.latest();
    GraphInfo info = graph.info(latest.commit());
    if (output.json) {
      ObjectNode all = GraphInfoJson.write(info);
      all.putObject("live")
          .put("latest", latest.commit())
          .put("oldest", graph.oldest())
          .put("batches", latest.batches())
          .set("offsets", Json.tree(new TreeMap<>(graph.offsets())));
      console.result(all.toString());
    } else {
      print(console, info);
      console.result(
          "live: commits "
              + graph.oldest()
              + " to "
              + latest.commit()
              + " are retained, and "
              + Messages.count(latest.batches())
              + (latest.batches() == 1 ? " batch was recorded" : " batches were recorded"));
    }
  }

  static void print(Console console, GraphInfo graph) {
    TypeInfo graphs = graph.graphs();
    console.result(totals(graph) + ", version " + graph.version());
    graph.nodeTypes().forEach((name, type) -> print(console, name, "nodes", type));
    graph
        .relations()
        .forEach((relation, type) -> print(console, relation.toString(), "edges", type));
    if (!graphs.columns().isEmpty() || !graphs.splits().isEmpty()) {
      print(console, "list", "graphs", graphs);
    }
    graph.labels().forEach((name, type) -> console.result("label " + name + ": rows of " + type));
  }

  private static void print(Console console, String name, String unit, TypeInfo type) {
    console.result(
        name
            + ": "
            + Messages.count(type.count() - type.deleted())
            + " "
            + unit
            + (type.deleted() == 0
                ? ""
                : ", and the ids of " + Messages.count(type.deleted()) + " deleted ones"));
    type.columns()
        .forEach(
            (column, held) ->
                console.result(
                    "  "
                        + column
                        + ": "
                        + held.recipe()
                            .map(recipe -> ArrowFields.plain(held) + ", " + recipe)
                            .orElse(held.toString())
                        + (held.classes().isEmpty()
                            ? ""
                            : ", "
                                + held.classes().size()
                                + " classes ("
                                + Messages.list(held.classes())
                                + ")")));
    if (!type.splits().isEmpty()) {
      console.result("  splits: " + splits(type));
    }
  }

  static String totals(GraphInfo graph) {
    long graphs = graph.graphs().count();
    return (graphs == 1 ? "" : Messages.count(graphs) + " graphs, ")
        + Messages.count(graph.nodeCount())
        + " nodes, "
        + Messages.count(graph.edgeCount())
        + " edges";
  }

  static String splits(TypeInfo type) {
    return type.splits().entrySet().stream()
        .map(split -> split.getKey() + " " + Messages.count(split.getValue()))
        .collect(joining(", "));
  }
}
