package io.graphflux.transport.internal.server;

import io.graphflux.draw.internal.VisibleEdges;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** Weak references to the copies of edges that one plan has opened, to count their memory. */
final class EdgeCopies {
  private final Set<VisibleEdges> copies = Collections.newSetFromMap(new WeakHashMap<>());

  synchronized void add(VisibleEdges edges) {
    copies.add(edges);
  }

  private synchronized List<VisibleEdges> list() {
    return List.copyOf(copies);
  }

  /** A copy that several plans share counts once. */
  static long bytesOf(Stream<EdgeCopies> plans) {
    return plans
        .flatMap(plan -> plan.list().stream())
        .distinct()
        .mapToLong(VisibleEdges::copiedBytes)
        .sum();
  }
}
