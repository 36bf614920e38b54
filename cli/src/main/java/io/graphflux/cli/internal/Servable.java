package io.graphflux.cli.internal;

import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.live.LiveGraph;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * An open graph of any kind, on which workers can be started. Close it after them.
 *
 * @param fixed its description, or null if it is live
 */
record Servable(Starter workers, @Nullable GraphInfo fixed, Runnable closer)
    implements AutoCloseable {
  interface Starter {
    Worker start(InetSocketAddress address, Flow flow, Access access);
  }

  static Servable of(Graph graph, Runnable closer) {
    return new Servable(
        (address, flow, access) -> Worker.start(graph, address, flow, access),
        graph.info(),
        closer);
  }

  /** Opens a store that needs no other worker. */
  static Servable open(Path store) {
    return open(store, Preload.AUTO, Set.of(), List.of(), UnaryOperator.identity());
  }

  /** {@code secure} gives the token and TLS for {@code peers}, which hold the other shards. */
  static Servable open(
      Path store,
      Preload preload,
      Set<Integer> shards,
      List<String> peers,
      UnaryOperator<Workers> secure) {
    if (!shards.isEmpty() || !peers.isEmpty() || ShardedStore.isSharded(store)) {
      ShardedStore held = ShardedStore.open(store, shards, preload);
      return new Servable(
          (address, flow, access) ->
              Worker.start(held, peersOf(held, peers, secure), address, flow, access),
          held.info(),
          held::close);
    }
    if (LiveGraph.isLive(store)) {
      LiveGraph graph = LiveGraph.read(store, preload);
      return new Servable(
          (address, flow, access) -> Worker.start(graph, address, flow, access),
          null,
          graph::close);
    }
    Graph graph = Store.open(store, preload);
    return of(graph, graph::close);
  }

  private static Workers peersOf(
      ShardedStore held, List<String> peers, UnaryOperator<Workers> secure) {
    if (peers.isEmpty() && held.held().size() < held.shardCount()) {
      throw new IllegalArgumentException(
          "This worker holds "
              + held.held().size()
              + " of "
              + held.shardCount()
              + " shards. Name the workers of the others with --peers.");
    }
    return peers.isEmpty() ? Workers.at(Flux.never()) : secure.apply(Workers.at(peers));
  }

  @Override
  public void close() {
    closer.run();
  }
}
