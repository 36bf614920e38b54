package io.graphflux.live.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Addition;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.log.Moment;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.ColumnReader;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ReadPoint;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.staging.Reshaping;
import io.graphflux.live.internal.staging.StagedTable;
import io.graphflux.live.internal.staging.Staging;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The next commit while its events are being staged. It holds the writer's lock until it is closed.
 */
public final class Change implements AutoCloseable {
  private static final String COMMIT = "commit";

  private final LiveWriter writer;
  private final State state;
  private final Version last;
  private final long oldest;
  private final Staging staging;
  private final Map<String, Long> offsets = new HashMap<>();
  private final List<Addition> additions = new ArrayList<>();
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
    staging = new Staging(state, last, writer.recentKeys);
  }

  /** The {@link Moment} of the next event. */
  public long moment() {
    return Moment.of(last.commit() + 1, staging.step());
  }

  /**
   * Adds an event that is no group, and moves its source's offset.
   *
   * @throws IllegalArgumentException with the reason, if it does not fit. Only the offset moves
   *     then
   */
  public Staging.Applied add(EventData event) {
    pass(event);
    return staging.add(event);
  }

  /**
   * Gives an event to {@code add}, or each of a group's. If that refuses one, only the offsets
   * move.
   */
  public void addWhole(EventData event, Consumer<EventData> add) {
    if (event.kind() != EventData.Kind.GROUP) {
      add.accept(event);
      return;
    }
    try {
      staging.addGroup(event.members(), add);
    } finally {
      event.members().forEach(this::pass);
      pass(event);
    }
  }

  /** The id of a node, or those of an edge's two ends, which may be of this change. */
  public int[] nodesOf(Part part, long id) {
    if (!(state.table(part) instanceof EdgeTable edges)) {
      return new int[] {(int) id};
    }
    StagedTable stage = staging.stage(edges);
    int row = (int) (id - stage.first);
    return id < stage.first
        ? new int[] {
          (int) edges.ends(true).applyAsLong(id), (int) edges.ends(false).applyAsLong(id)
        }
        : new int[] {stage.section.sources.array()[row], stage.section.destinations.array()[row]};
  }

  /** Whether a commit before this change has deleted a node. */
  public boolean wasDeleted(String type, int id) {
    return state.nodes(type).isRemovedBy(id, last.commit());
  }

  /** The last commit that added a type or a column, or 0. */
  public long lastReshaping() {
    return state.lastReshaping();
  }

  /**
   * Makes this change one that adds to the graph's shape, and takes no events. False if it has it
   * all.
   */
  boolean reshape(List<Addition> asked, GraphInfo graph, long room) {
    return additions.addAll(Reshaping.of(graph, asked, room));
  }

  /** Makes this change one that erases nodes, and commits it. */
  void erase(ErasurePlan erasing) {
    checkOpen();
    erasing.nodes().stream()
        .filter(node -> !staging.stage(state.tables.get(node.part())).isRemoved(node.id()))
        .forEach(node -> staging.delete(staging.stage(state.tables.get(node.part())), node.id()));
    writer.recentKeys.clear();
    long[] watermarks = state.watermarks().clone();
    for (int clock = 0; clock < watermarks.length; clock++) {
      if (!erasing.kept().contains(state.clocks().names().get(clock))) {
        watermarks[clock] =
            state
                .clocks()
                .latestOf(clock, last, (table, id) -> !staging.stage(table).isRemoved(id));
      }
    }
    commit(
        watermarks,
        new byte[0],
        0,
        new Erasure(true, false, state.floor, erasing.kept(), erasing.nodes()));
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
    return state.firstCommit(oldest, version -> version.added(rows.table.index) > id);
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
        GrowingRows taken = new GrowingRows(rows.typeOf(name));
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
    return commit(state.watermarks(), note, seeds, Erasure.NONE);
  }

  private Version commit(long[] watermarks, byte[] note, int seeds, Erasure erasure) {
    checkOpen();
    keepOffset();
    Map<Integer, Section> sections = staging.sections();
    for (Addition each : staging.newClasses()) {
      additions.add(each);
      LoggerFactory.getLogger(Change.class)
          .warn(
              "Column {} of {} has the new class {}.",
              Messages.quote(requireNonNull(each.column())),
              each.part(),
              Messages.quote(requireNonNull(each.newClass())));
    }
    Commit commit =
        Commit.after(last, watermarks, sections, additions, offsets, note, seeds).with(erasure);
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
