package io.graphflux.transport.internal.client;

import io.graphflux.transport.internal.wire.Token;
import io.netty.handler.ssl.SslContext;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How a loader talks to its workers.
 *
 * @param timeout how long one may be silent
 * @param patience how long a batch may go without any that serves it
 * @param commit of a live graph, unless it is the latest
 * @param rowCache the bytes that may hold hot rows of their shards
 */
public record ClientSettings(
    Duration timeout,
    Duration patience,
    @Nullable Token token,
    @Nullable SslContext tls,
    boolean sharedMemory,
    OptionalLong commit,
    long rowCache) {
  public ClientSettings withTimeout(Duration next) {
    return new ClientSettings(next, patience, token, tls, sharedMemory, commit, rowCache);
  }

  public ClientSettings withPatience(Duration next) {
    return new ClientSettings(timeout, next, token, tls, sharedMemory, commit, rowCache);
  }

  public ClientSettings withToken(Token next) {
    return new ClientSettings(timeout, patience, next, tls, sharedMemory, commit, rowCache);
  }

  public ClientSettings withTls(SslContext next) {
    return new ClientSettings(timeout, patience, token, next, sharedMemory, commit, rowCache);
  }

  public ClientSettings withSharedMemory(boolean next) {
    return new ClientSettings(timeout, patience, token, tls, next, commit, rowCache);
  }

  public ClientSettings withCommit(long next) {
    return new ClientSettings(
        timeout, patience, token, tls, sharedMemory, OptionalLong.of(next), rowCache);
  }

  public ClientSettings withRowCache(long next) {
    return new ClientSettings(timeout, patience, token, tls, sharedMemory, commit, next);
  }
}
