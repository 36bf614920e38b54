package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Replica;
import io.graphflux.transport.ServedStore;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    description =
        "Run a worker, which serves batches over HTTP until it is stopped. Its clients "
            + "share its threads and memory.")
final class ServeCommand implements Callable<Integer> {

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store to serve.")
  @Nullable Path store;

  @Mixin ListenOptions listenOptions = new ListenOptions();

  @Option(
      names = "--replica-of",
      paramLabel = "HOST:PORT",
      description = "Keep STORE up to date as a copy of that worker's live graph.")
  @Nullable String replicaOf;

  @Option(
      names = "--shard",
      split = ",",
      paramLabel = "N",
      description = "The shards to serve, counted from 0 (default: all that are in STORE).")
  Set<Integer> shards = new TreeSet<>();

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "HOST:PORT",
      description =
          "The workers with the other shards. The list may include this one, and they may "
              + "start later. They get this worker's token.")
  List<String> peers = new ArrayList<>();

  @Option(
      names = "--peer-tls",
      description = "Use TLS to --peers or --replica-of, trusting the JVM's certificates.")
  boolean peerTls;

  @Option(
      names = "--peer-tls-ca",
      paramLabel = "FILE",
      description = "Like --peer-tls, but trusting this PEM file.")
  @Nullable Path peerTrusted;

  @Option(
      names = "--exit-with-stdin",
      description = "Drain and exit when standard input closes, as when the parent process ends.")
  boolean exitWithStdin;

  @Option(
      names = "--keep-replaced",
      paramLabel = "SECONDS",
      description =
          "How long a replaced store stays available after a loader last used it (default: "
              + "3600).")
  double keepReplaced = 3600;

  @Mixin RowCacheOption rowCache = new RowCacheOption();

  @Mixin FlowOptions flowOptions = new FlowOptions();

  @Mixin SamplerJars samplerJars = new SamplerJars();

  ServeCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws InterruptedException {
    Path folder = requireNonNull(store);
    Seconds.check("--keep-replaced", keepReplaced);
    InetSocketAddress address = listenOptions.address();
    Access access = listenOptions.access();
    Flow flow = samplerJars.applyTo(flowOptions.flow());
    if ((peerTls || peerTrusted != null) && replicaOf == null && peers.isEmpty()) {
      throw new IllegalArgumentException(
          "--peer-tls and --peer-tls-ca need --replica-of or --peers.");
    }
    boolean wantsShards = !shards.isEmpty() || !peers.isEmpty();
    if (replicaOf != null && wantsShards) {
      throw new IllegalArgumentException(
          "A live graph has no shards. Leave out --replica-of, or --shard and --peers.");
    }
    try (StopRequest stop = new StopRequest()) {
      if (replicaOf != null) {
        try (Replica replica =
            Replica.start(secured(Workers.at(replicaOf)), folder, flowOptions.preload)) {
          serve(Worker.start(replica, address, flow, access), stop);
        }
      } else {
        serve(Worker.start(served(folder), address, flow, access), stop);
      }
      stop.succeeded();
    }
    return 0;
  }

  private ServedStore served(Path folder) {
    ServedStore served =
        ServedStore.at(folder)
            .preload(flowOptions.preload)
            .keepReplaced(Seconds.of(keepReplaced))
            .shards(shards);
    return peers.isEmpty() ? served : served.peers(secured(rowCache.applyTo(Workers.at(peers))));
  }

  private Workers secured(Workers plain) {
    Workers workers = listenOptions.tokenOptions.token().map(plain::token).orElse(plain);
    if (peerTrusted != null) {
      return workers.tls(peerTrusted);
    }
    return peerTls ? workers.tls() : workers;
  }

  private void serve(Worker started, StopRequest stop) throws InterruptedException {
    try (Worker worker = started) {
      if (exitWithStdin) {
        stop.makeAtEndOfInput();
      }
      if (!stop.isMade()) {
        listenOptions.announce(worker, console);
        stop.await();
      }
      worker.drain(listenOptions.drain());
    }
  }
}
