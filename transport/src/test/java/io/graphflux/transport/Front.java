package io.graphflux.transport;

import io.graphflux.internal.Threads;
import io.graphflux.transport.internal.wire.Address;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Stands before a worker, counts what is asked of it, and lets a test decide how each answer goes
 * out.
 */
final class Front implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");
  private static final Pattern BATCH = Pattern.compile("(?:/batches/|\"draw\": ?)(\\d+)");

  /** The number of each batch, or the draw of each query, that was asked for. */
  final List<Integer> asked = new CopyOnWriteArrayList<>();

  /** When each plan came, by {@link System#nanoTime}. */
  final List<Long> plans = new CopyOnWriteArrayList<>();

  final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  volatile Way onBatch = Answer::send;
  volatile Way onOther = Answer::send;

  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("front"));
  private final Future<?> accepting;
  private volatile Address worker;

  interface Way {
    void go(Answer answer) throws Exception;
  }

  /**
   * What the worker answered, a character for each byte. The body lacks its checksum, and whatever
   * is sent in its place gets a right one, as from a worker that is itself at fault.
   */
  record Answer(int number, String request, String head, String body, Socket client) {
    void send() throws IOException {
      send(body);
    }

    void send(String otherBody) throws IOException {
      send(otherBody.length(), otherBody);
    }

    void write(String bytes) throws IOException {
      client.getOutputStream().write(bytes.getBytes(StandardCharsets.ISO_8859_1));
    }

    void sendHalf() throws IOException {
      write(head + body.substring(0, body.length() / 2));
    }

    /** Changes one bit, and keeps the checksum of what the worker sent. */
    void sendFlipped() throws IOException {
      int at = body.length() * 2 / 3;
      write(
          head
              + body.substring(0, at)
              + (char) (body.charAt(at) ^ 1)
              + body.substring(at + 1)
              + checksum(body));
    }

    void send(long length, String otherBody) throws IOException {
      write(
          LENGTH.matcher(head).replaceFirst("content-length: " + (length + 4))
              + otherBody
              + checksum(otherBody));
    }

    String checksum(String sent) {
      String status = head.split(" ", -1)[1];
      String requestBody = request.substring(request.indexOf("\r\n\r\n") + 4);
      String covered =
          Stream.of(
                  "content-type",
                  "graphflux-graph",
                  "graphflux-seeds",
                  "graphflux-feed",
                  "graphflux-held")
              .map(name -> Pattern.compile("(?i)\n" + name + ": (.*)").matcher(head))
              .map(found -> (found.find() ? found.group(1) : "") + "\n")
              .collect(Collectors.joining());
      long crc =
          crc32(
              request.substring(0, request.indexOf(" HTTP/"))
                  + "\n"
                  + (head.contains("crc32-unread") ? 0 : crc32(requestBody))
                  + "\n"
                  + status
                  + "\n"
                  + covered
                  + sent);
      return new String(
          ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt((int) crc).array(),
          StandardCharsets.ISO_8859_1);
    }

    private static long crc32(String bytes) {
      CRC32 crc = new CRC32();
      crc.update(bytes.getBytes(StandardCharsets.ISO_8859_1));
      return crc.getValue();
    }

    void refuse(int status, String json) throws IOException {
      write("HTTP/1.1 " + status + " No\r\ncontent-length: " + json.length() + "\r\n\r\n" + json);
    }

    /** Says nothing until the client leaves. */
    void stall() throws IOException {
      client.getInputStream().readAllBytes();
    }

    /** Is never silent, and never done. */
    void drip() throws IOException, InterruptedException {
      send(body.length() + 10_000L, "");
      while (true) {
        write(" ");
        Thread.sleep(5);
      }
    }

    void hangUp() throws IOException {
      client.close();
    }
  }

  Front(Worker worker) {
    this(worker, "127.0.0.1", 0);
  }

  Front(Worker worker, String host, int port) {
    this.worker = Address.parse(worker.address());
    try {
      listener = new ServerSocket(port, 200, InetAddress.getByName(host));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    accepting =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                connections.add(client);
                if (listener.isClosed()) {
                  hangUp();
                  connections.remove(client);
                  return null;
                }
                threads.submit(() -> serve(client));
              }
            });
  }

  private Void serve(Socket client) throws Exception {
    try (client;
        Socket server = new Socket(worker.host(), worker.port())) {
      client.setTcpNoDelay(true);
      InputStream requests = new BufferedInputStream(client.getInputStream());
      InputStream answers = new BufferedInputStream(server.getInputStream());
      while (true) {
        String request = head(requests);
        request += body(request, requests);
        Matcher batch = BATCH.matcher(request);
        int number = batch.find() ? Integer.parseInt(batch.group(1)) : -1;
        if (number >= 0) {
          asked.add(number);
        } else if (request.startsWith("POST")) {
          plans.add(System.nanoTime());
        }
        server.getOutputStream().write(request.getBytes(StandardCharsets.ISO_8859_1));
        String head = head(answers);
        String body = body(head, answers);
        (number < 0 ? onOther : onBatch)
            .go(new Answer(number, request, head, body.substring(0, body.length() - 4), client));
      }
    } finally {
      connections.remove(client);
    }
  }

  private static String head(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static String body(String head, InputStream in) throws IOException {
    Matcher length = LENGTH.matcher(head);
    return new String(
        in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0),
        StandardCharsets.ISO_8859_1);
  }

  /** Ends all connections, and leads the next ones to this worker. */
  void restartAs(Worker next) throws IOException {
    worker = Address.parse(next.address());
    hangUp();
  }

  private void hangUp() throws IOException {
    for (Socket socket : connections) {
      socket.close();
    }
  }

  int port() {
    return listener.getLocalPort();
  }

  String address() {
    return listener.getInetAddress().getHostAddress() + ":" + port();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    // The system takes connections for as long as a thread is still inside accept().
    while (!accepting.isDone()) {
      Thread.yield();
    }
    hangUp();
    threads.shutdownNow();
  }
}
