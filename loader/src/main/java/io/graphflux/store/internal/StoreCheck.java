package io.graphflux.store.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.EdgeSet;
import io.graphflux.graph.internal.KeyIndex;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.DamagedException;
import io.graphflux.memory.internal.MappedReads;
import io.graphflux.memory.internal.Values;
import io.graphflux.store.Preload;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;

/** Reads all of a store, and checks the hash of every part, and every offset and id. */
public final class StoreCheck {
  private final Path store;
  private final Graph graph;
  private final Map<Values, String> files;

  StoreCheck(Path store, Graph graph, Map<Values, String> files) {
    this.store = store;
    this.graph = graph;
    this.files = files;
  }

  /** Checks the checksums of its files too. */
  public static GraphInfo verify(Path store) {
    StoreReader.Opened opened = StoreReader.readAny(store, Preload.NO);
    try (Graph graph = opened.graph()) {
      graph.verify();
      // For an older store, that was this check already.
      if (!Manifest.read(store).isOlder()) {
        new StoreCheck(store, graph, opened.files()).run();
      }
      return graph.info();
    }
  }

  /** It stops with {@link IllegalStateException} soon after the graph is closed. */
  void run() {
    graph.lifetime().pin();
    try {
      try {
        graph.nodeSets().values().forEach(this::nodes);
        graph.edgeSets().values().forEach(this::edges);
        Members members = graph.members();
        if (members != null) {
          members.groups().values().forEach(this::columns);
        }
      } finally {
        MappedReads.check();
      }
    } catch (InternalError e) {
      throw StoreReader.damaged(store, "a file is cut short, or its disk cannot be read", e);
    } finally {
      graph.lifetime().unpin();
    }
  }

  private void nodes(NodeSet nodes) {
    columns(nodes.columns().columns());
    splits(nodes.splits(), nodes.count(), "a node id");
    KeyIndex keys = nodes.keys();
    if (keys != null) {
      expect(
          keys.slots(),
          "it does not lead to the keys",
          () -> keys.isWhole(nodes.splits().get(Names.DELETED)));
    }
  }

  private void edges(EdgeSet edges) {
    columns(edges.columns().columns());
    splits(edges.splits(), edges.columns().length(), "an edge id");
    edges.adjacency().stored().forEach(edges.adjacency()::verify);
  }

  private void splits(Map<String, Column> splits, long count, String anId) {
    columns(splits);
    for (Column ids : splits.values()) {
      expect(
          ids.values(),
          "it has " + anId + " out of range",
          () ->
              LongStream.range(0, ids.length())
                  .map(ids.rows()::integer)
                  .allMatch(id -> id >= 0 && id < count));
    }
  }

  private void columns(Map<String, Column> columns) {
    columns
        .values()
        .forEach(
            column ->
                expect(
                    column.values(),
                    "its checksum is wrong",
                    () -> column.values().hash() == column.contentHash()));
  }

  private void expect(Values values, String otherwise, BooleanSupplier check) {
    Path file = store.resolve(requireNonNull(files.get(values)));
    graph.lifetime().checkOpen();
    boolean holds;
    try {
      holds = check.getAsBoolean();
    } catch (DamagedException e) {
      throw e;
    } catch (GraphFluxException e) {
      throw StoreReader.damaged(file, "it has an offset or id out of range", e);
    }
    if (!holds) {
      throw StoreReader.damaged(file, otherwise, null);
    }
  }
}
