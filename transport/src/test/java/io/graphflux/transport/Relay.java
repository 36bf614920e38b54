package io.graphflux.transport;

import io.graphflux.internal.Threads;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** A TCP relay to a worker, which can slow or spoil what the worker sends. */
final class Relay implements AutoCloseable {
  final AtomicLong relayed = new AtomicLong();
  final AtomicLong uploaded = new AtomicLong();
  volatile long deafAfter = Long.MAX_VALUE;
  volatile Duration delay = Duration.ZERO;
  volatile UnaryOperator<String> edit = UnaryOperator.identity();
  volatile UnaryOperator<String> editRequest = UnaryOperator.identity();

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("relay"));
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  Relay(String worker) throws IOException {
    Address target = Address.parse(worker);
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(target.host(), target.port());
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            sockets.addAll(List.of(client, server));
            threads.submit(() -> ask(client, server));
            threads.submit(() -> answer(server, client));
          }
        });
  }

  private Void ask(Socket client, Socket server) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int read = client.getInputStream().read(buffer);
        read > 0 && uploaded.addAndGet(read) <= deafAfter;
        read = client.getInputStream().read(buffer)) {
      server
          .getOutputStream()
          .write(
              editRequest
                  .apply(new String(buffer, 0, read, StandardCharsets.ISO_8859_1))
                  .getBytes(StandardCharsets.ISO_8859_1));
    }
    return null;
  }

  private Void answer(Socket server, Socket client) throws IOException, InterruptedException {
    try (server;
        client) {
      byte[] buffer = new byte[1 << 16];
      for (int read = server.getInputStream().read(buffer);
          read > 0;
          read = server.getInputStream().read(buffer)) {
        relayed.addAndGet(read);
        Thread.sleep(delay.toMillis());
        client
            .getOutputStream()
            .write(
                edit.apply(new String(buffer, 0, read, StandardCharsets.ISO_8859_1))
                    .getBytes(StandardCharsets.ISO_8859_1));
      }
    }
    return null;
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}
