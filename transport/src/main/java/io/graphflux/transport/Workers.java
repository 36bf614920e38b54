package io.graphflux.transport;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.transport.internal.client.AddressLists;
import io.graphflux.transport.internal.client.ClientSettings;
import io.graphflux.transport.internal.client.Connections;
import io.graphflux.transport.internal.client.Endpoint;
import io.graphflux.transport.internal.client.Peers;
import io.graphflux.transport.internal.client.RemoteFeatures;
import io.graphflux.transport.internal.client.RemoteFeed;
import io.graphflux.transport.internal.client.RemoteQueries;
import io.graphflux.transport.internal.client.RemoteSource;
import io.graphflux.transport.internal.replica.Replication;
import io.graphflux.transport.internal.wire.Address;
import io.graphflux.transport.internal.wire.Tls;
import io.graphflux.transport.internal.wire.Token;
import io.netty.handler.ssl.SslContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * Workers as the source of a loader, a follower or {@code OnDemand}. If a worker dies, stalls,
 * restarts or sends corrupt data, each batch still arrives exactly once and in order. Immutable. It
 * holds no connection and needs no closing: each loader opens and closes its own.
 *
 * <ul>
 *   <li>A loader opens if any worker answers. It uses the graph version and sampler version that
 *       most workers have, or in a tie those of the first listed. Any other worker is named in a
 *       warning, and not used until it has those versions.
 *   <li>Each request goes to the worker that is likely to answer first. If the trainer has waited
 *       for a batch three times as long as another worker usually takes, that worker is asked too.
 *   <li>A worker that fails is logged, and its batches are requested from the others. It is sent
 *       the plan again after 0.1 seconds, with a backoff that doubles up to 2 seconds. It is logged
 *       again if it then has another graph or token.
 *   <li>An overloaded worker gets no request for as long as it asks, up to 2 seconds. A client that
 *       is still opening retries in the same way, until its {@link #patience} ends.
 *   <li>An invalid plan, or a batch that exceeds a limit, would fail on every worker and is not
 *       retried. Any other batch that a worker cannot make is tried once on each other worker. If
 *       one succeeds, the first counts as failed.
 *   <li>A host name stands for one worker at each of its IP addresses. It is resolved again every 5
 *       seconds, subject to the JVM's {@code networkaddress.cache.ttl}. {@link #at(Flux)} takes
 *       lists of addresses that change.
 * </ul>
 */
public final class Workers implements SampleSource {
  private static final Duration LONGEST = Duration.ofDays(365);
  private static final ClientSettings DEFAULTS =
      new ClientSettings(
          Duration.ofSeconds(10),
          Duration.ofSeconds(30),
          null,
          null,
          true,
          OptionalLong.empty(),
          512L << 20);

  private final Flux<List<Endpoint>> workers;
  private final ClientSettings settings;

  private Workers(Flux<List<Endpoint>> workers, ClientSettings settings) {
    this.workers = workers;
    this.settings = settings;
  }

  /**
   * Workers at addresses of the form {@code HOST:PORT}. A name stands for a worker at each of its
   * IP addresses, as they change. Nothing connects until a loader is made.
   */
  public static Workers at(String... addresses) {
    return at(List.of(addresses));
  }

  public static Workers at(List<String> addresses) {
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("Give at least one worker, as HOST:PORT.");
    }
    return new Workers(Endpoint.behind(Flux.just(parse(addresses))), DEFAULTS);
  }

  /**
   * Workers that join and leave: each element is the whole list from then on. The flux is
   * subscribed to once, by the first loader, and cancelled when its loaders have closed and the
   * garbage collector finds these workers unused. If it ends or fails, its last list stays.
   */
  public static Workers at(Flux<? extends Collection<String>> addresses) {
    return new Workers(
        Endpoint.behind(AddressLists.shared(addresses.map(Workers::parse))), DEFAULTS);
  }

  private static List<Address> parse(Collection<String> addresses) {
    return addresses.stream().map(Address::parse).distinct().toList();
  }

  /**
   * How long a worker may be silent before it counts as failed; 10 seconds by default. A whole
   * answer may take 30 times as long.
   */
  public Workers timeout(Duration silence) {
    if (atMostAYear(silence).toMillis() < 1) {
      throw new SettingException(
          "The workers' timeout (" + Setting.TIMEOUT + ") must be positive.");
    }
    return new Workers(workers, settings.withTimeout(atMostAYear(silence)));
  }

  /**
   * How long a batch may go without a worker that serves it, before the stream fails with each
   * one's last error; 30 seconds by default.
   */
  public Workers patience(Duration outage) {
    if (outage.isNegative()) {
      throw new SettingException(
          "The patience with workers (" + Setting.PATIENCE + ") cannot be negative.");
    }
    return new Workers(workers, settings.withPatience(atMostAYear(outage)));
  }

  /**
   * Samples this commit of a live graph. By default a loader keeps the latest that any of its
   * workers has when it is made.
   */
  public Workers commit(long commit) {
    if (commit < 0) {
      throw new SettingException(
          "Commits (" + Setting.COMMIT + ") count from 0, so there is no " + commit + ".");
    }
    return new Workers(workers, settings.withCommit(commit));
  }

  /** The bearer token that the workers ask for. */
  public Workers token(String secret) {
    return new Workers(workers, settings.withToken(new Token(secret)));
  }

  /** Speaks TLS, and trusts the JVM's certificates. */
  public Workers tls() {
    return with(Tls.ofClient(null));
  }

  /** Speaks TLS, and trusts only the certificates in a PEM file. */
  public Workers tls(Path trusted) {
    return with(Tls.ofClient(trusted));
  }

  /**
   * Whether a worker on this machine may gather straight into memory that it shares with the
   * loader, as it does by default. If not, every batch crosses the socket.
   */
  public Workers sharedMemory(boolean allowed) {
    return new Workers(workers, settings.withSharedMemory(allowed));
  }

  /**
   * If these workers hold shards: how much memory each loader, or a worker whose peers they are,
   * may fill with the rows that it fetches most often. It is 512 MiB by default, and 0 keeps none.
   */
  public Workers rowCache(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException(
          "The rowCache cannot be " + bytes + " bytes. Give a size, or 0 to keep no rows.");
    }
    return new Workers(workers, settings.withRowCache(bytes));
  }

  private Workers with(SslContext tls) {
    return new Workers(workers, settings.withTls(tls));
  }

  private static Duration atMostAYear(Duration time) {
    return time.compareTo(LONGEST) > 0 ? LONGEST : time;
  }

  @Override
  public GraphInfo info() {
    try (Connections connections = new Connections(settings)) {
      return connections.graph(workers);
    }
  }

  @Override
  public GraphFeatures features() {
    return connect(connections -> RemoteFeatures.open(connections, workers));
  }

  @Internal
  @Override
  public BatchSource.Epochs open(Plan plan, Flow flow) {
    return connect(
        connections ->
            RemoteSource.open(
                connections, workers, Samplers.withKnownVersion(plan, flow.samplers()), flow));
  }

  @Internal
  @Override
  public BatchSource.Queries openQueries(Plan plan, Flow flow) {
    return connect(
        connections ->
            RemoteQueries.open(
                connections, workers, Samplers.withKnownVersion(plan, flow.samplers())));
  }

  @Internal
  @Override
  public BatchSource.Feed openFeed(Flow flow) {
    return connect(connections -> RemoteFeed.open(connections, workers));
  }

  Peers asPeers(HeldShards held) {
    return connect(
        connections ->
            new Peers(
                connections,
                workers,
                held.layout().shardCount(),
                held.outline().info().version(),
                true));
  }

  Replication replicate(Path store, Preload preload) {
    return connect(connections -> new Replication(connections, workers, store, preload));
  }

  private <T> T connect(Function<Connections, T> open) {
    Connections connections = new Connections(settings);
    try {
      return open.apply(connections);
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }
}
