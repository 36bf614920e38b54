package io.graphflux.shard;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.shard.internal.ShardCutter;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * A store that is divided into shards, with those of them that this process holds. Its graph has
 * the version of the undivided one, and gives the same batches.
 *
 * <p>Whoever opens it closes it, which fails its loaders, as with a {@link Graph}. Any number of
 * threads may share it. Each method throws {@link GraphFluxException} if the store is missing,
 * damaged or not writable.
 */
public final class ShardedStore implements AutoCloseable {
  private final HeldShards shards;

  private ShardedStore(HeldShards shards) {
    this.shards = shards;
  }

  /**
   * Writes a graph as so many shards, in a folder that is empty or does not exist yet.
   *
   * @param formats with CSR among them, plans may also follow out-edges
   */
  public static void save(Graph graph, Path store, int shardCount, AdjacencyFormat... formats) {
    try (StoreWriter writer = StoreWriter.create(store, false)) {
      ShardCutter.write(graph, shardCount, List.of(formats), writer);
    }
  }

  /** Whether a store is sharded. {@link Store#open} refuses such a store. */
  public static boolean isSharded(Path store) {
    return Manifest.read(store).isSharded();
  }

  /** Holds every shard whose folder is there. The caller closes the result. */
  public static ShardedStore open(Path store) {
    return open(store, Set.of(), Preload.AUTO);
  }

  /**
   * Holds these shards, counted from 0; an empty set stands for every shard whose folder is there.
   * A file is mapped when a plan first needs its kind. The caller closes the result.
   */
  public static ShardedStore open(Path store, Set<Integer> shards, Preload preload) {
    return new ShardedStore(new HeldShards(store, shards, preload));
  }

  /** The whole graph. */
  public GraphInfo info() {
    return shards.outline().info();
  }

  public int shardCount() {
    return shards.layout().shardCount();
  }

  /** The shards that this process holds, in order. */
  public List<Integer> held() {
    return shards.numbers();
  }

  /** Reads all that it holds, and checks its checksums and every offset and id. */
  public void verify() {
    shards.verify();
  }

  @Internal
  public HeldShards shards() {
    return shards;
  }

  @Override
  public void close() {
    shards.outline().close();
  }
}
