package io.graphflux.live.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Graph;
import io.graphflux.internal.DamagedException;
import io.graphflux.internal.Messages;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.log.Acknowledgement;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.LogFormat;
import io.graphflux.live.internal.log.Note;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.live.internal.overlay.Checkpoint;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Watermarks;
import io.graphflux.live.internal.snapshot.LiveSnapshot;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Space;
import io.graphflux.store.Preload;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.store.internal.StoreReader;
import io.graphflux.store.internal.StoreWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The retained versions of a live graph, or the one version of a fixed graph. Readers take no lock:
 * they pin the current {@link State}, and read only what a published version covers.
 */
public final class History implements LiveSnapshot.States, AutoCloseable {
  public static final int LARGEST_RECORD = LogFormat.RECORD_HEAD + LogFormat.LARGEST_COMMIT;

  private final @Nullable Path store;
  private final @Nullable Snapshot spread;
  private final Lifetime lifetime;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final Activity activity = new Activity();
  private volatile Current current;
  private volatile @Nullable AutoCloseable keeper;
  private volatile @Nullable DamagedException damage;

  private record Current(
      State state,
      @Nullable Log log,
      Version latest,
      Version oldest,
      Retention retention,
      Map<String, Long> offsets) {}

  /** What a feeder recorded with a commit. */
  public record Recorded(Version version, Note note) {}

  private History(Graph graph, @Nullable Snapshot spread) {
    this.spread = spread;
    store = null;
    lifetime = graph.lifetime();
    Commit first = Commit.first(graph.info());
    State state =
        new State(graph, Checkpoint.first("", first.version()), lifetime, Space.COLLECTED);
    state.apply(first, Map.of(), Log.Place.startOf(0));
    current =
        new Current(state, null, first.version(), first.version(), Retention.defaults(), Map.of());
  }

  History(Path store, Replay replay) {
    this.store = store;
    spread = null;
    current = currentOf(replay);
    lifetime = Lifetime.ofFiles(this::free, this::checkStored);
  }

  /** A fixed graph, as the history of its one version. It ends when the graph is closed. */
  public static History of(Graph graph) {
    return new History(graph, null);
  }

  /**
   * Likewise a graph of which this process has only the outline, and whose data a snapshot fetches.
   */
  public static History of(Graph outline, Snapshot spread) {
    return new History(outline, spread);
  }

  /**
   * Makes the store live if it is not, and takes its lock. With no retention, the store's own
   * holds.
   */
  public static History write(Path store, @Nullable Retention retention, Preload preload) {
    return LiveWriter.open(store, StoreWriter.hold(store), retention, preload, false);
  }

  /** As {@link #write}, for a store that takes only another writer's records. */
  public static History replicate(Path store, Preload preload) {
    return LiveWriter.open(store, StoreWriter.hold(store), null, preload, true);
  }

  /** Follows whichever process writes the store. */
  public static History follow(Path store, Preload preload) {
    return Watcher.open(store, preload, true).history();
  }

  private static Current currentOf(Replay replay) {
    State state = replay.state;
    Version latest = state.latest();
    return new Current(
        state,
        replay.log,
        latest,
        state.version(replay.checkpoint.oldestAt(state, latest)),
        replay.checkpoint.retention(),
        state.offsets());
  }

  /** The writer or watcher, which ends with this history. */
  void keptBy(AutoCloseable owner) {
    keeper = owner;
  }

  /** Shows a replay's latest commit to readers, and closes any state that it replaces. */
  void publish(Replay replay) {
    State before = current.state;
    current = currentOf(replay);
    if (!before.equals(replay.state)) {
      before.close();
    }
    listeners.forEach(Runnable::run);
  }

  @Override
  public <T> T read(Function<State, T> reader) {
    State state = current.state;
    while (!state.lifetime().tryPin()) {
      lifetime.checkOpen();
      state = current.state;
    }
    try {
      return reader.apply(state);
    } finally {
      state.lifetime().unpin();
    }
  }

  @Override
  public Lifetime lifetime() {
    return lifetime;
  }

  /** Throws if the check of the stored graph's files finds damage. */
  public void checkFiles(FileCheck level) {
    lifetime.checkFiles(level);
  }

  /** While there is damage that was found in the background, every batch and commit fails. */
  void setDamage(@Nullable DamagedException found) {
    damage = found;
  }

  private void checkStored(FileCheck level) {
    DamagedException found = damage;
    if (found != null) {
      throw new DamagedException(Messages.reason(found), found);
    }
    read(
        state -> {
          state.graph().lifetime().checkFiles(level);
          return state;
        });
  }

  @Override
  public boolean isLive() {
    return store != null;
  }

  public boolean isOpen() {
    return lifetime.isOpen();
  }

  public Log log() {
    return requireNonNull(current.log);
  }

  public Activity activity() {
    return activity;
  }

  public Path store() {
    return requireNonNull(store);
  }

  public Version latest() {
    return current.latest;
  }

  @Override
  public Version oldest() {
    return current.oldest;
  }

  public Retention retention() {
    return current.retention;
  }

