package io.graphflux.transport.internal.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;

/**
 * Asks for the checksum of each {@link Exchange}, and takes it off the answer. An answer that does
 * not match fails in place of its end, so nothing that waits for a whole body ever uses it.
 */
public final class ChecksumReader extends ChannelDuplexHandler {
  private @Nullable Exchange exchange;
  private boolean isChecked;
  private boolean hasFailed;
  private long bodyLeft;

  /** The last four bytes that came after the body, as a little-endian number. */
  private int trailer;

  /** The bytes that came are not those that the worker sent, or it got another request. */
  public static final class Damaged extends RuntimeException {
    private static final long serialVersionUID = 1;

    Damaged(String message) {
      super(message, null, false, false);
    }
  }

  private ChecksumReader() {}

  public static void addTo(Channel channel) {
    channel.pipeline().addAfter(NettyPipeline.HttpCodec, null, new ChecksumReader());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It is the caller's promise.
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpRequest request) {
      request.headers().set(Exchange.HEADER, Exchange.CRC_32);
      exchange = new Exchange(request);
    }
    if (exchange != null) {
      exchange.addToRequest(message);
    }
    context.write(message, promise);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (!hasFailed && exchange != null) {
        read(exchange, message);
      }
    } catch (Damaged e) {
      hasFailed = true;
      context.fireExceptionCaught(e);
      context.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }
    if (hasFailed) {
      ReferenceCountUtil.release(message);
    } else {
      context.fireChannelRead(message);
    }
  }

  private void read(Exchange current, Object message) {
    if (message instanceof HttpResponse head) {
      start(current, head);
    }
    if (isChecked && message instanceof HttpContent piece) {
      ByteBuf bytes = piece.content();
      int body = (int) Math.min(bodyLeft, bytes.readableBytes());
      bodyLeft -= body;
      for (int at = bytes.readerIndex() + body; at < bytes.writerIndex(); at++) {
        trailer = trailer >>> Byte.SIZE | bytes.getByte(at) << (Integer.SIZE - Byte.SIZE);
      }
      bytes.writerIndex(bytes.readerIndex() + body);
      current.addToAnswer(bytes);
      if (message instanceof LastHttpContent && trailer != current.checksum()) {
        throw new Damaged(
            "its answer was damaged on the way. Check the network, and the memory of both"
                + " machines.");
      }
    }
  }

  /**
   * An error with no checksum may be a proxy's, or that of a request which was too long to read.
   */
  private void start(Exchange current, HttpResponse head) {
    isChecked =
        head.decoderResult().isSuccess()
            && head.headers().contains(Exchange.HEADER)
            && HttpUtil.getContentLength(head, 0L) >= Exchange.TRAILER_BYTES;
    if (isChecked) {
      bodyLeft = HttpUtil.getContentLength(head) - Exchange.TRAILER_BYTES;
      HttpUtil.setContentLength(head, bodyLeft);
      current.startAnswer(head);
    } else if (head.decoderResult().isSuccess() && head.status().code() < 300) {
      throw new Damaged(
          "its answer has no checksum. Check the address, and run this release on every worker.");
    }
  }
}
