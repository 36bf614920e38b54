package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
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

  /** The row that an event added or changed. */
  public record Applied(Part part, long id) {}

  /** The row that a label names, and the last commit that it may see. */
  public record Named(Part part, long id, long seenCommit) {}

  Change(LiveWriter writer, State state, long oldest) {
    this.writer = writer;
    this.state = state;
    this.oldest = oldest;
    last = state.latest();
    staging = new Staging(state, last);
    offsets = new HashMap<>(state.offsets());
  }

  public long number() {
    return last.commit() + 1;
  }

  /**
   * Adds an event, and moves its source's offset.
   *
   * @throws IllegalArgumentException with the reason, if it does not fit. Only the offset moves
   *     then
   */
  public Applied add(EventData event) {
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

  /** Finds what a label names, on the terms of {@link #add}. */
  public Named locate(EventData label) {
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
      return new Named(edges.table.part, id, retained(arrivalOf(edges, id) - 1));
    }
    StagedTable nodes = staging.nodesOf(label);
    int id = Staging.known(nodes, label.key());
    if (label.filter().only(name -> !name.equals(COMMIT)).names().length > 0) {
      throw new IllegalArgumentException("A node's label may name only its commit in where.");
    }
    long arrival = arrivalOf(nodes, id);
    long seen =
        label
            .filter()
            .find(COMMIT)
            .map(value -> CellCodec.wholeNumber(COMMIT, value))
            .orElse(Math.max(0, arrival - 1));
    if (seen > last.commit() || seen < arrival - 1 || seen < 0) {
      throw new IllegalArgumentException(
          "The label names commit "
              + seen
              + ", which is before its node came, or has not been made.");
    }
    return new Named(nodes.table.part, id, retained(seen));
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

  /** Some rows' columns, each as of its commit. One that came later has what it came with. */
  public Frame columns(Part part, long[] ids, long[] seenCommits, Collection<String> names) {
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
            .forEach(i -> taken.add(reader.bytes(ids[i], seenCommits[i])));
        columns.put(name, taken.toColumn());
      }
    }
    return Frame.of(ids.length, columns);
  }

  public Version commit() {
    return commit(new byte[0], 0);
  }

  /** Commits, and with the same sync records one batch of so many seeds. */
  public Version commit(byte[] note, int seeds) {
    checkOpen();
    keepOffset();
    Map<Integer, Section> sections = staging.sections();
    Commit commit = Commit.after(last, sections, offsets, note, seeds);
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
