package io.graphflux.live.internal.snapshot;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import org.jspecify.annotations.Nullable;

/** Reads the times of a view's edges in a pinned state. Not for several threads. */
final class EdgeTimes {
  private final EdgeView view;
  private final @Nullable ColumnReader own;
  private final @Nullable ColumnReader neighbors;

  private final boolean isEarliest;

  /** With {@code isEarliest}, an edge has the time from which any seed sees it. */
  EdgeTimes(State state, ResolvedViewpoint horizon, EdgeView view, boolean isEarliest) {
    this.isEarliest = isEarliest;
    this.view = view;
    own = horizon.times(state.edges(view.relation()), view.time());
    neighbors = horizon.times(state.nodes(view.neighborType()), view.time());
  }

  /** Whether any differs from what it was stored or added with. */
  boolean haveUpdatesBy(long commit) {
    return (own != null && own.hasUpdatesBy(commit))
        || (neighbors != null && neighbors.hasUpdatesBy(commit));
  }

  /** Whether every seed sees the same times. */
  boolean areConstantUpTo(long commit) {
    return (own == null || own.isConstantUpTo(commit))
        && (neighbors == null || neighbors.isConstantUpTo(commit));
  }

  void checkRetained(ReadPoint point) {
    if (own != null) {
      own.checkRetained(point);
    }
    if (neighbors != null) {
      neighbors.checkRetained(point);
    }
  }

  long timeOf(int neighbor, long id, ReadPoint point) {
    return view.timeOf(read(own, id, point), ofNeighbor(neighbor, point));
  }

  /** As {@link EdgeView#shows}. */
  boolean shows(int neighbor, long id, ReadPoint point) {
    return view.shows(read(own, id, point), ofNeighbor(neighbor, point));
  }

  /** One that came with no time has been reached through its dated edges ever since. */
  private long ofNeighbor(int id, ReadPoint point) {
    if (isEarliest && own != null && neighbors != null) {
      long first = neighbors.firstInteger(id);
      if (EdgeView.isMissing(first)) {
        return first;
      }
    }
    return read(neighbors, id, point);
  }

  private long read(@Nullable ColumnReader times, long id, ReadPoint point) {
    if (times == null) {
      return EdgeView.TIMELESS;
    }
    return isEarliest ? times.earliest(id, point) : times.integer(id, point);
  }
}
