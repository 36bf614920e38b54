package io.graphflux.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.ByteArrayOutputStream;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads the small bodies of the protocol: plans, manifests and errors. */
final class Bodies {
  static final int LARGEST = 64 << 20;

  private Bodies() {}

  /** The whole body, or the given failure as soon as it is known to be past the limit. */
  static Mono<byte[]> read(
      Flux<ByteBuf> body, long declaredLength, Supplier<RuntimeException> tooLarge) {
    if (declaredLength > LARGEST) {
      return Mono.error(tooLarge);
    }
    return body.collect(
            ByteArrayOutputStream::new,
            (all, piece) -> {
              if (piece.readableBytes() > LARGEST - all.size()) {
                throw tooLarge.get();
              }
              all.writeBytes(ByteBufUtil.getBytes(piece));
            })
        .map(ByteArrayOutputStream::toByteArray);
  }
}
