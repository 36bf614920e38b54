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

@Command(name = "serve", description = "Run a worker until it is stopped.")
final class ServeCommand implements Callable<Integer> {

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store.")
  @Nullable Path store;

  @Mixin ListenOptions listenOptions = new ListenOptions();

  @Option(
      names = "--replica-of",
      paramLabel = "HOST:PORT",
      description = "Keep STORE a copy of the live graph that is served there.")
  @Nullable String replicaOf;

  @Option(
      names = "--shard",
      split = ",",
      paramLabel = "N",
      description = "Of a sharded store, the shards to hold (all that are there).")
  Set<Integer> shards = new TreeSet<>();

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "The workers that hold its other shards.")
  List<String> peers = new ArrayList<>();

  @Option(
      names = "--peer-tls",
      description = "Speak TLS to those workers, and trust the JVM's certificates.")
  boolean peerTls;

  @Option(
      names = "--peer-tls-ca",
      paramLabel = "FILE",
      description = "Speak TLS to them, and trust the certificates in this PEM file.")
  @Nullable Path peerTrusted;

  @Option(
      names = "--exit-with-stdin",
      description = "End when standard input does, and so with the parent process.")
  boolean exitWithStdin;

  @Option(
      names = "--keep-replaced",
      paramLabel = "SECONDS",
      description = "How long a replaced store stays after a loader last asked for it (3600).")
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
    try (Termination termination = new Termination()) {
      if (replicaOf != null) {
        try (Replica replica =
            Replica.start(secured(Workers.at(replicaOf)), folder, flowOptions.preload)) {
          serve(Worker.start(replica, address, flow, access), termination);
        }
      } else {
        serve(Worker.start(served(folder), address, flow, access), termination);
      }
      termination.succeed();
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

  private void serve(Worker started, Termination termination) throws InterruptedException {
    try (Worker worker = started) {
      termination.listen(exitWithStdin);
      listenOptions.announce(worker, console);
      termination.await();
      worker.drain(listenOptions.drain());
    }
  }
}
