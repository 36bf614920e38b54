package io.graphflux.transport.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads PEM files into the two sides' TLS contexts. */
public final class Tls {
  private Tls() {}

  public static SslContext ofWorker(Path certificates, Path key) {
    return build(
        () -> SslContextBuilder.forServer(readable(certificates), readable(key)),
        certificates
            + " and "
            + key
            + " are not a PEM certificate and its unencrypted PKCS #8 key");
  }

  /** Trusts the certificates in a file, or with null the JVM's, and checks the worker's name. */
  public static SslContext ofClient(@Nullable Path trusted) {
    return build(
        () -> {
          SslContextBuilder client =
              SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
          return trusted == null ? client : client.trustManager(readable(trusted));
        },
        trusted == null
            ? "The JVM's certificates cannot be used"
            : trusted + " is not a PEM certificate");
  }

  private static SslContext build(Supplier<SslContextBuilder> builder, String fault) {
    try {
      return builder.get().build();
    } catch (IOException | IllegalArgumentException e) {
      throw new GraphFluxException(fault + ": " + Messages.clause(e) + ".", e);
    }
  }

  private static File readable(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      in.readNBytes(1);
      return file.toFile();
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }
}
