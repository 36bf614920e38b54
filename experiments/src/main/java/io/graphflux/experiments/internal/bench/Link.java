package io.graphflux.experiments.internal.bench;

import io.graphflux.GraphFluxException;
import io.graphflux.experiments.internal.spec.WorkerSpec;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import org.slf4j.LoggerFactory;

/**
 * A loopback TCP proxy that simulates a slow network and a slow worker. It delays both directions,
 * limits the bandwidth of responses, and holds back each batch in turn for {@code slow_ms}.
 */
final class Link implements AutoCloseable {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int MOST_CHUNKS = 256;

  private final WorkerSpec spec;
  private final int workerPort;
  private final ServerSocket server;
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("link"));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Turnstile worker = new Turnstile();
  private final Turnstile wire = new Turnstile();

  /** No bytes stand for the end of the stream. */
  private record Chunk(byte[] bytes, long due) {}

  /** Something that serves one at a time. */
  private static final class Turnstile {
    private long free = System.nanoTime();
    private long busy;

    /** When it is done with work that comes at a time. */
    synchronized long pass(long at, double nanos) {
      if (nanos == 0) {
        return at;
      }
      busy += (long) nanos;
      free = Math.max(free, at) + (long) nanos;
      return free;
    }

    synchronized double busySeconds() {
      return busy / 1e9;
    }
  }

  Link(WorkerSpec spec, int workerPort) {
    this.spec = spec;
    this.workerPort = workerPort;
    try {
      server = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new GraphFluxException("Cannot listen on loopback: " + Messages.clause(e) + ".", e);
    }
    threads.execute(this::accept);
  }

  int port() {
    return server.getLocalPort();
  }

  double slowSeconds() {
    return worker.busySeconds();
  }

  double wireSeconds() {
    return wire.busySeconds();
  }

  private void accept() {
    while (!server.isClosed()) {
      try {
        join(server.accept());
      } catch (IOException e) {
        ended(e);
      }
    }
  }

  private void join(Socket client) {
    Socket far = new Socket();
    sockets.addAll(List.of(client, far));
    AtomicBoolean awaitsBatch = new AtomicBoolean();
    try {
      far.connect(new InetSocketAddress(server.getInetAddress(), workerPort));
      carry(
          client,
          far,
          bytes -> {
            if (new String(bytes, StandardCharsets.ISO_8859_1).contains("/batches/")) {
              awaitsBatch.set(true);
            }
            return System.nanoTime();
          });
      carry(
          far,
          client,
          bytes -> {
            long made =
                worker.pass(
                    System.nanoTime(), awaitsBatch.getAndSet(false) ? spec.slowMillis() * 1e6 : 0);
            return wire.pass(made, bytes.length * 1e9 / spec.bytesPerSecond());
          });
    } catch (IOException | RejectedExecutionException e) {
      ended(e);
      List.of(client, far).forEach(this::drop);
    }
  }

  /** One thread reads and another writes, so that bytes in flight do not hold up those behind. */
  private void carry(Socket from, Socket to, ToLongFunction<byte[]> departure) throws IOException {
    to.setTcpNoDelay(true);
    BlockingQueue<Chunk> inFlight = new ArrayBlockingQueue<>(MOST_CHUNKS);
    threads.execute(
        () -> {
          try {
            byte[] buffer = new byte[CHUNK_BYTES];
            byte[] bytes;
            do {
              bytes = read(from, buffer);
              inFlight.put(
                  new Chunk(
                      bytes, departure.applyAsLong(bytes) + (long) (spec.delayMillis() * 1e6)));
            } while (bytes.length > 0);
          } catch (InterruptedException e) {
            ended(e);
          }
        });
    threads.execute(
        () -> {
          try {
            for (Chunk chunk = inFlight.take(); chunk.bytes().length > 0; chunk = inFlight.take()) {
              Stopwatch.sleepUntil(chunk.due());
              to.getOutputStream().write(chunk.bytes());
            }
          } catch (IOException | InterruptedException e) {
            ended(e);
          }
          drop(to);
        });
  }

  private static byte[] read(Socket from, byte[] buffer) {
    try {
      return Arrays.copyOf(buffer, Math.max(0, from.getInputStream().read(buffer)));
    } catch (IOException e) {
      ended(e);
      return new byte[0];
    }
  }

  private void drop(AutoCloseable socket) {
    sockets.removeIf(socket::equals);
    try {
      socket.close();
    } catch (Exception e) {
      ended(e);
    }
  }

  /** The loader and the worker each see a connection end, and deal with it. */
  private static void ended(Exception cause) {
    LoggerFactory.getLogger(Link.class).debug("A connection ended", cause);
  }

  @Override
  public void close() {
    drop(server);
    threads.shutdownNow();
    List.copyOf(sockets).forEach(this::drop);
  }
}
