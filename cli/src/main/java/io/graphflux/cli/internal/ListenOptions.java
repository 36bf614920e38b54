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
      description = "The port to serve on; 0 picks a free one (for serve, 7070).")
  @Nullable Integer port;

  @Option(
      names = "--host",
      paramLabel = "HOST",
      description = "The address to listen on (127.0.0.1).")
  String host = "127.0.0.1";

  @Option(names = "--insecure", description = "Allow a --host beyond loopback with no token.")
  boolean insecure;

  @Option(names = "--metrics-only", description = "Serve only /metrics and /healthz, and no data.")
  boolean metricsOnly;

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
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long a request may wait for a commit that has not come (5).")
  double wait = 5;

  @Option(
      names = "--drain",
      paramLabel = "SECONDS",
      description = "On SIGTERM, finish requests for so long (10).")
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
