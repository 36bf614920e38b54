package io.graphflux.live.internal.snapshot;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Drawing;
import io.graphflux.draw.internal.Draws;
import io.graphflux.draw.internal.EdgeView;
import io.graphflux.draw.internal.EdgeWeights;
import io.graphflux.draw.internal.Entries;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Hop;
import io.graphflux.draw.internal.LocalCandidates;
import io.graphflux.draw.internal.Neighborhoods;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.memory.internal.IntList;
import io.graphflux.memory.internal.LongList;
import java.util.function.IntToLongFunction;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A view of a live relation. Each call reads whichever state is current. */
record LiveNeighborhoods(
    LiveSnapshot snapshot,
    ResolvedViewpoint horizon,
    EdgeView view,
    @Nullable String timeColumn,
    long lastTime)
    implements Neighborhoods {
  @Override
  public Neighborhoods datedBy(@Nullable String column, long latest) {
    return new LiveNeighborhoods(snapshot, horizon, view, column, latest);
  }

  @Override
  public void draw(Hop hop, Frontier frontier, Draws into) {
    int[] seedRows = frontier.seedRows();
    Frontier.Spans spans = frontier.spans();
    IntToLongFunction latest = row -> spans == null ? lastTime : spans.latest()[row];
    LiveEntries.Viewers viewers =
        new LiveEntries.Viewers(
            seedRows, index -> latest.applyAsLong(seedRows == null ? 0 : seedRows[index]));
    snapshot.run(
        state ->
            Drawing.draw(
                new LiveEntries(state, horizon, view, frontier.to() - frontier.from(), viewers),
                weights(state, latest),
                hop,
                frontier,
                into));
  }

  /**
   * No pass over all edges can be spent on a version, so each weight is checked when it is read.
   */
  private @Nullable EdgeWeights weights(State state, IntToLongFunction latest) {
    String name = view.weight();
    if (name == null) {
      return null;
    }
    ColumnReader column = horizon.reader(state.edges(view.relation()), name);
    int clock = horizon.clockOf(state, timeColumn);
    LongConsumer erasure =
        new ErasureCheck(state, horizon).ofValues(state.edges(view.relation()), name);
    boolean isAsStored =
        !column.hasUpdatesBy(horizon.lastCommit()) && !state.erased.mayBeIn(horizon.earliest);
    EdgeWeights.OfColumn stored =
        isAsStored
            ? new EdgeWeights.OfColumn(name, state.edges(view.relation()).column(name).stored)
            : null;
    return new EdgeWeights() {
      @Override
      public double of(long edge, int seedRow) {
        erasure.accept(edge);
        return EdgeWeights.checked(
            view.relation(),
            edge,
            column.number(edge, horizon.point(seedRow, clock, latest.applyAsLong(seedRow))));
      }

      @Override
      public @Nullable OfColumn stored() {
        return stored;
      }
    };
  }

  @Override
  public boolean[] test(int[] owners, int[] neighbors, long[] latest) {
    return test(owners, neighbors, latest, new LiveEntries.Viewers(null, i -> latest[i]));
  }

  @Override
  public boolean[] test(int[] owners, int[] neighbors, long[] latest, int[] seedRows) {
    int[] rows = horizon.isByEvent() ? seedRows : null;
    return test(owners, neighbors, latest, new LiveEntries.Viewers(rows, i -> latest[i]));
  }

  private boolean[] test(
      int[] owners, int[] neighbors, long[] latest, LiveEntries.Viewers viewers) {
    return snapshot.withState(
        state ->
            Drawing.test(
                new LiveEntries(state, horizon, view, owners.length, viewers),
                owners,
                neighbors,
                latest));
  }

  @Override
  public boolean growsWithTime() {
    return !horizon.isByEvent()
        && snapshot.withState(
            state ->
                new EdgeTimes(state, horizon, view, false).areConstantUpTo(horizon.lastCommit()));
  }

  @Override
  public Candidates ownersByDegree(@Nullable String time) {
    return snapshot.withState(
        state -> {
          NodeTable nodes = state.nodes(view.ownerType());
          if (horizon.isByEvent()) {
            return SeedCandidates.ofOwners(snapshot, state, horizon, view, time);
          }
          int[] all = IntStream.range(0, (int) horizon.count(nodes)).toArray();
          Entries edges =
              new LiveEntries(state, horizon, view, all.length, LiveEntries.Viewers.ALL);
          IntList owners = new IntList();
          LongList times = new LongList();
          Drawing.forEachGroup(
              edges,
              all,
              (owner, start, end) -> {
                for (long entry = start; entry < end; entry++) {
                  owners.add(owner);
                  if (view.byTime()) {
                    times.add(edges.time(entry));
                  }
                }
              });
          return LocalCandidates.of(
              snapshot.timesOf(nodes, time),
              view.hidesUndated(),
              owners.size(),
              rank -> owners.get((int) rank),
              view.byTime() ? rank -> times.get((int) rank) : null);
        });
  }
}
