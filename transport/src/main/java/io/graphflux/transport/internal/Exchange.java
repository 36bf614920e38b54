package io.graphflux.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The checksum of one request and its answer, which both sides compute and the answer ends with. It
 * covers the request as the worker saw it, so the client also learns of a damaged request. It is a
 * CRC-32, which Python has too, over these lines and then the answer's body:
 *
 * <pre>
 * METHOD TARGET | if the status is 200, the CRC-32 of the request's body | status | each of COVERED
 * </pre>
 */
final class Exchange {
  /** By this header a client asks for the checksum, and a worker says that it follows. */
  static final String HEADER = "GraphFlux-Checksum";

  static final String CRC_32 = "crc32";
  static final int TRAILER_BYTES = Integer.BYTES;

  private static final List<String> COVERED =
      List.of(
          "Content-Type",
          Routes.GRAPH_HEADER,
          FeedRoutes.SEEDS,
          FeedRoutes.STATE,
          FeatureRoutes.HELD_HEADER);

  private final String line;
  private final CRC32 requestBody = new CRC32();
  private final CRC32 answer = new CRC32();

  Exchange(HttpRequest request) {
    line = request.method() + " " + request.uri();
  }

  /** Takes any of Netty's messages. */
  void addToRequest(Object message) {
    add(message, requestBody);
  }

  /** A worker may refuse a request before it has read the body. */
  void startAnswer(HttpResponse head) {
    int status = head.status().code();
    StringBuilder text =
        new StringBuilder(line)
            .append('\n')
            .append(status == 200 ? requestBody.getValue() : 0)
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
