package io.graphflux.transport.internal.server;

import io.graphflux.memory.internal.Block;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.time.Duration;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.netty.http.server.HttpServerResponse;

/** Sends a block as a whole body, with no copy, and closes it however the sending ends. */
final class BlockSender {
  /** A reader that takes longer loses its connection, so that it holds the block no longer. */
  private static final Duration LONGEST_SEND = Duration.ofSeconds(30);

  private BlockSender() {}

  static void send(HttpServerResponse response, Block block, MonoSink<Void> sink) {
    Disposable sending =
        response
            .sendHeaders()
            .then(
                Mono.<Void>create(
                    written ->
                        response.withConnection(
                            connection -> write(connection.channel(), block, written))))
            .then()
            .timeout(LONGEST_SEND)
            .doFinally(signal -> block.close())
            .doOnSuccess(sent -> sink.success())
            .doOnError(sink::error)
            .onErrorComplete()
            .subscribe();
    sink.onCancel(sending);
  }

  /** Netty reads the block until the write's future ends, which may be after a cancellation. */
  private static void write(Channel channel, Block block, MonoSink<Void> written) {
    if (block.lifetime().tryPin()) {
      channel
          .writeAndFlush(Unpooled.wrappedBuffer(block.region().buffer()))
          .addListener(
              result -> {
                block.lifetime().unpin();
                if (result.isSuccess()) {
                  written.success();
                } else {
                  written.error(result.cause());
                }
              });
    }
  }
}
