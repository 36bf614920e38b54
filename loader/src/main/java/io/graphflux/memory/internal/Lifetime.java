package io.graphflux.memory.internal;

import io.graphflux.internal.DamagedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Guards off-heap memory against use after free, by a reference count. Its owner closes it, and
 * whoever touches the memory pins it first. The memory is freed when it is closed and the last pin
 * is gone.
 */
public final class Lifetime implements AutoCloseable {
  /** For memory that the garbage collector frees. */
  public static final Lifetime COLLECTED = new Lifetime("", () -> {});

  private static final int CLOSED = 1;
  private static final int PIN = 2;

  private final String owner;
  private final Runnable free;
  private final @Nullable PageLocks pageLocks;
  private final @Nullable Consumer<FileCheck> files;
  private final AtomicInteger state = new AtomicInteger();
  private final List<Runnable> dependents = new ArrayList<>();

  /** Starts a lifetime; {@code owner} is the word for it in errors. */
  public Lifetime(String owner, Runnable free) {
    this(owner, free, null, null);
  }

  Lifetime(String owner, Runnable free, @Nullable PageLocks pageLocks) {
    this(owner, free, pageLocks, null);
  }

  /** That of a graph whose memory is mapped from files, which {@code files} checks. */
  public static Lifetime ofFiles(Runnable free, Consumer<FileCheck> files) {
    return new Lifetime("graph", free, null, files);
  }

  private Lifetime(
      String owner,
      Runnable free,
      @Nullable PageLocks pageLocks,
      @Nullable Consumer<FileCheck> files) {
    this.files = files;
    this.owner = owner;
    this.free = free;
    this.pageLocks = pageLocks;
  }

  /** Those of its memory, if that goes back to a pool and so is worth page-locking. */
  public Optional<PageLocks> pageLocks() {
    return Optional.ofNullable(pageLocks);
  }

  /** Keeps the memory until {@link #unpin}, unless it is closed already. */
  public boolean tryPin() {
    if (this == COLLECTED) {
      return true;
    }
    for (int seen = state.get(); (seen & CLOSED) == 0; seen = state.get()) {
      if (state.compareAndSet(seen, seen + PIN)) {
        return true;
      }
    }
    return false;
  }

  public void pin() {
    if (!tryPin()) {
      throw closed();
    }
  }

  public void unpin() {
    if (this != COLLECTED && state.addAndGet(-PIN) == CLOSED) {
      free.run();
    }
  }

  /** Computes something while the memory is pinned. */
  public <T extends @Nullable Object> T pinned(Supplier<T> work) {
    pin();
    try {
      return work.get();
    } finally {
      unpin();
    }
  }

  /**
   * As {@link #pinned}, and checks any files behind the memory afterwards. If the work fails
   * because of damage, the error is that of the damage.
   */
  public <T extends @Nullable Object> T read(FileCheck afterwards, Supplier<T> work) {
    if (files == null) {
      return pinned(work);
    }
    pin();
    try {
      files.accept(FileCheck.KNOWN);
      T result;
      try {
        try {
          result = work.get();
        } finally {
          MappedReads.check();
        }
      } catch (RuntimeException | InternalError e) {
        files.accept(FileCheck.READ);
        throw e;
      }
      files.accept(afterwards);
      return result;
    } finally {
      unpin();
    }
  }

  /** Likewise for work that gives nothing. */
  public void run(FileCheck afterwards, Runnable work) {
    read(
        afterwards,
        () -> {
          work.run();
          return true;
        });
  }

  /** Throws {@link DamagedException} if the check of any files behind the memory fails. */
  public void checkFiles(FileCheck level) {
    if (files != null) {
      pin();
      try {
        files.accept(level);
      } finally {
        unpin();
      }
    }
  }

  public boolean isOpen() {
    return (state.get() & CLOSED) == 0;
  }

  public void checkOpen() {
    if (!isOpen()) {
      throw closed();
    }
  }

  /** Has {@code dependent} run on {@link #close}, while the memory is still there. */
  public void beforeFree(Runnable dependent) {
    if (!tryBeforeFree(dependent)) {
      throw closed();
    }
  }

  /** The same, unless it is closed already. */
  public synchronized boolean tryBeforeFree(Runnable dependent) {
    return isOpen() && dependents.add(dependent);
  }

  @Override
  public void close() {
    if (this == COLLECTED || !tryPin()) {
      return;
    }
    List<Runnable> toRun;
    synchronized (this) {
      state.updateAndGet(seen -> seen | CLOSED);
      toRun = List.copyOf(dependents);
      dependents.clear();
    }
    try {
      toRun.forEach(Runnable::run);
    } finally {
      unpin();
    }
  }

  private IllegalStateException closed() {
    return new IllegalStateException(
        "The " + owner + " is closed. Use copy() to keep data for longer.");
  }
}
