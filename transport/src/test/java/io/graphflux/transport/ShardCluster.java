package io.graphflux.transport;

import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

/** Starts workers that each hold some shards, and closes them after each test. */
abstract class ShardCluster {
  static final Graph GRAPH = RandomGraphs.communities(3000, 10, 16, 3, 1);
  static final Graph WIDE = RandomGraphs.communities(3000, 10, 256, 3, 1);
  static final Plan PLAN =
      Plan.nodes("all").fanout(5, 5, 5).batchSize(100).columns("x", "y", "e_id");

  @TempDir Path folder;
  final Deque<AutoCloseable> opened = new ArrayDeque<>();
  final MeterRegistry registry = new SimpleMeterRegistry();
  final Sinks.Many<List<String>> addresses = Sinks.many().replay().latest();
  final List<Worker> workers = new ArrayList<>();
  long workersCache;
  Flow flow = Flow.defaults().threads(1).metrics(registry);

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    workers.clear();
  }

  Path saved(Graph graph, int shards) {
    Path store = folder.resolve(graph.info().version());
    ShardedStore.save(graph, store, shards, AdjacencyFormat.CSR);
    return store;
  }

  Worker start(Path store, Integer... shards) {
    return startOn(0, store, shards);
  }

  Worker startOn(int port, Path store, Integer... shards) {
    ShardedStore held = ShardedStore.open(store, Set.of(shards), Preload.NO);
    opened.push(held);
    Worker worker =
        Worker.start(
            held,
            all().rowCache(workersCache),
            new InetSocketAddress("127.0.0.1", port),
            flow,
            Access.defaults());
    opened.push(worker);
    workers.add(worker);
    addresses.tryEmitNext(workers.stream().map(Worker::address).toList());
    return worker;
  }

  Workers all() {
    return Workers.at(addresses.asFlux());
  }

  static List<String> whole(Graph graph, Plan plan) {
    return Growing.digests(SampleSource.of(graph), plan);
  }

  double total(String counter) {
    return registry.find("graphflux.worker." + counter).counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }
}
