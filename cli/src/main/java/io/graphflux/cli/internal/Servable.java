package io.graphflux.cli.internal;

import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.live.LiveGraph;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * An open fixed, live or sharded graph, on which workers can be started. Close the workers first.
 *
 * @param fixed the graph's description, or null if it is live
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
    if (ShardedStore.isSharded(store)) {
      ShardedStore held = ShardedStore.open(store);
      return new Servable(
          (address, flow, access) -> {
            // It throws if a shard is missing.
            held.shards().snapshot();
            return Worker.start(held, Workers.at(Flux.never()), address, flow, access);
          },
          held.info(),
          held::close);
    }
    if (LiveGraph.isLive(store)) {
      LiveGraph graph = LiveGraph.read(store);
      return new Servable(
          (address, flow, access) -> Worker.start(graph, address, flow, access),
          null,
          graph::close);
    }
    Graph graph = Store.open(store);
    return of(graph, graph::close);
  }

  @Override
  public void close() {
    closer.run();
  }
}
