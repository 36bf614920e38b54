package io.graphflux.transport.internal.wire;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;

/**
 * Ends a worker's answer with the checksum of its {@link Exchange}, if the client asked. Each piece
 * is read just before the socket reads it, and so only once from memory.
 */
public final class ChecksumWriter extends ChannelDuplexHandler {
  /** Of the requests that are not yet answered, in order. */
  private final Deque<Optional<Exchange>> exchanges = new ArrayDeque<>();

  private @Nullable Exchange reading;
  private @Nullable Exchange writing;

  private ChecksumWriter() {}

  public static void addTo(Channel channel) {
    channel.pipeline().addAfter(NettyPipeline.HttpCodec, null, new ChecksumWriter());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      reading =
          request.headers().contains(Exchange.HEADER, Exchange.CRC_32, true)
              ? new Exchange(request)
              : null;
      exchanges.addLast(Optional.ofNullable(reading));
    }
    if (reading != null) {
      reading.addToRequest(message);
    }
    context.fireChannelRead(message);
  }

  @Override
  @SuppressWarnings(
      "FutureReturnValueIgnored") // If a write fails, so does the last, which has the promise.
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpResponse head && head.status().code() >= 200) {
      start(head);
    }
    Exchange exchange = writing;
    if (exchange != null) {
      exchange.addToAnswer(message);
    }
    if (exchange == null || !(message instanceof LastHttpContent last)) {
      context.write(message, promise);
      return;
    }
    writing = null;
    if (message instanceof FullHttpResponse whole) {
      context.write(
          new DefaultHttpResponse(whole.protocolVersion(), whole.status(), whole.headers()));
    }
    context.write(new DefaultHttpContent(last.content()));
    context.write(
        new DefaultHttpContent(
            context.alloc().ioBuffer(Exchange.TRAILER_BYTES).writeIntLE(exchange.checksum())));
    context.write(LastHttpContent.EMPTY_LAST_CONTENT, promise);
  }

  private void start(HttpResponse head) {
    writing =
        exchanges.isEmpty()
            ? null
            : exchanges
                .removeFirst()
                .filter(asked -> HttpUtil.isContentLengthSet(head))
                .orElse(null);
    if (writing != null) {
      head.headers().set(Exchange.HEADER, writing.kind());
      HttpUtil.setContentLength(head, HttpUtil.getContentLength(head) + Exchange.TRAILER_BYTES);
      writing.startAnswer(head);
    }
  }
}
