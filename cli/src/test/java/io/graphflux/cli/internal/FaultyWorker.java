package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.internal.Threads;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A worker's process behind a proxy on loopback, which keeps its port when the worker starts again.
 */
final class FaultyWorker implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private final ProcessBuilder serve;
  private final AtomicReference<Fault> armed;
  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("proxy"));
  private volatile Process process;
  private volatile int port;
  private Future<?> ready;

  enum Kind {
    KILL,
    RESTART,
    PAUSE,
    RESET,
    DELAY,
    TRUNCATION
  }

  /**
   * What is to happen to the next batch that any of the workers sends.
   *
   * @param place how much of the body goes out first, from 0 to 1
   * @param struck completes with the worker that it happened to
   */
  record Fault(Kind kind, double place, int millis, CompletableFuture<FaultyWorker> struck) {}

  private record Message(byte[] bytes, int headLength) {
    static Message read(InputStream in) throws IOException {
      StringBuilder head = new StringBuilder();
      while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
        int next = in.read();
        if (next < 0) {
          throw new EOFException();
        }
        head.append((char) next);
      }
      Matcher length = LENGTH.matcher(head);
      int body = length.find() ? Integer.parseInt(length.group(1)) : 0;
      byte[] bytes = Arrays.copyOf(head.toString().getBytes(UTF_8), head.length() + body);
      if (in.readNBytes(bytes, head.length(), body) < body) {
        throw new EOFException();
      }
      return new Message(bytes, head.length());
    }

    boolean isBatch() {
      return new String(bytes, 0, headLength, UTF_8).contains("arrow.stream");
    }
  }

  FaultyWorker(Path store, long memory, AtomicReference<Fault> armed) throws IOException {
    this.armed = armed;
    serve =
        Call.process("serve", store, "--port 0 --exit-with-stdin --threads 2 --memory", memory)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    serve.command().add(1, "-XX:TieredStopAtLevel=1");
    start();
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            threads.submit(() -> relay(client));
          }
        });
  }

  private void start() throws IOException {
    process = serve.start();
    ready =
        threads.submit(
            () -> {
              String line = process.inputReader().readLine();
              assertThat(line).startsWith(ListenOptions.READY);
              port = Integer.parseInt(line.substring(line.lastIndexOf(':') + 1));
              return null;
            });
  }

  /** Waits for its latest start to end. */
  void awaitReady() throws InterruptedException, ExecutionException {
    ready.get();
  }

  void startIfDead() throws IOException {
    if (!process.isAlive()) {
      start();
    }
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  private Void relay(Socket client) throws IOException, InterruptedException {
    try (client) {
      // A dead worker's port is not this test's any more.
      if (port == 0) {
        return null;
      }
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
        client.setTcpNoDelay(true);
        InputStream requests = new BufferedInputStream(client.getInputStream());
        InputStream answers = new BufferedInputStream(server.getInputStream());
        while (true) {
          server.getOutputStream().write(Message.read(requests).bytes());
          Message answer = Message.read(answers);
          Fault fault = answer.isBatch() ? armed.getAndSet(null) : null;
          if (fault == null) {
            client.getOutputStream().write(answer.bytes());
          } else {
            strike(fault, answer, client);
          }
        }
      }
    }
  }

  private void strike(Fault fault, Message answer, Socket client)
      throws IOException, InterruptedException {
    byte[] bytes = answer.bytes();
    int cut = answer.headLength() + (int) (fault.place() * (bytes.length - answer.headLength()));
    try {
      client.getOutputStream().write(bytes, 0, cut);
    } catch (IOException e) {
      // The loader no longer wants this answer, so the fault waits for another.
      armed.set(fault);
      throw e;
    }
    switch (fault.kind()) {
      case KILL, RESTART -> {
        port = 0;
        signal(fault.kind() == Kind.KILL ? "KILL" : "TERM");
        client.close();
        process.waitFor();
      }
      case PAUSE -> {
        signal("STOP");
        Thread.sleep(fault.millis());
        signal("CONT");
      }
      case DELAY -> Thread.sleep(fault.millis());
      case RESET -> {
        client.setSoLinger(true, 0);
        client.close();
      }
      case TRUNCATION -> client.close();
    }
    fault.struck().complete(this);
    client.getOutputStream().write(bytes, cut, bytes.length - cut);
  }

  private void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    process.destroyForcibly().onExit().join();
  }
}
