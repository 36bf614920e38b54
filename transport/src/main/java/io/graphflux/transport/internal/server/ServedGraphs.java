package io.graphflux.transport.internal.server;

import io.graphflux.live.internal.History;
import io.graphflux.transport.internal.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The graph that a worker serves now, and those before it that running loaders may still need. */
public final class ServedGraphs implements AutoCloseable {
  static final int MOST_REPLACED = 4;
  private static final int MOST_SEEN = 4096;

  /** A loader that is opening has asked which version there is, and not yet named it. */
  private static final Duration WITHOUT_LOADERS = Duration.ofMinutes(1);

  private final Duration longestWait;

  /** The current one comes first. */
  private volatile List<ServedGraph> graphs;

  private volatile Consumer<History> onFree = history -> {};

  /**
   * The versions that clients have started from, in order of last use, each with the identity of
   * the graph that had it. They outlast that graph, so that a client which was idle goes on too.
   */
  private final Map<String, Object> seen = new LinkedHashMap<>(16, 0.75f, true);

  public ServedGraphs(ServedGraph first, Duration longestWait) {
    graphs = List.of(first);
    this.longestWait = longestWait;
  }

  public ServedGraph current() {
    return graphs.get(0);
  }

  int count() {
    return graphs.size();
  }

  void onFree(Consumer<History> listener) {
    onFree = listener;
  }

  /** The graphs as they are now, which stay open until the result is closed. */
  Versions pin() {
    while (true) {
      List<ServedGraph> now = graphs;
      List<ServedGraph> pinned = new ArrayList<>(now);
      pinned.removeIf(graph -> !graph.lifetime().tryPin());
      Versions versions = new Versions(this, pinned, longestWait);
      if (pinned.size() == now.size()) {
        return versions;
      }
      versions.close();
      if (now.equals(graphs)) {
        throw Refusal.busy("The worker is shutting down. Ask another.", Duration.ofSeconds(1));
      }
    }
  }

  void noteSeen(String version, ServedGraph graph) {
    synchronized (seen) {
      seen.put(version, graph.identity());
      if (seen.size() > MOST_SEEN) {
        seen.remove(seen.keySet().iterator().next());
      }
    }
  }

  boolean wasSeenInAnother(String version, ServedGraph graph) {
    synchronized (seen) {
      return !seen.getOrDefault(version, graph.identity()).equals(graph.identity());
    }
  }

  /**
   * Makes a graph the current one. It takes over from any whose versions it has, as when a store is
   * made live, so that it alone answers for what is erased from then on.
   */
  void changeTo(ServedGraph next) {
    ServedGraph old = current();
    old.retire();
    noteSeen(old.history().latest().text(), old);
    keepOnly(
        next,
        graphs.stream()
            .filter(graph -> !next.canReplace(graph))
            .sorted(Comparator.comparingLong(ServedGraph::lastUsed).reversed())
            .limit(MOST_REPLACED)
            .toList());
  }

  /** Frees the replaced graphs that no request has named for so long. */
  void freeUnused(Duration idle) {
    Duration brief = Collections.min(List.of(idle, WITHOUT_LOADERS));
    keepOnly(
        current(),
        graphs.stream()
            .skip(1)
            .filter(
                graph ->
                    Duration.ofNanos(System.nanoTime() - graph.lastUsed())
                            .compareTo(graph.hasLoaders() ? idle : brief)
                        < 0)
            .toList());
  }

  private void keepOnly(ServedGraph first, List<ServedGraph> replaced) {
    List<ServedGraph> before = graphs;
    graphs = Stream.concat(Stream.of(first), replaced.stream()).toList();
    for (ServedGraph graph : before) {
      if (!graphs.contains(graph)) {
        graph.closeAnd(onFree);
      }
    }
  }

  @Override
  public void close() {
    graphs.forEach(ServedGraph::close);
  }
}