  /**
   * A retained version.
   *
   * @throws VersionGoneException if it is too old
   * @throws IllegalArgumentException if it has not come
   */
  public Version version(long commit) {
    Current now = current;
    if (commit < 0 || commit > now.latest.commit()) {
      throw new IllegalArgumentException(
          "There is no commit " + commit + ": the latest is " + now.latest.commit() + ".");
    }
    if (commit < now.oldest.commit()) {
      throw new VersionGoneException("Version " + commit, now.oldest.commit());
    }
    return now.state.version(commit);
  }

  public Map<String, Long> offsets() {
    return current.offsets;
  }

  /**
   * The listener runs after each commit, on its thread, and on close. It must not block.
   *
   * @return what removes it
   */
  public Runnable onCommit(Runnable listener) {
    listeners.add(listener);
    return () -> listeners.remove(listener);
  }

  public Snapshot snapshot(long commit) {
    return snapshot(Viewpoint.at(commit));
  }

  public Snapshot snapshot(Viewpoint viewpoint) {
    version(viewpoint.commit());
    if (spread != null) {
      if (!viewpoint.brought().isEmpty()) {
        throw new IllegalArgumentException(
            "On a sharded store a query cannot have events, nor isolate an unknown key.");
      }
      return spread;
    }
    boolean isAsStored = !isLive() && viewpoint.brought().isEmpty();
    return read(state -> isAsStored ? state.stored() : new LiveSnapshot(this, state, viewpoint));
  }

  /**
   * The earliest time at which a seed can still be shown the values that some columns had then.
   * That holds for as long as a batch that is recorded now is retained, whenever compaction runs.
   */
  public long valuesRetainedFrom(String timeColumn, Collection<String> columns) {
    State state = current.state;
    int clock = state.clocks().clockOf(timeColumn);
    return state.tables.stream()
        .flatMap(table -> table.columns.stream())
        .filter(column -> clock != ReadPoint.UNTIMED && columns.contains(column.name))
        .flatMap(column -> column.overwrittenBy(oldest().commit()).stream())
        .mapToLong(times -> Watermarks.of(times, clock))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  public Graph toGraph(long commit) {
    Version version = version(commit);
    return read(state -> Compaction.version(state, state.version(version.commit())));
  }

  /**
   * A recorded batch's note, unless it has not come.
   *
   * @throws VersionGoneException if the version before it is too old
   */
  public Optional<Recorded> note(long batchNumber) {
    Current now = current;
    if (batchNumber < now.oldest.batches()) {
      throw new VersionGoneException("The version of batch " + batchNumber, now.oldest.commit());
    }
    if (batchNumber >= now.latest.batches()) {
      return Optional.empty();
    }
    long commit =
        now.state.firstCommit(now.oldest.commit(), version -> version.batches() > batchNumber);
    Commit record = Commit.read(bytesOf(commit));
    if (!record.version().hash().equals(now.state.version(commit).hash())) {
      throw new GraphFluxException("The store " + store + " was replaced. Open it again.");
    }
    // Another process may have rewritten it for an erasure that this one has not read yet.
    current.state.erased.takeLost(record);
    return Optional.of(new Recorded(now.state.version(commit), Note.read(record.note(), commit)));
  }

  /** A commit as the log holds it, with its checksums, which {@link #append} takes. */
  public byte[] record(long commit) {
    return LogFormat.recordOf(bytesOf(commit));
  }

  private byte[] bytesOf(long commit) {
    lifetime.checkOpen();
    Current now = current;
    Log.Place place = now.state.place(commit);
    Log log = requireNonNull(now.log);
    try {
      return log.record(place, commit);
    } catch (IOException e) {
      if (commit < oldest().commit()) {
        throw new VersionGoneException("Version " + commit, oldest().commit());
      }
      throw Messages.cannot("read", log.file(place.segment()), e);
    }
  }

  /** The store's files as of now, relative to it, in the order in which they must be copied. */
  public List<Path> files() {
    Log log = log();
    try {
      List<Path> files = new ArrayList<>();
      Path acknowledgement = log.folder().resolve(Acknowledgement.NAME);
      if (Files.exists(acknowledgement)) {
        files.add(store().relativize(acknowledgement));
      }
      StoreReader.dataFiles(store()).forEach(name -> files.add(Path.of(name)));
      log.segments().forEach(segment -> files.add(store().relativize(log.file(segment))));
      files.add(Path.of(StoreFormat.MANIFEST));
      return files;
    } catch (IOException e) {
      throw Messages.cannot("read", log.folder(), e);
    }
  }

  public Change begin() {
    return writer().begin();
  }

  /**
   * Takes another writer's next record.
   *
   * @throws IllegalArgumentException if it is damaged, or does not follow the latest commit
   */
  public void append(byte[] record) {
    writer().append(record);
  }

  public Request.Outcome carryOut(Request request) {
    return writer().requests.carryOut(request);
  }

  public void compact() {
    writer().compact();
  }

  private LiveWriter writer() {
    lifetime.checkOpen();
    if (keeper instanceof LiveWriter writer) {
      return writer;
    }
    throw new IllegalStateException(
        "The graph was opened to be read. Use LiveGraph.open to write.");
  }

  private void free() {
    current.state.close();
  }

  @Override
  public void close() {
    try {
      if (keeper != null) {
        keeper.close();
      }
    } catch (Exception e) {
      LoggerFactory.getLogger(History.class).debug("All that was acknowledged is synced", e);
    }
    lifetime.close();
    listeners.forEach(Runnable::run);
  }
}
