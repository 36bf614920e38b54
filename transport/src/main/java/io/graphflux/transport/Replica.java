package io.graphflux.transport;

import io.graphflux.GraphFluxException;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Preload;
import io.graphflux.transport.internal.replica.Replication;
import java.nio.file.Path;

/**
 * A local copy of a live graph that a worker serves, kept up to date over HTTP. It appends each
 * commit to its own log, so it has the same versions and recorded batches, and it resumes after a
 * restart of either side.
 *
 * <p>It copies on its own thread. Close it after any worker that serves it.
 */
public final class Replica implements AutoCloseable {
  private final Replication replication;

  private Replica(Replication replication) {
    this.replication = replication;
  }

  /**
   * Follows the first of these workers that answers: the writer's, or another replica's. An empty
   * folder is first filled with a copy, which this call waits for. A copy that has fallen behind
   * the writer's retention is replaced by a fresh one.
   *
   * @throws GraphFluxException if the folder holds another graph, which is left as it is
   */
  public static Replica start(Workers writer, Path store) {
    return start(writer, store, Preload.AUTO);
  }

  /** As {@link #start(Workers, Path)}, with a choice of what is copied into memory. */
  public static Replica start(Workers writer, Path store, Preload preload) {
    return new Replica(writer.replicate(store, preload));
  }

  /**
   * The graph as far as it has come. Only the replica commits to it and closes it. When a fresh
   * copy replaces it, it is closed and this gives the new one.
   */
  public LiveGraph graph() {
    return replication.graph();
  }

  /** Stops copying, and closes the graph. The store stays, for the next start. */
  @Override
  public void close() {
    replication.close();
  }
}
