package io.graphflux.store;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.GraphList;
import io.graphflux.index.Index;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.store.internal.IndexStore;
import io.graphflux.store.internal.StoreCheck;
import io.graphflux.store.internal.StoreReader;
import io.graphflux.store.internal.StoreWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A graph, or a list of graphs, on disk. Opening one maps its files, so it takes the same time at
 * any size, and it may be larger than memory. Every write is all or nothing, and leaves open graphs
 * as they were. Each method throws {@link GraphFluxException} if the store is missing, damaged or
 * not writable.
 *
 * <p>Every byte of a store is under a checksum. Most are checked when first read, so damage may
 * also show later, as a {@link GraphFluxException} of a loader or a column that names the file.
 *
 * <table>
 * <caption>When checksums are checked</caption>
 * <tr><th>When<th>What
 * <tr><td>The store opens<td>Its manifest, and the size, schema, footer and headers of each file
 * <tr><td>A block of 64 KiB is first read or preloaded<td>That block. Once all blocks of a file have passed, reads of it cost nothing more
 * <tr><td>Over half of a file's blocks have been read<td>The rest, one for every 1,024 rows that are read
 * <tr><td>A file's size or change time differs<td>All blocks of it that have been read
 * <tr><td>{@link #verify}<td>All of it, with every offset and id
 * </table>
 *
 * <p>A worker and {@code OnDemand} look for changed files before each answer. A loader in the same
 * process does so in about 1% of its time, always before the last batch of a stream, and when it
 * closes after a cancelled stream. A file that was deleted, or replaced by a later write, stays
 * valid for those who have it open. On Linux, a store that is moved while it is open is watched in
 * its new place. Once a graph has found damage, all that reads it fails. Splitting, sharding,
 * export and compaction check what they copy, so damage never gets a fresh checksum.
 *
 * <p>A store of format 1 to 4 has only a hash of each whole column. All of it is checked in the
 * background from its first use. A stream's last batch, a read of a {@code Column} and the start of
 * a worker wait for that. The next write to it rewrites all its files with checksums.
 */
public final class Store {
  private Store() {}

  /**
   * Opens a store with {@link Preload#AUTO}. The caller closes the graph. A list gives its union.
   */
  public static Graph open(Path store) {
    return open(store, Preload.AUTO);
  }

  /** Opens a store, and says whether loaders copy it into memory. The caller closes the graph. */
  public static Graph open(Path store, Preload preload) {
    return StoreReader.read(store, preload).graph();
  }

  /**
   * Opens a store as a list, which the caller closes; a single graph is a list of one. Nothing is
   * read until it is asked for, so this also serves to take a few graphs, or the labels alone.
   */
  public static GraphList openList(Path store) {
    return new GraphList(open(store));
  }

  /**
   * Writes a new store, in a folder that is empty or does not exist yet.
   *
   * @param formats the formats of the edges to keep; by default CSC, and for a list of graphs COO
   */
  public static void save(Graph graph, Path store, AdjacencyFormat... formats) {
    try (StoreWriter writer = StoreWriter.create(store, false)) {
      writer.commit(graph, List.of(formats));
    }
  }

  /** As {@link #save(Graph, Path, AdjacencyFormat...)}, for a list. */
  public static void save(GraphList graphs, Path store, AdjacencyFormat... formats) {
    save(graphs.union(), store, formats);
  }

  /** Writes an index, with all that it knows, as a store of its own. It is validated first. */
  public static void save(Index index, Path store) {
    try (Graph graph = IndexStore.toGraph(index)) {
      save(graph, store);
    }
  }

  /** Maps a saved index, so that processes share its pages. The garbage collector unmaps it. */
  public static Index openIndex(Path store) {
    return IndexStore.toIndex(open(store, Preload.NO), store);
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
        before.lifetime().checkFiles(FileCheck.READ);
        writer.commit(
            after,
            before.edgeSets().values().stream()
                .flatMap(edges -> edges.adjacency().stored().stream())
                .toList(),
            opened.files());
        return after.info();
      }
    }
  }

  /** Reads the whole store, and checks its checksums and every offset and id. */
  public static GraphInfo verify(Path store) {
    return StoreCheck.verify(store);
  }
}
