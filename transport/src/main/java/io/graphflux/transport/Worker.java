package io.graphflux.transport;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Setting;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.shard.ShardedStore;
import io.graphflux.stream.Flow;
import io.graphflux.transport.internal.server.Routes;
import io.graphflux.transport.internal.server.SampleService;
import io.graphflux.transport.internal.server.ServedGraph;
import io.graphflux.transport.internal.server.ServedGraphs;
import io.graphflux.transport.internal.server.ShardRoutes;
import io.graphflux.transport.internal.server.StoreWatch;
import io.graphflux.transport.internal.wire.Address;
import io.graphflux.transport.internal.wire.ChecksumWriter;
import io.graphflux.transport.internal.wire.Protocol;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * An HTTP server that samples batches for any plan from one graph, and from any retained version of
 * a live graph. Clients depend on none of its state, so any worker with the same graph can replace
 * it.
 *
 * <p>It runs on its own threads. Close or drain it, and then close any graph that you gave it. A
 * worker that finds its store damaged refuses all data from then on, and fails its health check. On
 * a store of format 1 to 4, {@code start} first verifies the whole store.
 *
 * <h2>Shared memory</h2>
 *
 * <p>On Linux, a batch of 256 KiB or more for a Java or Python client of the same user is gathered
 * straight into shared memory, and only a notice crosses the socket. That memory has no path: other
 * users cannot open it, a crash leaves nothing behind, and the size of {@code /dev/shm} does not
 * limit it. It counts in the client's memory budget. Batches use the socket if the client is
 * another user's or in another container, if the worker has reached its limit of shared memory, or
 * with {@link Workers#sharedMemory} off.
 *
 * <h2>Many clients</h2>
 *
 * <p>Clients get the threads in round-robin order. Beyond one batch, each holds at most an equal
 * share of the memory. A request is refused, with a time to retry, if 4,096 are waiting, if its
 * client's queue would exceed 2 seconds, or after it has waited for 5. A client's work is dropped
 * when it disconnects. A client that takes 30 seconds to read a MiB, or 1 second while others wait
 * for memory, loses that connection, and its waiting requests are refused.
 *
 * <p>Outside its memory budget, a worker caches recent plans with their seed tables and copies of
 * edges. It evicts the least recently used when those copies exceed half of the heap limit, and the
 * client then sends its plan again. On a live or sharded graph the limit is a quarter, plus the two
 * most recently used copies of each relation.
 *
 * <h2>Shards</h2>
 *
 * <p>A <em>round</em> is at most one request to each shard, all in parallel. A batch takes one
 * round for each hop, whatever the number of relations, and one to gather all columns. It takes one
 * more for:
 *
 * <ul>
 *   <li>its seeds, if their split has over 4,194,304 members (a smaller split is fetched once);
 *   <li>the ends of links, and the times of seeds;
 *   <li>each attempt to draw checked negatives;
 *   <li>each 1,024 nodes and relation of an induced or bidirectional subgraph.
 * </ul>
 *
 * <p>Several workers may hold a shard, and failover between them is as in {@link Workers}. If a
 * shard has had no worker for 4 seconds, a batch that needs it is refused with the shard's number.
 * The loader retries until its {@link Workers#patience} ends, so a stream survives a restart.
 *
 * <p>A worker answers other workers with a second set of threads and a second memory budget, of the
 * same sizes, and makes no request of its own while it does. So workers cannot deadlock. Outside
 * both budgets, each sampling thread holds the shards' answers for one batch, including those of
 * failed attempts.
 */
public final class Worker implements AutoCloseable {
  private static final long MOST_TABLE_BYTES = 1 << 30;

  private final SampleService service;
  private final Runnable closeParts;
  private final DisposableServer server;
  private final ChannelGroup connections;
  private final String address;

  private Worker(
      SampleService service,
      Runnable closeParts,
      DisposableServer server,
      ChannelGroup connections,
      String host) {
    this.connections = connections;
    this.service = service;
    this.closeParts = closeParts;
    this.server = server;
    address = new Address(host, server.port()).toString();
  }

  /** As {@link #start(Graph, int, Flow)}, with {@link Flow#defaults}. */
  public static Worker start(Graph graph, int port) {
    return start(graph, port, Flow.defaults());
  }

  /**
   * Listens on loopback, with the threads and memory budget of {@code flow}. Port 0 picks a free
   * port. The worker does not close the graph.
   *
   * @throws GraphFluxException if the port cannot be bound
   */
  public static Worker start(Graph graph, int port, Flow flow) {
    return start(graph, loopback(port), flow, Access.defaults());
  }

  /**
   * Serves a graph on any address.
   *
   * @throws IllegalArgumentException if that lies beyond loopback, and there is no token
   */
  public static Worker start(Graph graph, InetSocketAddress address, Flow flow, Access access) {
    History history = History.of(graph);
    return start(() -> history, address, flow, access);
  }

  /** As {@link #start(ServedStore, InetSocketAddress, Flow, Access)}, on loopback. */
  public static Worker start(Path store, int port) {
    return start(ServedStore.at(store), loopback(port), Flow.defaults(), Access.defaults());
  }

  /**
   * Opens a store, and switches whenever it is replaced, as {@link ServedStore} describes. The
   * worker closes what it opens.
   */
  public static Worker start(
      ServedStore store, InetSocketAddress address, Flow flow, Access access) {
    access.check(address);
    StoreWatch watch = store.watch(access.longestWait());
    return listen(watch.graphs(), watch, address, flow, access, tableBytes());
  }

  /** Serves a live graph on loopback, whether this process writes it or only reads it. */
  public static Worker start(LiveGraph graph, int port) {
    return start(graph, loopback(port), Flow.defaults(), Access.defaults());
  }

  /** Serves a live graph on any address. One beyond loopback takes a token. */
  public static Worker start(LiveGraph graph, InetSocketAddress address, Flow flow, Access access) {
    return start(graph::history, address, flow, access);
  }

  /** Serves a replica on loopback, and each fresh copy that replaces its graph. */
  public static Worker start(Replica replica, int port) {
    return start(replica, loopback(port), Flow.defaults(), Access.defaults());
  }

  /** Serves a replica on any address. One beyond loopback takes a token. */
  public static Worker start(Replica replica, InetSocketAddress address, Flow flow, Access access) {
    return start(() -> replica.graph().history(), address, flow, access);
  }

  /**
   * Serves the shards that a store holds on loopback, and with them the batches of the whole graph.
   */
  public static Worker start(ShardedStore store, Workers peers, int port) {
    return start(store, peers, loopback(port), Flow.defaults(), Access.defaults());
  }

  /**
   * Serves the shards that a store holds on any address. It asks its {@code peers} for the other
   * shards, with their token, TLS and timeout. They may include this worker, and start later. To
   * answer them it has as many threads and as much memory again as {@code flow} gives.
   */
  public static Worker start(
      ShardedStore store, Workers peers, InetSocketAddress address, Flow flow, Access access) {
    access.check(address);
    return listen(ServedStore.served(store, peers, () -> {}), address, flow, access, tableBytes());
  }

  /** Tables count against the limit on direct memory, which by default is that of the heap. */
  private static long tableBytes() {
    return Math.min(MOST_TABLE_BYTES, Runtime.getRuntime().maxMemory() / 4);
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  private static Worker start(
      Supplier<History> history, InetSocketAddress address, Flow flow, Access access) {
    access.check(address);
    return listen(ServedGraph.of(history, () -> {}), address, flow, access, tableBytes());
  }

  /** {@code tableBytes} bounds the seed tables that the worker remembers. */
  static Worker listen(
      Graph graph, InetSocketAddress address, Flow flow, Access access, long tableBytes) {
    History history = History.of(graph);
    return listen(ServedGraph.of(() -> history, () -> {}), address, flow, access, tableBytes);
  }

  private static Worker listen(
      ServedGraph graph, InetSocketAddress address, Flow flow, Access access, long tableBytes) {
    ServedGraphs graphs = new ServedGraphs(graph, access.longestWait());
    return listen(graphs, null, address, flow, access, tableBytes);
  }

  private static Worker listen(
      ServedGraphs graphs,
      @Nullable StoreWatch watch,
      InetSocketAddress address,
      Flow flow,
      Access access,
      long tableBytes) {
    // In the order of closing.
    Deque<Runnable> parts = new ArrayDeque<>(List.of(graphs::close));
    try {
      // A store of an older format is checked as a whole. No client is answered before that ends.
      graphs.current().history().checkFiles(FileCheck.READ);
      SampleService service = new SampleService(graphs, flow, tableBytes);
      ShardRoutes shards = new ShardRoutes(flow, service.meters());
      parts.addAll(List.of(shards::close, service::close));
      if (watch != null) {
        parts.addFirst(watch::close);
        watch.start(service.meters());
      }
      Routes routes = new Routes(service, graphs, shards, access.token(), access.isMetricsOnly());
      return bind(routes, service, () -> parts.forEach(Runnable::run), address, access);
    } catch (RuntimeException e) {
      parts.forEach(Runnable::run);
      throw e;
    }
  }

  private static Worker bind(
      Routes routes,
      SampleService service,
      Runnable closeParts,
      InetSocketAddress address,
      Access access) {
    String wanted = new Address(address.getHostString(), address.getPort()).toString();
    if (address.isUnresolved()) {
      throw new GraphFluxException(
          "Cannot listen on "
              + wanted
              + ": the host is unknown. Choose another "
              + Setting.HOST
              + ".");
    }
    // This group also closes a connection that is added after the group has closed.
    ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
    try {
      SslContext tls = access.tls();
      DisposableServer server =
          (tls == null
                  ? HttpServer.create()
                  : HttpServer.create().secure(spec -> spec.sslContext(tls)))
              .idleTimeout(Protocol.LONGEST_IDLE)
              .requestTimeout(Protocol.LONGEST_IDLE)
              .bindAddress(() -> address)
              .childOption(ChannelOption.TCP_NODELAY, true)
              .doOnChannelInit(
                  (observer, channel, peer) -> {
                    connections.add(channel);
                    ChecksumWriter.addTo(channel);
                  })
              .childOption(ChannelOption.SO_KEEPALIVE, true)
              .handle(routes)
              .bindNow();
      return new Worker(
          service, closeParts, server, connections, address.getAddress().getHostAddress());
    } catch (ChannelBindException e) {
      throw new GraphFluxException(
          "Cannot listen on "
              + wanted
              + ": the port is in use, or the address is not open to this user. Choose another "
              + Setting.PORT
              + ", or 0 for a free one.",
          e);
    }
  }

  /** Where it listens, as {@code HOST:PORT}. */
  public String address() {
    return address;
  }

  /**
   * Refuses new requests, so that clients turn to other workers; finishes those that it has, for at
   * most so long; and closes.
   */
  public void drain(Duration patience) {
    try {
      service.drain(patience);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    close();
  }

  /** Stops listening, and ends the connections that are open. */
  @Override
  public void close() {
    server.disposeNow();
    connections.close().awaitUninterruptibly();
    closeParts.run();
  }

  /** The blocks that are being filled or sent. */
  int blocksInUse() {
    return service.blocksInUse();
  }
}
