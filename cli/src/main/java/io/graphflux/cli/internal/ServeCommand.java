package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Graph;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Worker;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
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

  @Option(
      names = "--insecure",
      description = "Allow a --host beyond loopback, with no authentication.")
  boolean insecure;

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
    InetSocketAddress address = new InetSocketAddress(host, port);
    if (!insecure && !address.isUnresolved() && !address.getAddress().isLoopbackAddress()) {
      throw new IllegalArgumentException(
          "On --host "
              + host
              + ", anyone who can reach the port can read the graph. Pass --insecure if the network"
              + " is trusted.");
    }
    Flow flow = flowOptions.flow();
    try (Graph graph = Store.open(requireNonNull(store), flowOptions.preload);
        Worker worker = Worker.startInsecure(graph, address, flow)) {
      console.result(READY + worker.address());
      if (exitWithStdin) {
        System.in.transferTo(OutputStream.nullOutputStream());
      } else {
        Thread.currentThread().join();
      }
    }
    return 0;
  }
}
