package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.staging.StagedTable;
import io.graphflux.live.internal.staging.Staging;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The next commit while it is put together. It holds the writer's lock until it is closed. */
public final class Change implements AutoCloseable {
  private static final String COMMIT = "commit";

  private final LiveWriter writer;
  private final State state;
  private final Version last;
  private final long oldest;
  private final Staging staging;
  private final Map<String, Long> offsets;
  private EventData.@Nullable Origin origin;
  private boolean committed;
  private boolean closed;

  /** The row that a label names, and the {@link Moment} of the event that it is about. */
  public record Named(Part part, long id, long moment) {}

  Change(LiveWriter writer, State state, long oldest) {
    this.writer = writer;
    this.state = state;
    this.oldest = oldest;
    last = state.latest();
    staging = new Staging(state, last);
    offsets = new HashMap<>(state.offsets());
  }

  /** The {@link Moment} of the next event. */
  public long moment() {
    return Moment.of(last.commit() + 1, staging.step());
  }

  /**
   * Adds an event, and moves its source's offset.
   *
   * @throws IllegalArgumentException with the reason, if it does not fit. Only the offset moves
   *     then
   */
  public Staging.Applied add(EventData event) {
    pass(event);
    return staging.add(event);
  }

  /**
   * Tells of a few events, at least one, that are about to be added. It changes nothing but their
   * speed.
   */
  public void expect(List<EventData> events) {
    staging.expect(events);
  }

  /**
   * Finds what a label names, on the terms of {@link #add}.
   *
   * @param isDated whether a node's label has a time of its own, and so is about its own moment
   */
  public Named locate(EventData label, boolean isDated) {
    pass(label);
    if (label.destination() != null) {
      StagedTable edges = staging.stage(staging.edgesOf(label));
      int[] ends = staging.endsOf(label);
      long[] ids = staging.find(edges, ends[0], ends[1], label.filter(), true);
      long id = ids[ids.length - 1];
      if (arrivalOf(edges, id) == 0) {
        throw new IllegalArgumentException(
            "The edge was imported, so the graph has no version from before it.");
      }
      return new Named(edges.table.part, id, momentOf(edges, id));
    }
    StagedTable nodes = staging.nodesOf(label);
    int id = Staging.known(nodes, label.key());
    if (label.filter().only(name -> !name.equals(COMMIT)).names().length > 0) {
      throw new IllegalArgumentException("A node's label may name only its commit in where.");
    }
    long arrival = arrivalOf(nodes, id);
    Object named = label.filter().find(COMMIT).orElse(null);
    if (named == null) {
      return new Named(
          nodes.table.part,
          id,
          isDated ? moment() : arrival == 0 ? Moment.after(0) : momentOf(nodes, id));
    }
    long seen = CellCodec.wholeNumber(COMMIT, named);
    if (seen > last.commit() || seen < arrival - 1 || seen < 0) {
      throw new IllegalArgumentException(
          "The label names commit "
              + seen
              + ", which is before its node came, or has not been made.");
    }
    return new Named(nodes.table.part, id, Moment.after(retained(seen)));
  }

  /** That of the event which added a row. */
  private long momentOf(StagedTable rows, long id) {
    long commit = retained(arrivalOf(rows, id) - 1) + 1;
    return id < rows.first
        ? state.arrivalOf(rows.table, id, commit)
        : Moment.of(commit, rows.section.addedAt.array()[(int) (id - rows.first)]);
  }

  /** The commit that added a row; for one that is older than retention, the oldest. */
  private long arrivalOf(StagedTable rows, long id) {
    return state.firstCommit(oldest, version -> version.added()[rows.table.index] > id);
  }

  private long retained(long commit) {
    if (commit < oldest) {
      throw new IllegalArgumentException(
          "The label is older than the graph's retention, which starts at version " + oldest + ".");
    }
    return commit;
  }

  /** Some rows' columns, each as of its moment. One that came later has what it came with. */
  public Frame columns(Part part, long[] ids, long[] moments, Collection<String> names) {
    checkOpen();
    StagedTable rows = staging.stage(state.table(part));
    Map<String, Column> columns = new LinkedHashMap<>();
    for (String name : names) {
      if (name.equals(Names.EDGE_ID)) {
        columns.put(name, Column.of(ids));
      } else {
        ColumnReader reader = rows.reader(name, false);
        GrowingRows taken = new GrowingRows(reader.type());
        IntStream.range(0, ids.length)
            .forEach(i -> taken.add(reader.bytes(ids[i], ReadPoint.at(moments[i]))));
        columns.put(name, taken.toColumn());
      }
    }
    return Frame.of(ids.length, columns);
  }

  /** A row's time after all events so far. */
  public long timeNow(Part part, long id, String column) {
    checkOpen();
    return staging
        .stage(state.table(part))
        .reader(column, true)
        .integer(id, ReadPoint.at(moment()));
  }

  public Version commit() {
    return commit(new byte[0], 0);
  }

  /** Commits, and with the same sync records one batch of so many seeds. */
  public Version commit(byte[] note, int seeds) {
    checkOpen();
    keepOffset();
    Map<Integer, Section> sections = staging.sections();
    Commit commit = Commit.after(last, state.watermarks(), sections, offsets, note, seeds);
    byte[] record = commit.toBytes();
    committed = true;
    writer.write(commit, sections, record);
    return commit.version();
  }

  /** Events mostly come from one source, so the map is spared all but the last of a run. */
  private void pass(EventData event) {
    checkOpen();
    EventData.Origin next = event.origin();
    if (next != null) {
      if (origin != null && !origin.source().equals(next.source())) {
        keepOffset();
      }
      origin = next;
    }
  }

  private void keepOffset() {
    if (origin != null) {
      offsets.put(origin.source(), origin.offset());
    }
  }

  private void checkOpen() {
    if (committed || closed) {
      throw new IllegalStateException("The change has ended.");
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      writer.unlock();
    }
  }
}
