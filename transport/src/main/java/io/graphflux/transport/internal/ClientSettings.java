package io.graphflux.transport.internal;

import io.netty.handler.ssl.SslContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a loader talks to its workers.
 *
 * @param timeout how long one may be silent
 * @param patience how long a batch may go without any that serves it
 */
public record ClientSettings(
    Duration timeout,
    Duration patience,
    @Nullable Token token,
    @Nullable SslContext tls,
    boolean sharedMemory) {
  public ClientSettings withTimeout(Duration next) {
    return new ClientSettings(next, patience, token, tls, sharedMemory);
  }

  public ClientSettings withPatience(Duration next) {
    return new ClientSettings(timeout, next, token, tls, sharedMemory);
  }

  public ClientSettings withToken(Token next) {
    return new ClientSettings(timeout, patience, next, tls, sharedMemory);
  }

  public ClientSettings withTls(SslContext next) {
    return new ClientSettings(timeout, patience, token, next, sharedMemory);
  }

  public ClientSettings withSharedMemory(boolean next) {
    return new ClientSettings(timeout, patience, token, tls, next);
  }
}
