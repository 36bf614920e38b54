package io.graphflux.live;

import io.graphflux.GraphFluxException;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.Change;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.Request;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Manifest;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A store that grows by numbered commits. Each commit is a version that any plan can sample, for as
 * long as it is retained, and readers never wait for the writer. Commit 0 is the store as it was
 * first opened. One process may {@link #open(Path)} it to write, and a second is refused. Any
 * number may {@link #read(Path)} it, and see a commit within about 20 ms. {@link Retention} gives
 * the costs in heap and time.
 *
 * <p>Whoever opens it closes it, which fails its loaders, as with a {@link Graph}. Any number of
 * threads may share it, and their commits take turns. Each method throws {@link GraphFluxException}
 * if the store is missing, damaged or not writable, or a version is gone.
 */
public final class LiveGraph implements AutoCloseable {
  private final History history;

  private LiveGraph(History history) {
    this.history = history;
  }

  /**
   * Opens a store as its one writer, until it is closed. A store that is not yet live becomes so
   * for good, and {@link Store#open} then refuses it. A commit that a crash left half written is
   * cut off.
   */
  public static LiveGraph open(Path store) {
    return open(store, Preload.AUTO);
  }

  /** As {@link #open(Path)}, which has {@link Preload#AUTO}. */
  public static LiveGraph open(Path store, Preload preload) {
    return new LiveGraph(History.write(store, null, preload));
  }

  /** As {@link #open(Path)}, with a retention that the store keeps from then on. */
  public static LiveGraph open(Path store, Retention retention) {
    return open(store, retention, Preload.AUTO);
  }

  /** As {@link #open(Path, Retention)}, which has {@link Preload#AUTO}. */
  public static LiveGraph open(Path store, Retention retention, Preload preload) {
    return new LiveGraph(History.write(store, retention, preload));
  }

  /**
   * Opens a live store to be read. It follows whichever process writes it, a few milliseconds
   * behind.
   */
  public static LiveGraph read(Path store) {
    return read(store, Preload.AUTO);
  }

  /** As {@link #read(Path)}, which has {@link Preload#AUTO}. */
  public static LiveGraph read(Path store, Preload preload) {
    return new LiveGraph(History.follow(store, preload));
  }

  @Internal
  public static LiveGraph openReplica(Path store, Preload preload) {
    return new LiveGraph(History.replicate(store, preload));
  }

  /** Whether a store has been opened to be fed. {@link Store#open} refuses such a store. */
  public static boolean isLive(Path store) {
    return Manifest.read(store).isLive();
  }

  /**
   * Commits all the events, in order, or none, and gives the commit's number once it is synced.
   *
   * @throws IllegalArgumentException at an event that does not fit the graph
   * @throws IllegalStateException if the graph was opened to be read
   */
  public long commit(List<Event> events) {
    try (Change change = history.begin()) {
      for (Event event : events) {
        try {
          change.addWhole(event.data(), change::add);
        } catch (IllegalArgumentException e) {
          throw new IllegalArgumentException(
              "Event " + Messages.quote(event) + ": " + e.getMessage(), e);
        }
      }
      return change.commit().commit();
    }
  }

  /**
   * Adds node types, relations, columns and classes in one commit, also while a feeder runs, and
   * gives its number. Earlier versions, their batches and the offsets stay as they were. A feeder
   * whose plan names no columns gathers the new ones too, and fails if its plan no longer fits. If
   * the graph has them all, it makes no commit.
   *
   * @throws IllegalArgumentException if one does not fit, and then nothing is added
   */
  public long alter(Alteration... alterations) {
    return history
        .carryOut(Request.toAlter(Arrays.stream(alterations).map(Alteration::addition).toList()))
        .commit();
  }

  /**
   * Deletes the nodes that have or had these keys, and takes their keys and values, and the values
   * of their edges, out of the store's files. It returns once those are rewritten, while commits go
   * on. Ids, edges and times stay, so every batch that holds none of the nodes stays as it was.
   *
   * @return the keys that no node of a retained version has
   */
  public List<String> erase(String nodeType, List<String> keys) {
    return history.carryOut(Request.toErase(nodeType, keys, List.of())).unknown().stream()
        .map(keys::get)
        .toList();
  }

  /** The number of the latest commit. */
  public long latest() {
    return history.latest().commit();
  }

  /** The oldest commit that is retained. */
  public long oldest() {
    return history.oldest().commit();
  }

  /** Describes the latest version. */
  public GraphInfo info() {
    return info(latest());
  }

  public GraphInfo info(long commit) {
    return history.snapshot(commit).info();
  }

  /** By source, the offset of the last event that a commit has taken, or a feeder rejected. */
  public Map<String, Long> offsets() {
    return history.offsets();
  }

  /**
   * A copy of one version in memory, with its nodes and edges numbered anew. It leaves out deleted
   * nodes; where ids were the keys, it then has them as the column {@code key}. The caller closes
   * it.
   */
  public Graph toGraph(long commit) {
    return history.toGraph(commit);
  }

  /**
   * Compacts now, as it does by itself in the background, and waits for that. It changes no batch.
   */
  public void compact() {
    history.compact();
  }

  @Internal
  public History history() {
    return history;
  }

  @Override
  public void close() {
    history.close();
  }
}
