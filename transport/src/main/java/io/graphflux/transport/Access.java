package io.graphflux.transport;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.transport.internal.wire.Tls;
import io.graphflux.transport.internal.wire.Token;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A worker's authentication, TLS and wait for commits. Immutable: each method returns a new one.
 */
public final class Access {
  private final @Nullable Token token;
  private final @Nullable SslContext tls;
  private final boolean insecure;
  private final Duration longestWait;
  private final boolean onlyMetrics;

  private Access(
      @Nullable Token token,
      @Nullable SslContext tls,
      boolean insecure,
      Duration longestWait,
      boolean onlyMetrics) {
    this.onlyMetrics = onlyMetrics;
    this.longestWait = longestWait;
    this.token = token;
    this.tls = tls;
    this.insecure = insecure;
  }

  /** No token and no TLS, which is allowed only on loopback. */
  public static Access defaults() {
    return new Access(null, null, false, Duration.ofSeconds(5), false);
  }

  /**
   * Every request but {@code /healthz} must bear this token, of 16 to 1,024 visible ASCII
   * characters.
   */
  public Access token(String secret) {
    return new Access(new Token(secret), tls, insecure, longestWait, onlyMetrics);
  }

  /**
   * Speaks only TLS, with a PEM file of certificates and one of their unencrypted PKCS #8 key.
   *
   * @throws GraphFluxException if they cannot be read
   */
  public Access tls(Path certificates, Path key) {
    return new Access(token, Tls.ofWorker(certificates, key), insecure, longestWait, onlyMetrics);
  }

  /**
   * Allows an address beyond loopback with no token. Whoever can reach it can read the whole graph.
   */
  public Access insecure() {
    return new Access(token, tls, true, longestWait, onlyMetrics);
  }

  /**
   * How long a request waits for a commit that the worker lacks: 5 seconds by default, and at most
   * 4 minutes.
   */
  public Access waitForCommits(Duration longest) {
    if (longest.isNegative() || longest.compareTo(Duration.ofMinutes(4)) > 0) {
      throw new SettingException(
          "The wait for commits (" + Setting.WAIT + ") must be from 0 to 240 seconds.");
    }
    return new Access(token, tls, insecure, longest, onlyMetrics);
  }

  /**
   * Answers only {@code /metrics} and {@code /healthz}. Nothing of the graph can then be read, so
   * any address is allowed with no token.
   */
  public Access metricsOnly() {
    return new Access(token, tls, true, longestWait, true);
  }

  boolean isMetricsOnly() {
    return onlyMetrics;
  }

  /** Refuses an address that would be open to all by accident. */
  @Internal
  public void check(InetSocketAddress address) {
    if (token == null
        && !insecure
        && !address.isUnresolved()
        && !address.getAddress().isLoopbackAddress()) {
      throw new SettingException(
          "On "
              + Setting.HOST
              + " "
              + address.getHostString()
              + ", anyone who can reach the port can read the graph. Set a token with "
              + Setting.TOKEN_FILE
              + " or GRAPHFLUX_TOKEN, or pass "
              + Setting.INSECURE
              + " if the network is trusted.");
    }
  }

  @Nullable Token token() {
    return token;
  }

  @Nullable SslContext tls() {
    return tls;
  }

  Duration longestWait() {
    return longestWait;
  }
}
