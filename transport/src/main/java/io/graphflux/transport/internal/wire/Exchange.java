package io.graphflux.transport.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The checksum of one request and its response. Both sides compute it, and the response ends with
 * it. It covers the request as the worker saw it, so the client also learns of a damaged request.
 * It is a CRC-32, which Python has too, over these lines and then the answer's body:
 *
 * <pre>
 * METHOD TARGET | the CRC-32 of the request's body, or 0 if it was unread | status | each of COVERED
 * </pre>
 */
final class Exchange {
  /** By this header a client asks for the checksum, and a worker says that it follows. */
  static final String HEADER = "GraphFlux-Checksum";

  static final String CRC_32 = "crc32";

  /** In the answer to a request that was refused before its body was read. */
  static final String WITHOUT_BODY = "crc32-unread";

  static final int TRAILER_BYTES = Integer.BYTES;

  private static final List<String> COVERED =
      List.of(
          "Content-Type",
          Protocol.GRAPH_HEADER,
          Protocol.SEEDS_HEADER,
          Protocol.FEED_HEADER,
          Protocol.HELD_HEADER);

  private final String line;
  private final CRC32 requestBody = new CRC32();
  private final CRC32 answer = new CRC32();
  private boolean isBodyUnread;

  Exchange(HttpRequest request) {
    line = request.method() + " " + request.uri();
    isBodyUnread =
        HttpUtil.getContentLength(request, 0L) > 0 || HttpUtil.isTransferEncodingChunked(request);
  }

  /** Takes any of Netty's messages. */
  void addToRequest(Object message) {
    add(message, requestBody);
    isBodyUnread &= !(message instanceof LastHttpContent);
  }

  /** The header's value for an answer that starts now. */
  String kind() {
    return isBodyUnread ? WITHOUT_BODY : CRC_32;
  }

  /** For a head that has the header. */
  void startAnswer(HttpResponse head) {
    int status = head.status().code();
    StringBuilder text =
        new StringBuilder(line)
            .append('\n')
            .append(
                head.headers().contains(HEADER, WITHOUT_BODY, true) ? 0 : requestBody.getValue())
            .append('\n')
            .append(status)
            .append('\n');
    COVERED.forEach(name -> text.append(head.headers().get(name, "")).append('\n'));
    answer.update(text.toString().getBytes(UTF_8));
  }

  void addToAnswer(Object message) {
    add(message, answer);
  }

  int checksum() {
    return (int) answer.getValue();
  }

  private static void add(Object message, CRC32 checksum) {
    Object bytes = message instanceof ByteBufHolder holder ? holder.content() : message;
    if (bytes instanceof ByteBuf buffer && buffer.isReadable()) {
      Arrays.stream(buffer.nioBuffers()).forEach(checksum::update);
    }
  }
}
