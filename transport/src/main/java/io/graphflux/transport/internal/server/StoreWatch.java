package io.graphflux.transport.internal.server;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.live.internal.Watcher;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.store.internal.Manifest;
import io.graphflux.stream.internal.window.Meters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls a store's path, and switches the worker to each new store there that passes verification.
 */
public final class StoreWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StoreWatch.class);
  private static final Duration EVERY = Duration.ofMillis(100);
  private static final Duration LONGEST_CLOSE = Duration.ofMinutes(1);

  /**
   * A store that failed its check may still be being copied. It is checked again, for a tenth of
   * the time.
   */
  private static final int REST_FACTOR = 10;

  private final Path store;
  private final Function<Path, ServedGraph> open;
  private final Duration keepReplaced;
  private final ServedGraphs graphs;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("store"));

  private Stamp served;
  private @Nullable Stamp refused;
  private long retryAt;
  private int failures;
  private volatile boolean hasWarned;

  private record Stamp(Path folder, List<Object> manifest) {}

  /** Opens the store, by its real path, so that a link may be turned to another. */
  public StoreWatch(
      Path store, Function<Path, ServedGraph> open, Duration keepReplaced, Duration longestWait) {
    this.store = store;
    this.open = open;
    this.keepReplaced = keepReplaced;
    served = stamp();
    graphs = new ServedGraphs(open.apply(served.folder), longestWait);
  }

  public ServedGraphs graphs() {
    return graphs;
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The looks end with the thread, and each catches all.
  public void start(Meters meters) {
    meters.gauge("stores", graphs::count);
    meters.gauge("store.refused", () -> hasWarned ? 1 : 0);
    meters.count("store.changes", 0);
    thread.scheduleWithFixedDelay(
        () -> look(meters), EVERY.toMillis(), EVERY.toMillis(), TimeUnit.MILLISECONDS);
  }

  private Stamp stamp() {
    try {
      Path folder = Files.exists(store) ? store.toRealPath() : store;
      return new Stamp(folder, Manifest.stampOf(folder));
    } catch (IOException e) {
      throw Messages.cannot("read", store, e);
    }
  }

  private void look(Meters meters) {
    long start = System.nanoTime();
    Stamp now = null;
    try {
      graphs.freeUnused(keepReplaced);
      now = stamp();
      if (isReplaced(now)) {
        if (now.equals(refused) && start - retryAt < 0) {
          return;
        }
        changeOver(now);
        meters.count("store.changes", 1);
      }
      failures = 0;
      hasWarned = false;
    } catch (RuntimeException | VirtualMachineError e) {
      hasWarned &= Objects.equals(now, refused);
      refused = now;
      retryAt = start + REST_FACTOR * (System.nanoTime() - start);
      // Between two renames there is no store for a moment.
      if (++failures > 1 && !hasWarned) {
        LOG.warn(
            "The worker goes on with version {}, and tries {} again. {}",
            graphs.current().history().latest().text(),
            store,
            Messages.reason(e));
        hasWarned = true;
      }
    }
  }

  /** A live store's manifest also changes with each compaction. */
  private boolean isReplaced(Stamp now) {
    Watcher watcher = graphs.current().watcher();
    return watcher == null
        ? !now.equals(served)
        : watcher.isReplaced() || !now.folder.equals(served.folder);
  }

  private void changeOver(Stamp now) {
    ServedGraph next = open.apply(now.folder);
    try {
      next.history().checkFiles(FileCheck.ALL);
    } catch (RuntimeException | VirtualMachineError e) {
      next.close();
      throw e;
    }
    graphs.changeTo(next);
    served = now;
    LOG.info(
        "{} has changed. The worker now serves version {}.", store, next.history().latest().text());
  }

  /** Stops looking. The graphs stay open. */
  @Override
  public void close() {
    Threads.shutDown(thread, LONGEST_CLOSE);
  }
}
