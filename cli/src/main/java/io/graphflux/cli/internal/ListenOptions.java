package io.graphflux.cli.internal;

import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where a worker listens, and who may use it. */
final class ListenOptions {
  static final String READY = "listening on ";
  private static final int USUAL_PORT = 7070;
  private static final int LARGEST_PORT = 65_535;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port to listen on; 0 picks a free one (default for serve: 7070).")
  @Nullable Integer port;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description =
          "The address to listen on (default: 127.0.0.1). Beyond loopback it needs a token "
              + "or --insecure.")
  String host = "127.0.0.1";

  @Option(names = "--insecure", description = "Allow any --host without a token.")
  boolean insecure;

  @Option(names = "--metrics-only", description = "Serve only /metrics and /healthz.")
  boolean metricsOnly;

  @Mixin TokenOptions tokenOptions = new TokenOptions();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve TLS with this PEM certificate chain.")
  @Nullable Path certificates;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's private key, as unencrypted PKCS #8 PEM.")
  @Nullable Path key;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long a request waits for a commit that the worker lacks (default: 5).")
  double wait = 5;

  @Option(
      names = "--drain",
      paramLabel = "SECONDS",
      description =
          "On SIGTERM, refuse new requests, finish current ones for at most this long, and "
              + "exit with status 0 (default: 10).")
  double drain = 10;

  InetSocketAddress address() {
    if (port != null && (port < 0 || port > LARGEST_PORT)) {
      throw new IllegalArgumentException(
          "--port must be from 0 to " + LARGEST_PORT + ", not " + port + ".");
    }
    return new InetSocketAddress(host, port == null ? USUAL_PORT : port);
  }

  /** Checks all the flags, so call it before any slow work. */
  Access access() {
    InetSocketAddress address = address();
    Seconds.check("--drain", drain);
    Seconds.check("--wait", wait);
    if ((certificates == null) != (key == null)) {
      throw new IllegalArgumentException("TLS needs both --tls-cert and --tls-key.");
    }
    Access access = Access.defaults().waitForCommits(Seconds.of(wait));
    access = tokenOptions.token().map(access::token).orElse(access);
    access = insecure ? access.insecure() : access;
    access = metricsOnly ? access.metricsOnly() : access;
    access.check(address);
    return certificates != null && key != null ? access.tls(certificates, key) : access;
  }

  Duration drain() {
    return Seconds.of(drain);
  }

  /** Prints the line that a parent process waits for. */
  void announce(Worker worker, Console console) {
    if (certificates == null
        && tokenOptions.token().isPresent()
        && !address().getAddress().isLoopbackAddress()) {
      console.notice("Without --tls-cert, the token and the graph cross the network in the clear.");
    }
    console.result(READY + worker.address());
  }
}
