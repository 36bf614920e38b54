package io.graphflux.files;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;

/** A store's graph as plain values. */
record Imported(
    List<String> keys,
    List<String> edges,
    Map<String, Column> nodeColumns,
    Map<String, Column> edgeColumns,
    GraphInfo info,
    List<String> notices) {
  static Imported by(GraphImport files, Path folder) {
    List<String> notices = new ArrayList<>();
    Path store = folder.resolve("store-" + UUID.randomUUID());
    files.notices(notices::add).into(store);
    try (Graph graph = Store.open(store);
        Loader loader =
            Loader.of(graph, Plan.nodes("all").fanout(-1).batchSize(1 << 20).noShuffle());
        Batch batch = loader.epoch(0).blockFirst()) {
      Column key = graph.nodes().columns().get("key");
      List<String> keys =
          LongStream.range(0, graph.nodes().length())
              .mapToObj(id -> key == null ? Long.toString(id) : key.getText(id))
              .toList();
      String[] edges = new String[(int) graph.edges().length()];
      int[] ends = batch.edgeIndex().toIntArray();
      for (int e = 0; e < edges.length; e++) {
        edges[(int) batch.edges().column("e_id").getLong(e)] =
            keys.get(ends[e]) + ">" + keys.get(ends[edges.length + e]);
      }
      return new Imported(
          keys,
          List.of(edges),
          copies(graph.nodes()),
          copies(graph.edges()),
          graph.info(),
          notices);
    }
  }

  private static Map<String, Column> copies(Frame frame) {
    Map<String, Column> copies = new LinkedHashMap<>(frame.columns());
    copies.replaceAll((name, column) -> column.copy());
    return copies;
  }
}
