package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "serve", description = "Run a worker until it is stopped.")
final class ServeCommand implements Callable<Integer> {
  static final String READY = "listening on ";

  private static final int LARGEST_PORT = 65_535;

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store.")
  @Nullable Path store;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port; 0 picks a free one (7070).")
  int port = 7070;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "The address to listen on (127.0.0.1).")
  String host = "127.0.0.1";

  @Option(names = "--insecure", description = "Allow a --host beyond loopback with no token.")
  boolean insecure;

  @Mixin TokenOptions tokenOptions = new TokenOptions();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Speak TLS, with these PEM certificates.")
  @Nullable Path certificates;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "Their key: PEM, PKCS #8, unencrypted.")
  @Nullable Path key;

  @Option(
      names = "--drain",
      paramLabel = "SECONDS",
      description = "On SIGTERM, finish requests for so long (10).")
  double drain = 10;

  @Option(
      names = "--exit-with-stdin",
      description = "End when standard input does, and so with the parent process.")
  boolean exitWithStdin;

  @Mixin FlowOptions flowOptions = new FlowOptions();

  ServeCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port < 0 || port > LARGEST_PORT) {
      throw new IllegalArgumentException(
          "--port must be from 0 to " + LARGEST_PORT + ", not " + port + ".");
    }
    if (!(drain >= 0)) {
      throw new IllegalArgumentException("--drain must be at least 0 seconds, not " + drain + ".");
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    Access access = access(address);
    Flow flow = flowOptions.flow();
    try (Graph graph = Store.open(requireNonNull(store), flowOptions.preload);
        Worker worker = Worker.start(graph, address, flow, access)) {
      Runnable stop = () -> worker.drain(WorkerOptions.seconds(drain));
      Runtime.getRuntime().addShutdownHook(new Thread(stop, "graphflux-drain"));
      console.result(READY + worker.address());
      if (exitWithStdin) {
        System.in.transferTo(OutputStream.nullOutputStream());
        // A parent that sends SIGTERM often closes the pipe too, which must not cut the drain
        // short.
        stop.run();
      } else {
        Thread.currentThread().join();
      }
    }
    return 0;
  }

  private Access access(InetSocketAddress address) {
    if ((certificates == null) != (key == null)) {
      throw new IllegalArgumentException("TLS needs both --tls-cert and --tls-key.");
    }
    Optional<String> token = tokenOptions.token();
    Access access = token.map(Access.defaults()::token).orElse(Access.defaults());
    access = insecure ? access.insecure() : access;
    access.check(address);
    if (certificates != null && key != null) {
      return access.tls(certificates, key);
    }
    if (token.isPresent() && !address.isUnresolved() && !address.getAddress().isLoopbackAddress()) {
      console.notice("Without --tls-cert, the token and the graph cross the network in the clear.");
    }
    return access;
  }
}
