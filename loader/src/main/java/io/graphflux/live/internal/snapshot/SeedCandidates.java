package io.graphflux.live.internal.snapshot;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The negative candidates of a temporal feeder's batch, in which each seed sees what came before
 * its own event. A seed draws among the ids that had arrived before it, so later events do not
 * change its draws. An id that it may not see is {@link Candidates#EMPTY}.
 */
final class SeedCandidates implements Candidates {
  private final LiveSnapshot snapshot;
  private final Places places;
  private final int seedRow;
  private final long latest;

  private interface Places {
    long count(State state, int seedRow);

    /** The node at a place, or {@link Candidates#EMPTY}. */
    int nodeAt(State state, long place, int seedRow, long latest);
  }

  private SeedCandidates(LiveSnapshot snapshot, Places places, int seedRow, long latest) {
    this.snapshot = snapshot;
    this.places = places;
    this.seedRow = seedRow;
    this.latest = latest;
  }

  static Candidates ofNodes(
      LiveSnapshot snapshot,
      ResolvedViewpoint horizon,
      String type,
      @Nullable String time,
      boolean hidesUndated) {
    return new SeedCandidates(
        snapshot,
        new Nodes(horizon, type, time, hidesUndated),
        ResolvedViewpoint.NO_SEED,
        Long.MAX_VALUE);
  }

  /** A view's owners, each once for each of its edges. */
  static Candidates ofOwners(
      LiveSnapshot snapshot,
      State state,
      ResolvedViewpoint horizon,
      EdgeView view,
      @Nullable String time) {
    List<String> splits = view.splits();
    EdgeTable edges = state.edges(view.relation());
    long[] inSplits =
        splits == null
            ? null
            : splits.stream()
                .flatMapToLong(name -> Arrays.stream(edges.split(name, horizon.earliest)))
                .sorted()
                .distinct()
                .toArray();
    Nodes owners = new Nodes(horizon, view.ownerType(), time, view.hidesUndated());
    return new SeedCandidates(
        snapshot,
        new Edges(horizon, view, inSplits, owners),
        ResolvedViewpoint.NO_SEED,
        Long.MAX_VALUE);
  }

  @Override
  public Candidates seenBy(int row, long upTo) {
    return new SeedCandidates(snapshot, places, row, upTo);
  }

  @Override
  public long countUpTo(long upTo) {
    return snapshot.withState(state -> places.count(state, seedRow));
  }

  @Override
  public int nodeAt(long rank) {
    return snapshot.withState(state -> places.nodeAt(state, rank, seedRow, latest));
  }

  private record Nodes(
      ResolvedViewpoint horizon, String type, @Nullable String time, boolean hidesUndated)
      implements Places {
    @Override
    public long count(State state, int seedRow) {
      return horizon.idsSeenBy(state, state.nodes(type), seedRow);
    }

    @Override
    public int nodeAt(State state, long id, int seedRow, long latest) {
      ColumnReader times = horizon.times(state.nodes(type), time);
      ReadPoint point = horizon.point(seedRow, horizon.clockOf(state, time), latest);
      if (state.nodes(type).isRemovedBefore(id, point.moment())) {
        return EMPTY;
      }
      boolean exists =
          times == null || EdgeView.existsFrom(times.integer(id, point), hidesUndated) <= latest;
      return exists ? (int) id : EMPTY;
    }
  }

  /** {@code inSplits} has the ids that are visible, unless all are. */
  private record Edges(
      ResolvedViewpoint horizon, EdgeView view, long @Nullable [] inSplits, Nodes owners)
      implements Places {
    @Override
    public long count(State state, int seedRow) {
      return horizon.idsSeenBy(state, state.edges(view.relation()), seedRow);
    }

    @Override
    public int nodeAt(State state, long id, int seedRow, long latest) {
      EdgeTable edges = state.edges(view.relation());
      ReadPoint point = horizon.point(seedRow, horizon.clockOf(state, view.time()), latest);
      if ((id < edges.folded && !edges.isStored(id))
          || edges.isRemovedBefore(id, point.moment())
          || (inSplits != null && Arrays.binarySearch(inSplits, id) < 0)) {
        return EMPTY;
      }
      int neighbor = (int) edges.ends(!view.outward()).applyAsLong(id);
      EdgeTimes times = new EdgeTimes(state, horizon, view, false);
      return times.shows(neighbor, id, point) && times.timeOf(neighbor, id, point) <= latest
          ? owners.nodeAt(state, edges.ends(view.outward()).applyAsLong(id), seedRow, latest)
          : EMPTY;
    }
  }
}
