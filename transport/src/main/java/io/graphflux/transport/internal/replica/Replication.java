package io.graphflux.transport.internal.replica;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.History;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.internal.client.Connections;
import io.graphflux.transport.internal.client.Endpoint;
import io.graphflux.transport.internal.client.Failures;
import io.graphflux.transport.internal.client.WorkerClient;
import io.graphflux.transport.internal.wire.GraphReport;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Protocol.FileList;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Keeps a local store up to date with a worker's live graph, by long polling on its own thread. */
public final class Replication implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
  private static final ThreadFactory THREADS = Threads.named("replica");
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(50);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(1);
  private static final int MOST_COPIES = 20;
  private static final int LARGEST_ANSWER =
      Protocol.ENOUGH_LOG_BYTES + Integer.BYTES + History.LARGEST_RECORD;

  private final Connections connections;
  private final Flux<List<Endpoint>> workers;
  private final Path store;
  private final Preload preload;
  private final StoreCopy copy;
  private final Sinks.One<Boolean> closing = Sinks.one();
  private final Thread thread = THREADS.newThread(this::run);
  private volatile @Nullable LiveGraph graph;
  private volatile boolean closed;
  private WorkerClient writer;
  private int failures;
  private @Nullable String lastWarning;

  public Replication(
      Connections connections, Flux<List<Endpoint>> workers, Path store, Preload preload) {
    this.preload = preload;
    this.connections = connections;
    this.workers = workers;
    this.store = store;
    copy = new StoreCopy(store);
    writer = connect();
    if (copy.isVacant()) {
      firstCopy();
    } else {
      checkOwnStore();
    }
    graph = LiveGraph.openReplica(store, preload);
    thread.start();
  }

  public LiveGraph graph() {
    return requireNonNull(graph);
  }

  /** Takes the listed workers in turn, one for each failure. */
  private WorkerClient connect() {
    List<WorkerClient> listed =
        new ArrayList<>(connections.first(workers.takeUntilOther(closing.asMono())));
    WorkerClient next = listed.remove(failures % listed.size());
    listed.forEach(connections::drop);
    return next;
  }

  private void firstCopy() {
    long start = System.nanoTime();
    while (true) {
      try {
        fetchCopy();
        copy.install();
        failures = 0;
        return;
      } catch (RuntimeException e) {
        if (!mayPass(e)
            || System.nanoTime() - start >= connections.settings().patience().toNanos()) {
          throw explain(e);
        }
        failures++;
        backOff();
      }
    }
  }

  /** Only reads the store. A live one that the writer cannot yet judge is served meanwhile. */
  private void checkOwnStore() {
    if (!LiveGraph.isLive(store)) {
      try (Graph plain = Store.open(store)) {
        try {
          waitFor(writer.get(Protocol.GRAPH + "?graph=" + plain.info().version()));
          waitFor(writer.get(Protocol.FEED));
        } catch (RuntimeException e) {
          throw isForeign(e) || Refusal.has(HttpResponseStatus.GONE, e) ? foreign() : explain(e);
        }
      }
      return;
    }
    try (LiveGraph own = LiveGraph.read(store)) {
      try {
        compare(own.history());
      } catch (RuntimeException e) {
        if (!mayPass(e)) {
          throw explain(e);
        }
      }
    }
  }

  private void compare(History own) {
    waitFor(writer.get(Protocol.FEED));
    GraphReport theirs = waitFor(writer.graph(OptionalLong.empty()));
    long common = Math.min(own.latest().commit(), theirs.latest());
    if (common >= Math.max(own.oldest().commit(), theirs.oldest())) {
      waitFor(writer.get(Protocol.GRAPH + "?graph=" + own.version(common).text()));
    } else {
      checkIsCopy(own);
    }
  }

  /** With no version in common, only the name of the log's folder, which copies share, can tell. */
  private void checkIsCopy(History own) {
    List<String> theirs = waitFor(writer.get(Protocol.FILES)).as(FileList.class).files();
    Set<String> folders = new HashSet<>();
    theirs.forEach(name -> folders.add(name.split("/", -1)[0]));
    if (own.files().stream()
        .map(file -> file.getName(0).toString())
        .noneMatch(folder -> StoreFormat.isLog(folder) && folders.contains(folder))) {
      throw Refusal.conflict("It has another log.");
    }
  }

  private void fetchCopy() {
    for (int tries = 0; tries < MOST_COPIES; tries++) {
      try {
        if (copy.fetch(writer, this::waitFor)) {
          copy.verify();
          return;
        }
      } catch (DamagedException e) {
        // A file of the log may have been read while it was written.
        if (tries == MOST_COPIES - 1) {
          throw e;
        }
      }
    }
    throw new GraphFluxException(
        "The store at "
            + writer.endpoint()
            + " was compacted during each of "
            + MOST_COPIES
            + " attempts to copy it. Start the replica when it is fed more slowly.");
  }

  private void run() {
    while (!closed) {
      try {
        if (failures > 0) {
          backOff();
        }
        step();
        if (failures > 0) {
          LOG.info("{} follows {} again.", store, writer.endpoint());
        }
        failures = 0;
      } catch (RuntimeException e) {
        if (!closed) {
          warn(e);
          failures++;
        }
      }
    }
  }

  private void warn(RuntimeException failure) {
    String cause = Messages.reason(explain(failure));
    if (failures == 0 || !cause.equals(lastWarning)) {
      LOG.warn("{} The replica keeps what it has, and tries again.", cause);
    }
    lastWarning = cause;
  }

  private void step() {
    History history = graph().history();
    if (!history.isOpen()) {
      // A fresh copy failed half way.
      if (copy.isVacant()) {
        fetchCopy();
        copy.install();
      }
      graph = LiveGraph.openReplica(store, preload);
      return;
    }
    try {
      append(
          history,
          waitFor(writer.get(Protocol.LOG + "?after=" + history.latest().text(), LARGEST_ANSWER)));
    } catch (Refusal e) {
      if (Refusal.has(HttpResponseStatus.GONE, e)) {
        replace(history);
      } else if (Refusal.isPending(e)) {
        // A worker may be set not to wait at all.
        waitFor(Mono.delay(e.retryAfter()));
      } else {
        throw e;
      }
    }
  }

  private void append(History history, byte[] records) {
    ByteBuffer rest = ByteBuffer.wrap(records);
    while (rest.hasRemaining() && !closed) {
      int length = rest.remaining() < Integer.BYTES ? -1 : rest.getInt();
      if (length < 0 || length > rest.remaining()) {
        throw new IllegalArgumentException("a record is cut short");
      }
      byte[] record = new byte[length];
      rest.get(record);
      history.append(record);
    }
  }

  /** The old copy is served until the new one is whole. */
  private void replace(History old) {
    checkIsCopy(old);
    LOG.warn(
        "{} has fallen behind the retention of {}, and is copied afresh.",
        store,
        writer.endpoint());
    fetchCopy();

    graph().close();
    copy.install();
    graph = LiveGraph.openReplica(store, preload);
  }

  /** Waits, and turns to the next worker. It fails if the list of workers stays empty. */
  private void backOff() {
    Duration wait = FIRST_BACKOFF.multipliedBy(1L << Math.min(failures - 1, 10));
    closing.asMono().timeout(Collections.min(List.of(wait, LONGEST_BACKOFF)), Mono.empty()).block();
    WorkerClient next = connect();
    connections.drop(writer);
    writer = next;
  }

  /**
   * An interrupt would close the log's file in the middle of a write, so closing ends waits this
   * way.
   */
  private <T> T waitFor(Mono<T> answer) {
    return answer
        .takeUntilOther(closing.asMono())
        .blockOptional()
        .orElseThrow(() -> new IllegalStateException("The replica is closed."));
  }

  private static boolean isForeign(RuntimeException failure) {
    return Refusal.has(HttpResponseStatus.CONFLICT, failure);
  }

  /** Whether the writer may just be away. */
  private static boolean mayPass(RuntimeException failure) {
    Throwable cause = Exceptions.unwrap(failure);
    return Refusal.has(HttpResponseStatus.SERVICE_UNAVAILABLE, cause)
        || Refusal.has(HttpResponseStatus.GONE, cause)
        || !(cause instanceof GraphFluxException
            || cause instanceof IllegalArgumentException
            || Failures.isOfTls(cause));
  }

  private RuntimeException explain(RuntimeException failure) {
    return isForeign(failure) ? foreign() : writer.explain(Exceptions.unwrap(failure));
  }

  private GraphFluxException foreign() {
    return new GraphFluxException(
        store
            + " holds another graph than the one at "
            + writer.endpoint()
            + ", and is left as it is. Start the replica in an empty folder.");
  }

  @Override
  public void close() {
    closed = true;
    closing.tryEmitValue(true);
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    connections.close();
    graph().close();
  }
}
