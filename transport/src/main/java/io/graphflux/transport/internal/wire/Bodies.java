package io.graphflux.transport.internal.wire;

import io.graphflux.GraphFluxException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads the bodies that are not samples: plans, seed tables, manifests and errors. */
public final class Bodies {
  /** The limit of all that are JSON. */
  public static final int LARGEST = 64 << 20;

  private Bodies() {}

  /** The whole body, or the given failure as soon as it is known to be past the limit. */
  public static Mono<byte[]> read(
      Flux<ByteBuf> body, long declaredLength, int limit, Supplier<RuntimeException> tooLarge) {
    if (declaredLength > limit) {
      return Mono.error(tooLarge);
    }
    return body.collect(
            ByteArrayOutputStream::new,
            (all, piece) -> {
              if (piece.readableBytes() > limit - all.size()) {
                throw tooLarge.get();
              }
              withMemory(
                  () -> {
                    all.writeBytes(ByteBufUtil.getBytes(piece));
                    return all;
                  });
            })
        .map(all -> withMemory(all::toByteArray));
  }

  /** Reactor passes no {@link OutOfMemoryError} on, and the request would get no answer. */
  public static <T> T withMemory(Supplier<T> allocate) {
    try {
      return allocate.get();
    } catch (OutOfMemoryError e) {
      throw new GraphFluxException(
          "Java ran out of memory. Give it more, as in GRAPHFLUX_JAVA_OPTS=-Xmx16g.", e);
    }
  }
}
