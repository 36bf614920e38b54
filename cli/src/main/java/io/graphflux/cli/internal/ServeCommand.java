package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.Graph;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Replica;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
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
  static final String READY = ListenOptions.READY;

  private final Console console;

  @Parameters(paramLabel = "STORE", description = "The store.")
  @Nullable Path store;

  @Mixin ListenOptions listenOptions = new ListenOptions();

  @Option(
      names = "--follow",
      paramLabel = "HOST:PORT",
      description = "Keep STORE a copy of the live graph that is served there.")
  @Nullable String follow;

  @Option(
      names = "--follow-tls",
      description = "Speak TLS to that worker, and trust the JVM's certificates.")
  boolean followTls;

  @Option(
      names = "--follow-tls-ca",
      paramLabel = "FILE",
      description = "Speak TLS to it, and trust the certificates in this PEM file.")
  @Nullable Path followTrusted;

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
    Path folder = requireNonNull(store);
    InetSocketAddress address = listenOptions.address();
    Access access = listenOptions.access();
    Flow flow = flowOptions.flow();
    if (follow != null) {
      try (Replica replica = Replica.follow(writer(follow), folder)) {
        serve(Worker.start(replica, address, flow, access));
      }
    } else if (followTls || followTrusted != null) {
      throw new IllegalArgumentException("--follow-tls and --follow-tls-ca need --follow.");
    } else if (LiveGraph.isLive(folder)) {
      try (LiveGraph graph = LiveGraph.read(folder, flowOptions.preload)) {
        serve(Worker.start(graph, address, flow, access));
      }
    } else {
      try (Graph graph = Store.open(folder, flowOptions.preload)) {
        serve(Worker.start(graph, address, flow, access));
      }
    }
    return 0;
  }

  private Workers writer(String address) {
    Workers writer = Workers.at(address);
    writer = listenOptions.tokenOptions.token().map(writer::token).orElse(writer);
    if (followTrusted != null) {
      return writer.tls(followTrusted);
    }
    return followTls ? writer.tls() : writer;
  }

  private void serve(Worker started) throws IOException, InterruptedException {
    try (Worker worker = started) {
      Runnable stop = () -> worker.drain(listenOptions.drain());
      Runtime.getRuntime().addShutdownHook(new Thread(stop, "graphflux-drain"));
      listenOptions.announce(worker, console);
      if (exitWithStdin) {
        System.in.transferTo(OutputStream.nullOutputStream());
        // A parent that sends SIGTERM often closes the pipe too, which must not cut the drain
        // short.
        stop.run();
      } else {
        Thread.currentThread().join();
      }
    }
  }
}
