package io.graphflux.cli.internal;

import io.graphflux.files.internal.npy.SentArrays;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadFactory;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.LoggerFactory;

/**
 * The hidden command {@code host}: the JVM that runs the local workers of a Python process, and of
 * the other ranks on its machine. Its standard input is a listening Unix socket, and it exits when
 * the last connection closes. {@link HostConnection} describes the protocol.
 */
final class Host {
  static final String COMMAND = "host";

  private static final Path OWN_PROCESS = Path.of("/proc/self");

  private final ServerSocketChannel listener;
  private final HostedGraphs graphs = new HostedGraphs();
  private int connections;

  private Host(ServerSocketChannel listener) {
    this.listener = listener;
  }

  /** Gives the exit status. */
  static int run(Console console) {
    Setting.spellAsFlags();
    try {
      if (!(System.inheritedChannel() instanceof ServerSocketChannel listener)) {
        console.error("Only the Python package starts a host. For a worker, run graphflux serve.");
        return Main.WRONG_CALL;
      }
      Threads.named("warm-up").newThread(HostedGraphs::warmUp).start();
      new Host(listener).acceptAll();
      return 0;
    } catch (IOException e) {
      console.error("The host cannot take connections: " + Messages.clause(e) + ".");
      return Main.FAILURE;
    }
  }

  private void acceptAll() throws IOException {
    ThreadFactory threads = Threads.named("host");
    try {
      while (true) {
        SocketChannel channel = listener.accept();
        if (admit(channel)) {
          threads.newThread(() -> attend(channel)).start();
        } else {
          channel.close();
        }
      }
    } catch (ClosedChannelException e) {
      LoggerFactory.getLogger(Host.class).debug("The last connection has ended", e);
    }
  }

  /**
   * A client that comes just after the last one has left is not admitted, and starts a new host.
   */
  private synchronized boolean admit(SocketChannel channel) throws IOException {
    // Any user can reach an abstract socket. Only Linux has those, and others use a private folder.
    boolean isOwn =
        !Files.exists(OWN_PROCESS)
            || channel
                .getOption(ExtendedSocketOptions.SO_PEERCRED)
                .user()
                .equals(Files.getOwner(OWN_PROCESS));
    if (!isOwn || !listener.isOpen()) {
      return false;
    }
    connections++;
    return true;
  }

  private synchronized void leave() throws IOException {
    if (--connections == 0) {
      listener.close();
    }
  }

  private void attend(SocketChannel channel) {
    HostConnection client = new HostConnection(channel);
    try (channel) {
      try {
        graphs.answer(client);
      } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
        LoggerFactory.getLogger(Host.class).debug("A request failed", e);
        String reason = e instanceof OutOfMemoryError ? Main.OUT_OF_MEMORY : Messages.reason(e);
        boolean isWrongCall =
            e instanceof IllegalArgumentException || reason.startsWith(SentArrays.REFUSED);
        client.answer(Json.newObject().put("error", reason).put("wrong_call", isWrongCall));
      } finally {
        leave();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Host.class).debug("A client has left", e);
    }
  }
}
