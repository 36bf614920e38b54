package io.graphflux.transport.internal.server;

import static java.util.stream.Collectors.joining;

import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.transport.internal.wire.Protocol;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.netty.http.server.HttpServerResponse;

/**
 * Writes a sample from its block to the socket in pieces, so that a stalled client is detected, and
 * TLS buffers no second copy.
 */
final class SampleSender {

  private static final int PIECE = 1 << 20;

  /** A sample up to this size is copied, so that one write carries the whole answer. */
  private static final int SMALL = 128 << 10;

  private final SampleBlock sample;
  private final Turns.Turn turn;
  private final Channel channel;
  private final MonoSink<Void> sink;

  private SampleSender(SampleBlock sample, Turns.Turn turn, Channel channel, MonoSink<Void> sink) {
    this.sample = sample;
    this.turn = turn;
    this.channel = channel;
    this.sink = sink;
  }

  /** The value of {@link Protocol#TIMING_HEADER}. */
  static String timing(Map<Stage, Long> times) {
    return new TreeMap<>(times)
        .entrySet().stream()
            .map(time -> time.getKey() + ";dur=" + BigDecimal.valueOf(time.getValue() / 1000, 3))
            .collect(joining(", "));
  }

  static Mono<Void> send(HttpServerResponse response, SampleBlock sample, Turns.Turn turn) {
    byte[] schema = sample.schema().message();
    response
        .header(HttpHeaderNames.CONTENT_TYPE, Protocol.ARROW_STREAM)
        .header(
            HttpHeaderNames.CONTENT_LENGTH,
            Long.toString(
                schema.length + sample.message().size() + IpcFraming.endOfStream().length));
    response.withConnection(connection -> turn.progressed(hangUp(connection.channel())));
    if (sample.message().size() <= SMALL) {
      return response
          .send(
              Mono.fromSupplier(
                  () -> sample.lifetime().pinned(() -> whole(response.alloc(), schema, sample))))
          .then();
    }
    return response
        .sendHeaders()
        .then(
            Mono.<Void>create(
                sink ->
                    response.withConnection(
                        connection -> {
                          connection
                              .channel()
                              .write(Unpooled.wrappedBuffer(schema))
                              .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
                          new SampleSender(sample, turn, connection.channel(), sink).sendFrom(0);
                        })))
        .then();
  }

  private static ByteBuf whole(ByteBufAllocator buffers, byte[] schema, SampleBlock sample) {
    byte[] end = IpcFraming.endOfStream();
    return buffers
        .ioBuffer(schema.length + (int) sample.message().size() + end.length)
        .writeBytes(schema)
        .writeBytes(sample.message().buffer())
        .writeBytes(end);
  }

  private static Runnable hangUp(Channel channel) {
    return () -> channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
  }

  private void sendFrom(long offset) {
    turn.progressed(hangUp(channel));
    long length = Math.min(PIECE, sample.message().size() - offset);
    if (length == 0) {
      channel
          .writeAndFlush(Unpooled.wrappedBuffer(IpcFraming.endOfStream()))
          .addListener(written -> sink.success());
    } else if (sample.lifetime().tryPin()) {
      // Netty reads the block until the write's future ends, which may be after a cancellation.
      channel
          .writeAndFlush(Unpooled.wrappedBuffer(sample.message().slice(offset, length).buffer()))
          .addListener(
              written -> {
                sample.lifetime().unpin();
                if (written.isSuccess()) {
                  sendFrom(offset + length);
                } else {
                  sink.error(written.cause());
                }
              });
    }
  }
}
