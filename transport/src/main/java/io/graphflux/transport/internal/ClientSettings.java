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
    Duration timeout, Duration patience, @Nullable Token token, @Nullable SslContext tls) {}
