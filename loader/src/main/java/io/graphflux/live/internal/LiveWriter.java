package io.graphflux.live.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Threads;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.LogFormat;
import io.graphflux.live.internal.log.LogWriter;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.Checkpoint;
import io.graphflux.live.internal.overlay.ErasedNodes;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.staging.RecentKeys;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreReader;
import io.graphflux.store.internal.StoreWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A live store's only writer. It serialises the commits, and runs compaction in the background. */
final class LiveWriter implements AutoCloseable {
  /** Compaction rewrites the graph, so it waits until that has grown by a share of itself. */
  private static final int GROWTH_DIVISOR = 4;

  /** After a compaction, growth alone starts none for this many times as long as it took. */
  private static final int REST_FACTOR = 3;

  private static final long FEWEST_ROWS = 1 << 20;
  private static final long FEWEST_EXPIRED = 10_000;
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);

  private static final Duration LONGEST_CLOSE = Duration.ofHours(1);

  final Requests requests;

  /** The lock guards it. */
  final RecentKeys recentKeys = new RecentKeys();

  private final Path store;
  private final Preload preload;
  private final StoreWriter files;
  private final LogWriter log;
  private final History history;
  private final ReentrantLock lock = new ReentrantLock();
  private final ExecutorService compactor =
      Executors.newSingleThreadExecutor(Threads.named("compaction"));

  private volatile Replay replay;
  private volatile CompletableFuture<Void> compaction = CompletableFuture.completedFuture(null);
  private volatile long compactFrom = System.nanoTime();
  private volatile long restedAt = compactFrom;
  private @Nullable String stopped;

  private LiveWriter(
      Path store, Preload preload, StoreWriter files, Replay replay, boolean isReplica)
      throws IOException {

    this.store = store;
    this.preload = preload;
    this.files = files;
    this.replay = replay;
    log = new LogWriter(replay.log, replay.end(), replay.state.latest().commit());
    history = new History(store, replay);
    history.activity().noteWriter();
    requests = new Requests(store, history, this, isReplica);
  }

  /** It takes the lock over. A replica's writer makes no commit of its own when it is asked to. */
  static History open(
      Path store,
      StoreWriter files,
      @Nullable Retention retention,
      Preload preload,
      boolean isReplica) {
    Replay replay = null;
    try {
      prepare(store, files, retention);
      replay = Replay.of(store, preload, Long.MAX_VALUE);
      LiveWriter writer = new LiveWriter(store, preload, files, replay, isReplica);
      writer.history.keptBy(writer);
      writer.requests.start();
      return writer.history;
    } catch (IOException | RuntimeException e) {
      Optional.ofNullable(replay).ifPresent(opened -> opened.state.close());
      files.close();
      throw e instanceof RuntimeException known ? known : Messages.cannot("write", store, e);
    }
  }

  /** Gives a plain store its log, and a live one any new retention. */
  private static void prepare(Path store, StoreWriter files, @Nullable Retention retention)
      throws IOException {
    if (Manifest.read(store).isLive()) {
      if (retention == null) {
        return;
      }
      // The new manifest would vouch for the old one.
      Replay.of(store, Preload.NO, Long.MAX_VALUE).state.close();
    }
    StoreReader.Opened opened = StoreReader.readAny(store, Preload.NO);
    try (Graph graph = opened.graph()) {
      if (graph.members() != null) {
        throw new IllegalArgumentException(
            "The store " + store + " is a list of graphs, and only a single graph can be fed.");
      }
      Checkpoint checkpoint;
      if (opened.live().isPresent()) {
        checkpoint = Checkpoint.read(opened.live());
      } else {
        Commit first = Commit.first(graph.info());
        checkpoint = Checkpoint.first(files.newLog(), first.version());
        LogWriter.create(new Log(store.resolve(checkpoint.log())), first);
      }
      Checkpoint next = retention == null ? checkpoint : checkpoint.with(retention);
      if (!opened.live().isPresent() || !next.toJson().equals(checkpoint.toJson())) {
        files.commit(graph, formatsOf(graph, AdjacencyFormat.CSC), opened.files(), next.toJson());
      }
    }
  }

  private static Set<AdjacencyFormat> formatsOf(Graph graph, AdjacencyFormat... needed) {
    Set<AdjacencyFormat> formats = EnumSet.copyOf(List.of(needed));
    graph.edgeSets().values().forEach(edges -> formats.addAll(edges.adjacency().stored()));
    return formats;
  }

  Change begin() {
    lock();
    return new Change(this, replay.state, history.oldest().commit());
  }

  private void lock() {
    // Commits that outrun compaction would fill the heap.
    if (replay.state.heapBytes() > HEAP / 3 && !lock.isHeldByCurrentThread()) {
      compaction.exceptionally(failure -> null).join();
    }
    lock.lock();
    if (stopped != null || lock.getHoldCount() > 1) {
      String cause = stopped == null ? "This thread is making a commit already." : stopped;
      lock.unlock();
      throw new IllegalStateException(cause);
    }
  }

  void unlock() {
    lock.unlock();
  }

  void append(byte[] sent) {
    byte[] record =
        LogFormat.commitOf(sent)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "A commit came with a wrong checksum, and is not stored. If that recurs,"
                            + " check that the writer runs this release."));
    lock();
    try {
      Commit commit = Commit.read(record);
      if (!commit.follows(replay.state.latest()) || !commit.isWhole()) {
        throw new IllegalArgumentException(
            "Version "
                + Messages.printable(commit.version().text())
                + " does not follow "
                + replay.state.latest().text()
                + ".");
      }
      write(commit, replay.state.sectionsOf(commit), record);
    } finally {
      unlock();
    }
  }

  /** Syncs a commit, and then shows it. The caller holds the lock. */
  void write(Commit commit, Map<Integer, Section> sections, byte[] record) {
    // The commit rests on the keys and edges that were looked up in the store.
    history.checkFiles(FileCheck.READ);
    stopped = "An earlier commit to " + store + " failed. Open the graph again.";
    try {
      replay.add(
          commit,
          sections,
          log.append(commit.version().commit(), record, commit.erasure().isOrder()),
          record);
    } catch (IOException e) {
      throw Messages.cannot("write", replay.log.folder(), e);
    }
    stopped = null;
    history.publish(replay);
    if (compaction.isDone() && isDue(replay)) {
      startCompaction();
    }
  }

  private synchronized void startCompaction() {
    if (compaction.isDone() && System.nanoTime() - compactFrom >= 0) {
      Replay due = replay;
      // One that somebody asked for may come first.
      compaction =
          CompletableFuture.runAsync(
              () -> {
                if (due.equals(replay)) {
                  compactOrWarn();
                }
              },
              compactor);
    }
  }

  private boolean isDue(Replay now) {
    State state = now.state;
    long stored = state.graph().info().nodeCount() + state.graph().info().edgeCount();
    long floor = now.checkpoint.oldestAt(state, history.oldest());
    boolean hasRested = System.nanoTime() - restedAt >= 0;
    return (hasRested && state.heapRows() > Math.max(FEWEST_ROWS, stored / GROWTH_DIVISOR))
        || state.heapBytes() > HEAP / 8
        || (floor - state.floor > state.latest().commit() - floor
            && (floor - state.floor > FEWEST_EXPIRED
                || state.place(floor).segment() > state.place(state.floor).segment()));
  }

  void compact() {
    await(this::fold);
  }

  /** Waits until the stored graph has a commit. */
  void compactUpTo(long commit) {
    await(
        () -> {
          if (replay.state.folded < commit) {
            fold();
          }
        });
  }

  /** Goes on with an erasure that a crash, or another writer's log, has left to do. */
  void resumeErasure() {
    if (replay.state.isErasureDue()) {
      startCompaction();
    }
  }

  private void await(Runnable work) {
    try {
      CompletableFuture.runAsync(work, compactor).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException known
          ? known
          : new GraphFluxException(
              "Compaction failed: " + Messages.clause(requireNonNull(e.getCause())) + ".", e);
    }
  }

  private void compactOrWarn() {
    try {
      long start = System.nanoTime();
      fold();
      long end = System.nanoTime();
      restedAt = end + REST_FACTOR * (end - start);
    } catch (DamagedException e) {
      history.setDamage(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      compactFrom = System.nanoTime() + AFTER_FAILURE.toNanos();
      LoggerFactory.getLogger(LiveWriter.class)
          .warn(
              "Compaction failed, and nothing is lost: {} It is tried again later.",
              Messages.reason(e));
    }
  }

  private void fold() {
    history.activity().compact(this::storeHeap);
  }

  /**
   * Stores what the heap holds, and changes over to that. A retained batch may have a seed that was
   * at the edge of retention then, so the floor lies a second retention back.
   */
  private void storeHeap() {
    Replay old = replay;
    Version folded;
    Map<String, Long> offsets;
    long order;
    long floor;
    ErasedNodes erased;
    lock.lock();
    try {
      folded = history.latest();
      offsets = old.state.offsets();
      order = old.state.erased.lastOrder();
      floor = old.state.erased.floor();
      erased = old.state.erased.deletedBy(folded.commit());
    } finally {
      lock.unlock();
    }
    Version oldest = old.state.version(old.checkpoint.oldestAt(old.state, folded));
    floor = Math.max(floor, old.checkpoint.oldestAt(old.state, oldest));
    if (order > old.state.folded) {
      // First, since a stored graph that has this commit tells that the erasure is done.
      eraseLog(old, old.state.erased.plusAllDeletedBy(Math.min(floor, order), erased), order);
    }
    Checkpoint checkpoint = old.checkpoint.next(old.state, floor, folded, offsets);
    try (Graph graph =
        Compaction.checkpoint(old.state, folded, floor, order > old.state.folded ? erased : null)) {
      files.commit(graph, formatsFor(old.state, folded), old.files, checkpoint.toJson());
    }
    // Until the change-over, the old state's files may be gone from the folder.
    old.files.clear();
    Replay next = Replay.of(store, preload, history.latest().commit());
    try {
      next.state.prepareLike(old.state);
      next.catchUp(history.latest().commit());
      changeTo(next);
      LogWriter.deleteBefore(next.log, floor);
    } catch (IOException e) {
      throw Messages.cannot("write", store, e);
    } finally {
      if (!next.equals(replay)) {
        next.state.close();
      }
    }
  }

  private void eraseLog(Replay old, ErasedNodes erased, long order) {
    try {
      LogEraser.run(old.state, erased, old.log, order);
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("write", old.log.folder(), e);
    }
  }

  /** Deleting a node takes its out-edges too, so a graph that has done so keeps them at hand. */
  private static Set<AdjacencyFormat> formatsFor(State state, Version version) {
    Set<AdjacencyFormat> formats =
        formatsOf(state.graph(), AdjacencyFormat.COO, AdjacencyFormat.CSC);
    if (state.tables.stream()
        .anyMatch(table -> table instanceof NodeTable && version.removed(table.index) > 0)) {
      formats.add(AdjacencyFormat.CSR);
    }
    return formats;
  }

  private void changeTo(Replay next) throws IOException {
    lock.lock();
    try {
      next.catchUp(history.latest().commit());
      replay = next;
      history.publish(next);
    } finally {
      lock.unlock();
    }
  }

  /** Lets a commit or a compaction that is under way end. */
  @Override
  public void close() throws IOException {
    requests.close();
    lock.lock();
    try {
      stopped = "The graph is closed.";
    } finally {
      lock.unlock();
    }
    Threads.shutDown(compactor, LONGEST_CLOSE);
    try (files) {
      log.close();
    }
  }
}
