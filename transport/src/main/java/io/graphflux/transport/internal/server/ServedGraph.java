package io.graphflux.transport.internal.server;

import io.graphflux.live.internal.History;
import io.graphflux.live.internal.Watcher;
import io.graphflux.live.internal.log.Version;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.shard.internal.HeldShards;
import io.graphflux.shard.internal.OtherShards;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One graph that a worker serves: what it was given, or one opening of its store. Requests pin it,
 * and it is closed after the last of them.
 */
public final class ServedGraph implements AutoCloseable {
  private final Supplier<History> history;
  private final @Nullable HeldShards shards;
  private final @Nullable Watcher watcher;
  private final Lifetime lifetime;
  private final Object identity = new Object();
  private volatile Consumer<History> afterFree = freed -> {};
  private volatile long lastUsed;
  private volatile boolean hasLoaders;

  /** A replica's history is another object after each fresh copy. */
  private ServedGraph(
      Supplier<History> history,
      @Nullable HeldShards shards,
      @Nullable Watcher watcher,
      Runnable free) {
    this.history = history;
    this.shards = shards;
    this.watcher = watcher;
    lifetime =
        new Lifetime(
            "graph",
            () -> {
              free.run();
              afterFree.accept(history.get());
            });
  }

  public static ServedGraph of(Supplier<History> history, Runnable free) {
    return new ServedGraph(history, null, null, free);
  }

  public static ServedGraph of(HeldShards held, OtherShards others, Runnable free) {
    Lifetime cache = new Lifetime("graph", free);
    History history = History.of(held.outline(), held.snapshot(others, cache));
    return new ServedGraph(() -> history, held, null, cache::close);
  }

  public static ServedGraph of(Watcher watcher) {
    return new ServedGraph(watcher::history, null, watcher, watcher.history()::close);
  }

  public History history() {
    return history.get();
  }

  @Nullable HeldShards shards() {
    return shards;
  }

  @Nullable Watcher watcher() {
    return watcher;
  }

  Lifetime lifetime() {
    return lifetime;
  }

  /** Stands for it, and keeps none of its memory. */
  Object identity() {
    return identity;
  }

  /** Whether it serves all that the loaders of another can ask for. */
  boolean canReplace(ServedGraph other) {
    History theirs = other.history();
    return find(theirs.latest().text()) != null
        && find(theirs.oldest().text()) != null
        && Objects.equals(layoutOf(shards), layoutOf(other.shards));
  }

  private static @Nullable Object layoutOf(@Nullable HeldShards held) {
    return held == null ? null : List.of(held.layout().shardCount(), held.numbers());
  }

  /** The version of this text, if it is retained. */
  @Nullable Version find(String text) {
    History own = history();
    long commit = Version.commitOf(text);
    if (commit < own.oldest().commit() || commit > own.latest().commit()) {
      return null;
    }
    Version version = own.version(commit);
    return version.text().equals(text) ? version : null;
  }

  /** Notes a request that needs just this graph, as those of a loader do. */
  void noteNamed() {
    lastUsed = System.nanoTime();
    hasLoaders = true;
  }

  /** Notes that another has taken its place. It then takes no further commit. */
  void retire() {
    lastUsed = System.nanoTime();
    if (watcher != null) {
      watcher.close();
    }
  }

  long lastUsed() {
    return lastUsed;
  }

  boolean hasLoaders() {
    return hasLoaders;
  }

  /** The listener runs once the last request on it has ended. */
  void closeAnd(Consumer<History> listener) {
    afterFree = listener;
    close();
  }

  @Override
  public void close() {
    lifetime.close();
  }
}
