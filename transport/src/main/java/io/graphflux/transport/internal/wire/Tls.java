package io.graphflux.transport.internal.wire;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads PEM files into the two sides' TLS contexts. */
public final class Tls {
  private Tls() {}

  public static SslContext ofWorker(Path certificates, Path key) {
    SslContext worker =
        build(
            () -> SslContextBuilder.forServer(readable(certificates), readable(key)),
            certificates
                + " and "
                + key
                + " are not a PEM certificate and its unencrypted PKCS #8 key");
    if (!shakesHands(worker)) {
      throw new GraphFluxException(
          key
              + " is not the key of the first certificate in "
              + certificates
              + ". Give the "
              + Setting.TLS_KEY
              + " that it was issued for.");
    }
    return worker;
  }

  /**
   * With a client in memory that trusts anyone, and so checks only that the key fits the
   * certificate.
   */
  private static boolean shakesHands(SslContext worker) {
    SslHandler clientSide =
        build(
                () ->
                    SslContextBuilder.forClient()
                        .trustManager(InsecureTrustManagerFactory.INSTANCE),
                "TLS cannot be used")
            .newHandler(ByteBufAllocator.DEFAULT);
    List<EmbeddedChannel> ends =
        List.of(
            new EmbeddedChannel(clientSide),
            new EmbeddedChannel(worker.newHandler(ByteBufAllocator.DEFAULT)));
    for (int turn = 0; !ends.get(turn % 2).outboundMessages().isEmpty(); turn++) {
      for (Object bytes = ends.get(turn % 2).readOutbound();
          bytes != null;
          bytes = ends.get(turn % 2).readOutbound()) {
        ends.get(1 - turn % 2).pipeline().fireChannelRead(bytes).fireChannelReadComplete();
      }
    }
    boolean succeeded = clientSide.handshakeFuture().isSuccess();
    for (EmbeddedChannel end : ends) {
      end.pipeline().close().addListener(closed -> end.releaseOutbound());
    }
    return succeeded;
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
