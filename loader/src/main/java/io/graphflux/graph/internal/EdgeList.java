package io.graphflux.graph.internal;

import io.graphflux.graph.Relation;
import io.graphflux.memory.internal.Halves;
import io.graphflux.memory.internal.RowHash;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;

/** Both ends of every edge, in edge-id order, as int32 or int64. */
public record EdgeList(Rows sources, Rows destinations) {
  private static final int BLOCK = 4096;

  public long count() {
    return sources.count();
  }

  /** One edge's term in its relation's hash. */
  public static long hash(long edgeId, long source, long destination) {
    return RowHash.ofWord(edgeId, source << Integer.SIZE | destination);
  }

  /** Checks that every end is a node, and gives the relation's hash. */
  public long checkAndHash(Adjacency.Bounds bounds) {
    return Halves.sum(count(), count(), (half, from, to) -> checkAndHash(bounds, from, to));
  }

  private long checkAndHash(Adjacency.Bounds bounds, long from, long to) {
    Relation relation = bounds.relation();
    int sourceCount = bounds.sourceCount();
    int destinationCount = bounds.destinationCount();
    long sum = 0;
    long[] starts = new long[(int) Math.min(BLOCK, count())];
    long[] ends = new long[starts.length];
    for (long first = from; first < to; first += BLOCK) {
      int n = sources.readRange(first, to, starts);
      destinations.readRange(first, to, ends);
      for (int i = 0; i < n; i++) {
        if (starts[i] < 0 || starts[i] >= sourceCount) {
          throw outOfRange(
              relation,
              first + i,
              "starts",
              NodeSet.outOfRange(starts[i], relation.source(), sourceCount));
        }
        if (ends[i] < 0 || ends[i] >= destinationCount) {
          throw outOfRange(
              relation,
              first + i,
              "ends",
              NodeSet.outOfRange(ends[i], relation.destination(), destinationCount));
        }
        sum += hash(first + i, starts[i], ends[i]);
      }
    }
    return sum;
  }

  /** The same edges as int32. */
  EdgeList narrow(Space space) {
    return new EdgeList(narrow(sources, space), narrow(destinations, space));
  }

  private static Rows narrow(Rows ids, Space space) {
    if (ids.width() == Integer.BYTES) {
      return ids;
    }
    Rows narrow = Rows.allocate(space, ids.count(), Integer.BYTES);
    for (long i = 0; i < ids.count(); i++) {
      narrow.putInteger(i, ids.integer(i));
    }
    return narrow;
  }

  private static IllegalArgumentException outOfRange(
      Relation relation, long edge, String end, String range) {
    return new IllegalArgumentException(
        "Edge " + edge + " of " + relation + " " + end + " at " + range);
  }
}
