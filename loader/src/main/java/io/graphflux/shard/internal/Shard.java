package io.graphflux.shard.internal;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.ViewCache;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.MappedFiles;
import io.graphflux.store.internal.StoreReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One shard's stores, each opened when it is first needed. The caller pins the graph's outline. */
final class Shard {

  private final ShardLayout layout;
  private final int number;
  private final Path folder;
  private final Map<String, String> versions;
  private final Preload preload;
  private final MappedFiles files;
  private final Map<String, Graph> stores = new ConcurrentHashMap<>();

  /** Shared by the shards that a process holds. */
  private final ViewCache<OwnedEdges> views;

  Shard(
      ShardLayout layout,
      int number,
      Path folder,
      Map<String, String> versions,
      Preload preload,
      MappedFiles files,
      ViewCache<OwnedEdges> views) {
    this.views = views;
    this.files = files;
    this.layout = layout;
    this.number = number;
    this.folder = folder;
    this.versions = versions;
    this.preload = preload;
  }

  Column column(ShardLayout.Place place) {
    Graph store = store(place.store());
    Column column = store.nodes(place.type()).column(place.column());
    if (column.values() instanceof Rows rows) {
      store.preloader().expect(List.of(rows));
    }
    return column;
  }

  /** The row of a key, or -1. */
  int find(String type, String key) {
    return store(ShardLayout.NODES).nodeSet(type).find(key);
  }

  OwnedEdges edges(EdgeView view) {
    String name = view.outward() ? ShardLayout.OUT : ShardLayout.IN;
    return views.get(
        List.of(number, view.relation()),
        view,
        absent -> new OwnedEdges(layout, number, view, store(name)));
  }

  void verify() {
    versions.keySet().forEach(name -> check(name, Store.verify(folder.resolve(name))));
  }

  void openAll() {
    versions.keySet().forEach(this::store);
  }

  void close() {
    stores.values().forEach(Graph::close);
  }

  private Graph store(String name) {
    Messages.named(versions, name, "store of a shard");
    return stores.computeIfAbsent(
        name,
        absent -> {
          Graph graph = StoreReader.readPart(folder.resolve(name), preload, files);
          try {
            check(name, graph.info());
            return graph;
          } catch (DamagedException e) {
            files.report(e);
            graph.close();
            throw e;
          }
        });
  }

  private void check(String name, GraphInfo found) {
    if (!found.version().equals(versions.get(name))) {
      throw StoreReader.damaged(
          folder.resolve(name), "it is not of shard " + number + " of this graph", null);
    }
  }
}
