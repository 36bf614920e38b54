package io.graphflux.transport;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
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
 * The path of a fixed, live or sharded store, for a {@link Worker} that serves whichever store is
 * there. It holds nothing open. Immutable: each method returns a new one.
 *
 * <p>The worker checks the path ten times a second, and switches when the store is replaced, split
 * or made live. It verifies the whole new store first. If that is damaged, half written or missing,
 * the worker logs a warning, keeps the old one, and tries again. A replaced live store takes no
 * more commits. After the switch:
 *
 * <ul>
 *   <li>A new loader gets the new version, once most of its workers have it.
 *   <li>A running loader keeps its version. If the new store has that version too, as one that was
 *       made live does, the new store serves it.
 *   <li>{@code OnDemand}, even an open one, gets the new version. After its first such answer it
 *       avoids workers that have not switched, until they have. If its plan does not fit the new
 *       graph, each query fails with the reason. So does a Python client that returns {@code Data},
 *       once the graph has several types.
 *   <li>A follower continues if the new store has the version of its last batch. Otherwise it
 *       fails, and says that the store was replaced.
 * </ul>
 *
 * <p>An old version is freed after {@link #keepReplaced}, or after a minute if no loader ever used
 * it. At most four are kept, and the least recently used goes first. A loader whose version was
 * freed fails with a message that says so. Until then the version keeps its disk space and its
 * preloaded copy, and an erasure in the new store does not affect it.
 *
 * <p>A restarted worker has only the new store. An {@code OnDemand} that made no query between the
 * switch and the restart of all its workers fails, because they seem to serve another graph. All
 * workers of a sharded store must get the new store within the clients' {@link Workers#patience}. A
 * replica, {@code feed --port}, and the worker that a Python loader starts on a path never switch.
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
        throw new SettingException(
            "This worker holds "
                + store.held().size()
                + " of "
                + store.shardCount()
                + " shards. Name the workers of the others with "
                + Setting.PEERS
                + ".");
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
