package io.graphflux.transport;

import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.Watcher;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.transport.internal.client.Peers;
import io.graphflux.transport.internal.server.ServedGraph;
import io.graphflux.transport.internal.server.StoreWatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A store's path, for a {@link Worker} that serves whichever store lies there: a fixed, a live or a
 * sharded one. It holds nothing open. Immutable: each method gives a new one.
 */
public final class ServedStore {
  private final Path path;
  private final Preload preload;
  private final Duration keepReplaced;
  private final Set<Integer> shards;
  private final @Nullable Workers peers;

  private ServedStore(
      Path path,
      Preload preload,
      Duration keepReplaced,
      Set<Integer> shards,
      @Nullable Workers peers) {
    this.path = path;
    this.preload = preload;
    this.keepReplaced = keepReplaced;
    this.shards = Set.copyOf(shards);
    this.peers = peers;
  }

  public static ServedStore at(Path path) {
    return new ServedStore(path, Preload.AUTO, Duration.ofHours(1), Set.of(), null);
  }

  /** What is copied into memory; by default {@link Preload#AUTO}. */
  public ServedStore preload(Preload choice) {
    return new ServedStore(path, choice, keepReplaced, shards, peers);
  }

  /** How long a replaced store stays after a loader last asked for it: an hour by default. */
  public ServedStore keepReplaced(Duration idle) {
    if (idle.isNegative()) {
      throw new IllegalArgumentException("keepReplaced cannot be negative, as " + idle + " is.");
    }
    return new ServedStore(path, preload, idle, shards, peers);
  }

  /** Of a sharded store, the shards to hold; by default, all whose folders are there. */
  public ServedStore shards(Set<Integer> numbers) {
    return new ServedStore(path, preload, keepReplaced, numbers, peers);
  }

  /** The workers that hold the other shards. They may include this one, and start later. */
  public ServedStore peers(Workers others) {
    return new ServedStore(path, preload, keepReplaced, shards, others);
  }

  StoreWatch watch(Duration longestWait) {
    return new StoreWatch(path, this::open, keepReplaced, longestWait);
  }

  private ServedGraph open(Path folder) {
    if (!shards.isEmpty() || peers != null || ShardedStore.isSharded(folder)) {
      return openShards(folder);
    }
    if (LiveGraph.isLive(folder)) {
      return ServedGraph.of(Watcher.open(folder, preload, false));
    }
    Graph graph = Store.open(folder, preload);
    History history = History.of(graph);
    return ServedGraph.of(() -> history, graph::close);
  }

  private ServedGraph openShards(Path folder) {
    ShardedStore store = ShardedStore.open(folder, shards, preload);
    try {
      if (peers == null && store.held().size() < store.shardCount()) {
        throw new IllegalArgumentException(
            "This worker holds "
                + store.held().size()
                + " of "
                + store.shardCount()
                + " shards. Name the workers of the others with --peers.");
      }
      store.shards().openAll();
      return served(store, peers == null ? Workers.at(Flux.never()) : peers, store::close);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  static ServedGraph served(ShardedStore store, Workers peers, Runnable free) {
    Peers others = peers.asPeers(store.shards());
    return ServedGraph.of(
        store.shards(),
        others,
        () -> {
          others.close();
          free.run();
        });
  }
}
