package io.graphflux.live.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.store.internal.StoreReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Keeps a history that is only read up with the files that another process writes. */
final class Watcher implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(20);
  private static final Duration LONGEST_CLOSE = Duration.ofMinutes(1);

  private final Path store;
  private final Preload preload;
  private final History history;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("log"));
  private Replay replay;
  private List<Object> manifest;
  private boolean failing;

  private Watcher(Path store, Preload preload) {
    this.store = store;
    this.preload = preload;
    manifest = stampOf(store);
    replay = Replay.of(store, preload, Long.MAX_VALUE);
    history = new History(store, replay);
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The looks end with the thread, and each catches all.
  static History open(Path store, Preload preload) {
    if (!StoreReader.isLive(store)) {

      throw new GraphFluxException(
          "The store "
              + store
              + " has never been fed. Open it with Store.open, or to write with LiveGraph.open.");
    }
    Watcher watcher = new Watcher(store, preload);
    watcher.history.keptBy(watcher);
    watcher.thread.scheduleWithFixedDelay(
        watcher::look, EVERY.toMillis(), EVERY.toMillis(), TimeUnit.MILLISECONDS);
    return watcher.history;
  }

  private static List<Object> stampOf(Path store) {
    Path file = store.resolve(StoreFormat.MANIFEST);
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return Arrays.asList(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  private void look() {
    try {
      List<Object> stamp = stampOf(store);
      if (!stamp.equals(manifest) || !catchUp()) {
        reopen();
        manifest = stamp;
        replay.catchUp(Long.MAX_VALUE);
      }
      if (replay.state.latest().commit() != history.latest().commit()) {
        history.publish(replay);
      }
      failing = false;
      history.setDamage(null);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      if (!failing) {
        LoggerFactory.getLogger(Watcher.class)
            .warn(
                "The graph stays at version {} for now: {}",
                history.latest().commit(),
                Messages.reason(e));
      }
      // One look may have met a new writer that was cutting a torn commit off.
      if (failing && e instanceof DamagedException damage) {
        history.setDamage(damage);
      }
      failing = true;
    }
  }

  /**
   * False if the log must be read anew, as when an erasure has rewritten the file that it was in.
   */
  private boolean catchUp() throws IOException {
    try {
      replay.catchUp(Long.MAX_VALUE);
      return true;
    } catch (DamagedException e) {
      if (failing) {
        throw e;
      }
      return false;
    }
  }

  private void reopen() {
    Replay next = Replay.of(store, preload, Long.MAX_VALUE);
    try {
      if (!next.checkpoint.log().equals(replay.checkpoint.log())
          || next.state.latest().commit() < history.latest().commit()) {
        throw new GraphFluxException(
            "The store " + store + " was replaced by another. Open it again.");
      }
      next.state.prepareLike(replay.state);
    } catch (RuntimeException | OutOfMemoryError e) {
      next.state.close();
      throw e;
    }
    replay = next;
    history.publish(next);
  }

  @Override
  public void close() {
    Threads.shutDown(thread, LONGEST_CLOSE);
  }
}
