package io.graphflux.store;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.store.internal.StoreReader;
import io.graphflux.store.internal.StoreWriter;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/**
 * A graph on disk. Opening one maps its files, so it takes the same time at any size, and the graph
 * may be larger than memory. Every write is all or nothing, and leaves open graphs as they were.
 *
 * <p>Each method throws {@link GraphFluxException} if the store is missing, damaged or not
 * writable.
 */
public final class Store {
  private Store() {}

  /** Opens a store with {@link Preload#AUTO}. The caller closes the graph. */
  public static Graph open(Path store) {
    return open(store, Preload.AUTO);
  }

  public static Graph open(Path store, Preload preload) {
    return StoreReader.read(store, preload).graph();
  }

  /** Writes a new store, in a folder that is empty or does not exist yet. */
  public static void save(Graph graph, Path store) {
    try (StoreWriter writer = StoreWriter.create(store, false)) {
      writer.commit(graph);
    }
  }

  /**
   * Replaces a store's graph by what {@code change} makes of it, usually with {@link
   * Graph#toBuilder}. Only the parts that are new are written. Both graphs are closed afterwards.
   */
  public static GraphInfo update(Path store, UnaryOperator<Graph> change) {
    try (StoreWriter writer = StoreWriter.update(store)) {
      StoreReader.Opened opened = StoreReader.read(store, Preload.NO);
      try (Graph before = opened.graph();
          Graph after = change.apply(before)) {
        writer.commit(after, opened.files());
        return after.info();
      }
    }
  }
}
