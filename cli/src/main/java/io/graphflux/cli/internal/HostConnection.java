package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.files.internal.npy.SentArrays;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.Rows;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * The messages on one connection to the {@link Host}. Each is JSON, after its length as a
 * big-endian int32. A connection has at most one request:
 *
 * <pre>
 * {"key", "token", "threads", "jars", "store"}              serves a store
 * {"key", "token", "threads", "jars", "graph", "overflow"}  serves a graph in memory
 * {"write", "overwrite", "graph"}                           writes a store
 * </pre>
 *
 * <p>"graph" is what {@link SentArrays} reads, and "overflow" a folder for what does not fit in
 * memory. Requests with equal keys share the graph, and share the worker too if token, threads and
 * jars are equal. The host answers:
 *
 * <pre>
 * {"send": ARRAY, "offset", "bytes"}  any number of times: the client sends those bytes, bare
 * {"address", "pid", "version"}       the worker, until the connection ends; live: no version
 * {}                                  the store is written
 * {"error", "wrong_call"}
 * </pre>
 *
 * <p>Both sides come from one build, so the protocol has no version.
 */
record HostConnection(SocketChannel channel) implements SentArrays.Sender {
  /**
   * Waits for the request.
   *
   * @throws EOFException if the connection ends without one
   */
  Json request() throws IOException {
    int length = receive(ByteBuffer.allocate(Integer.BYTES)).getInt(0);
    return Json.parse(receive(ByteBuffer.allocate(length)).array());
  }

  void answer(ObjectNode message) throws IOException {
    byte[] json = message.toString().getBytes(UTF_8);
    ByteBuffer bytes =
        ByteBuffer.allocate(Integer.BYTES + json.length).putInt(json.length).put(json).flip();
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  void awaitEnd() throws IOException {
    channel.read(ByteBuffer.allocate(1));
  }

  @Override
  public void fill(String array, long offset, Rows rows) {
    try {
      answer(
          Json.newObject().put("send", array).put("offset", offset).put("bytes", rows.byteSize()));
      for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
        receive(rows.chunk(chunk).buffer());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ByteBuffer receive(ByteBuffer target) throws IOException {
    while (target.hasRemaining()) {
      if (channel.read(target) < 0) {
        throw new EOFException();
      }
    }
    return target;
  }
}
