package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.transport.internal.wire.Address;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One request on a connection of its own, whose answer is read only as far as a test asks. */
final class Request implements AutoCloseable {
  private final Socket socket = new Socket();
  private String head = "";

  /** {@code line} is the method and the path. */
  Request(Worker worker, String line, String body, String... headers) throws IOException {
    socket.setReceiveBufferSize(64 << 10);
    socket.setSoTimeout(20_000);
    socket.connect(new InetSocketAddress("127.0.0.1", Address.parse(worker.address()).port()));
    String text =
        line
            + " HTTP/1.1\r\nHost: x\r\n"
            + Arrays.stream(headers).map(header -> header + "\r\n").collect(joining())
            + (body.isEmpty() ? "" : "Content-Length: " + body.length() + "\r\n")
            + "\r\n"
            + body;
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  /** The whole answer, head and body. */
  static String answer(Worker worker, String line, String body, String... headers)
      throws IOException {
    try (Request request = new Request(worker, line, body, headers)) {
      return request.head() + new String(request.body(), UTF_8);
    }
  }

  /** Sends a plan, and gives the path of its first batch. */
  static String firstBatch(Worker worker, Plan plan) throws IOException {
    try (Request post = new Request(worker, "POST /v1/plans", plan.toJson())) {
      return "/v1/plans/" + Json.parse(post.body()).get("id").text() + "/epochs/0/batches/0";
    }
  }

  /** The status line and headers, in lower case. */
  String head() throws IOException {
    while (!head.endsWith("\r\n\r\n")) {
      int next = socket.getInputStream().read();
      if (next < 0) {
        throw new EOFException(head);
      }
      head += Character.toLowerCase((char) next);
    }
    return head;
  }

  int length() throws IOException {
    Matcher length = Pattern.compile("content-length: (\\d+)").matcher(head());
    return length.find() ? Integer.parseInt(length.group(1)) : 0;
  }

  /** As much of it as comes. */
  byte[] body() throws IOException {
    return socket.getInputStream().readNBytes(length());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
