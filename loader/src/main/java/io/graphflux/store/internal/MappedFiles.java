package io.graphflux.store.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.BlockChecks;
import io.graphflux.memory.internal.FileCheck;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Checks the mapped files of one graph for damage and for changes. They may be of several stores.
 * Once damage is found, every later check reports it. The caller pins the graph.
 */
public final class MappedFiles {
  /** A look for changed files is followed by a pause so many times as long. */
  private static final int PAUSE_FACTOR = 100;

  private static final long LONGEST_PAUSE = Duration.ofMillis(50).toNanos();

  /** The files that have been read. A change to any other shows when it is read. */
  private final Set<Watched> watched = ConcurrentHashMap.newKeySet();

  private final List<Runnable> fullChecks = new CopyOnWriteArrayList<>();
  private final List<Background> olderStores = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable DamagedException> damage = new AtomicReference<>();
  private volatile long nextLook = System.nanoTime();

  private record Watched(Path path, FileWatch watch, Runnable checkAgain) {}

  /** Throws {@link DamagedException} if the check finds damage, or an earlier one has. */
  public void check(FileCheck level) {
    throwIfDamaged();
    for (Background store : olderStores) {
      store.start();
    }
    if (level == FileCheck.KNOWN) {
      return;
    }
    if (level != FileCheck.BATCH) {
      olderStores.forEach(Background::await);
    }
    if (level == FileCheck.READ || level == FileCheck.ALL) {
      look();
    } else {
      lookIfDue();
    }
    if (level == FileCheck.ALL) {
      fullChecks.forEach(Runnable::run);
    }
    throwIfDamaged();
  }

  /** Makes every later check fail, and gives the error back. */
  public DamagedException report(DamagedException found) {
    damage.compareAndSet(null, found);
    return found;
  }

  /** Watches a file once it is read. Files that have one {@code checkAgain} share a run of it. */
  BlockChecks.Owner ownerOf(Path path, FileWatch watch, Runnable checkAgain) {
    Watched file = new Watched(path, watch, checkAgain);
    return new BlockChecks.Owner() {
      @Override
      public void reading() {
        watched.add(file);
      }

      @Override
      public RuntimeException damaged(String cause) {
        return report(StoreReader.damaged(path, cause, null));
      }
    };
  }

  /** Adds a store whose files have checksums, with the check of all their blocks. */
  void addStore(Runnable checkAll) {
    fullChecks.add(checkAll);
  }

  /** Adds a store that can only be checked as a whole. That starts when the graph is first used. */
  void addOlderStore(Runnable checkAll) {
    olderStores.add(new Background(checkAll));
  }

  private void throwIfDamaged() {
    DamagedException found = damage.get();
    if (found != null) {
      throw new DamagedException(Messages.reason(found), found);
    }
  }

  private void lookIfDue() {
    long start = System.nanoTime();
    if (start - nextLook >= 0) {
      nextLook = start + LONGEST_PAUSE;
      look();
      nextLook = start + Math.min(LONGEST_PAUSE, PAUSE_FACTOR * (System.nanoTime() - start));
    }
  }

  private void look() {
    for (Watched file : watched) {
      if (!file.watch.isUnchanged()) {
        checkChangedFiles();
        return;
      }
    }
  }

  /** Other threads wait here, since what they have read is in doubt until it ends. */
  private synchronized void checkChangedFiles() {
    throwIfDamaged();
    Set<Runnable> checks = new HashSet<>();
    List<Runnable> afterwards = new ArrayList<>();
    for (Watched file : watched) {
      if (!file.watch.isUnchanged()) {
        try {
          afterwards.add(file.watch.startCheck());
        } catch (IllegalArgumentException e) {
          throw report(StoreReader.damaged(file.path, Messages.reason(e), e));
        }
        checks.add(file.checkAgain);
      }
    }
    checks.forEach(this::runCheck);
    afterwards.forEach(Runnable::run);
  }

  private void runCheck(Runnable check) {
    try {
      check.run();
    } catch (DamagedException e) {
      throw report(e);
    }
  }

  /** A check on a thread of its own. */
  private final class Background {
    private final FutureTask<Boolean> task;
    private final AtomicBoolean started = new AtomicBoolean();

    Background(Runnable check) {
      task = new FutureTask<>(() -> runCheck(check), true);
    }

    void start() {
      if (!started.get() && started.compareAndSet(false, true)) {
        Threads.named("check").newThread(task).start();
      }
    }

    void await() {
      start();
      try {
        task.get();
      } catch (ExecutionException e) {
        throwIfDamaged();
        throw e.getCause() instanceof IllegalStateException closed
            ? closed
            : new GraphFluxException("The store could not be checked: " + e.getCause() + ".", e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new GraphFluxException("The thread was interrupted while the store was checked.", e);
      }
    }
  }
}
