package io.graphflux.live.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.live.internal.log.Version;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Manifest;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a read-only {@link History} up to date, by polling the files that another process writes.
 */
public final class Watcher implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(20);
  private static final Duration LONGEST_CLOSE = Duration.ofMinutes(1);

  private final Path store;
  private final Preload preload;
  private final History history;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("log"));
  private final boolean warnsOfReplacement;

  /** Held open, so that no later folder can get its identity. */
  private final DirectoryStream<Path> logFolder;

  private final @Nullable Object logIdentity;
  private Replay replay;
  private List<Object> manifest;
  private List<Object> foreignManifest = List.of();
  private boolean failing;
  private volatile boolean isReplaced;

  @SuppressWarnings("StreamResourceLeak") // Closed with the watcher.
  private Watcher(Path store, Preload preload, boolean warnsOfReplacement) {
    this.store = store;
    this.preload = preload;
    this.warnsOfReplacement = warnsOfReplacement;
    manifest = Manifest.stampOf(store);
    replay = Replay.of(store, preload, Long.MAX_VALUE);
    try {
      logIdentity = identityOf(replay.log.folder());
      logFolder = Files.newDirectoryStream(replay.log.folder());
    } catch (IOException e) {
      replay.state.close();
      throw Messages.cannot("read", replay.log.folder(), e);
    }
    history = new History(store, replay);
  }

  /** It ends when its history is closed, if not before. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The looks end with the thread, and each catches all.
  public static Watcher open(Path store, Preload preload, boolean warnsOfReplacement) {
    if (!Manifest.read(store).isLive()) {

      throw new GraphFluxException(
          "The store "
              + store
              + " has never been fed. Open it with Store.open, or to write with LiveGraph.open.");
    }
    Watcher watcher = new Watcher(store, preload, warnsOfReplacement);
    watcher.history.keptBy(watcher);
    watcher.thread.scheduleWithFixedDelay(
        watcher::look, EVERY.toMillis(), EVERY.toMillis(), TimeUnit.MILLISECONDS);
    return watcher;
  }

  public History history() {
    return history;
  }

  /** Whether the path now leads to another store, or to none. The history then stays as it was. */
  public boolean isReplaced() {
    return isReplaced;
  }

  private static @Nullable Object identityOf(Path folder) throws IOException {
    return Files.readAttributes(folder, BasicFileAttributes.class).fileKey();
  }

  private boolean hasOwnLog() throws IOException {
    try {
      return Objects.equals(identityOf(replay.log.folder()), logIdentity);
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private void look() {
    try {
      boolean wasReplaced = isReplaced;
      isReplaced = !hasOwnLog() || !follow();
      if (isReplaced && !wasReplaced && warnsOfReplacement) {
        LoggerFactory.getLogger(Watcher.class)
            .warn(
                "The graph stays at version {}: the store {} was moved or replaced. Open it again.",
                history.latest().commit(),
                store);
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

  /** Takes in what is new. False if the files are those of another history. */
  private boolean follow() throws IOException {
    List<Object> stamp = Manifest.stampOf(store);
    if (stamp.equals(foreignManifest)) {
      return false;
    }
    if (!stamp.equals(manifest) || !catchUp()) {
      if (!Manifest.read(store).isLive() || !reopen()) {
        foreignManifest = stamp;
        return false;
      }
      manifest = stamp;
      replay.catchUp(Long.MAX_VALUE);
    }
    if (replay.state.latest().commit() != history.latest().commit()) {
      history.publish(replay);
    }
    return true;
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

  private boolean reopen() throws IOException {
    Replay next = Replay.of(store, preload, Long.MAX_VALUE);
    try {
      if (hasOwnLog() && continuesHistory(next)) {
        next.state.prepareLike(replay.state);
        replay = next;
        history.publish(next);
      }
      return next.equals(replay);
    } finally {
      if (!next.equals(replay)) {
        next.state.close();
      }
    }
  }

  /** A restored store has the same log, and may have been fed past the same commit anew. */
  private boolean continuesHistory(Replay next) {
    Version own = history.latest();
    return next.checkpoint.log().equals(replay.checkpoint.log())
        && next.state.latest().commit() >= own.commit()
        && (own.commit() < next.state.floor
            || next.state.version(own.commit()).hash().equals(own.hash()));
  }

  /** Stops following. The history stays open. */
  @Override
  public void close() {
    Threads.shutDown(thread, LONGEST_CLOSE);
    try {
      logFolder.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(Watcher.class).debug("The folder was only read", e);
    }
  }
}
