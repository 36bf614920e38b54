package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.live.internal.event.CellCodec;
import io.graphflux.live.internal.event.GrowingRows;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.log.Log;
import io.graphflux.live.internal.log.LogFormat;
import io.graphflux.live.internal.log.LogWriter;
import io.graphflux.live.internal.log.Note;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.ErasedNodes;
import io.graphflux.live.internal.overlay.LiveColumn;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Removes erased nodes' keys and values from the files of a log. Each file is replaced atomically,
 * and a rewritten record lists the nodes that were removed from it, so the work can be interrupted
 * and restarted anywhere.
 */
final class LogEraser {
  private final State state;
  private final ErasedNodes erased;
  private final Log log;

  /** By table and key, for the notes that name their seeds by key. */
  private final Map<List<Object>, Integer> idsByKey = new HashMap<>();

  /** The erased nodes of the record in hand. */
  private final Set<Erasure.Node> found = new LinkedHashSet<>();

  private LogEraser(State state, ErasedNodes erased, Log log) {
    this.state = state;
    this.erased = erased;
    this.log = log;

    erased
        .all()
        .forEach(
            node ->
                idsByKey.merge(
                    List.of(
                        node.part(), ((NodeTable) state.tables.get(node.part())).keyOf(node.id())),
                    node.id(),
                    Math::min));
  }

  /** Rewrites all that comes before a commit which ordered an erasure, and so starts a file. */
  static void run(State state, ErasedNodes erased, Log log, long order) throws IOException {
    LogWriter.deleteTorn(log);
    LogWriter.deleteBefore(log, state.floor);

    LogEraser eraser = new LogEraser(state, erased, log);
    for (long segment : log.segments()) {
      if (segment < order) {
        eraser.rewrite(segment);
      }
    }
  }

  private void rewrite(long segment) throws IOException {
    boolean[] changes = {false};
    log.read(
        Log.Place.startOf(segment),
        (record, place) -> {
          changes[0] = place.segment() == segment && !Arrays.equals(cleaned(record), record);
          return place.segment() == segment && !changes[0];
        });
    if (!changes[0]) {
      return;
    }
    LogWriter.replace(
        log,
        segment,
        out ->
            log.read(
                Log.Place.startOf(segment),
                (record, place) -> place.segment() == segment && write(out, cleaned(record))));
  }

  private static boolean write(OutputStream out, byte[] record) {
    try {
      out.write(LogFormat.recordOf(record));
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] cleaned(byte[] record) {
    Commit commit = Commit.read(record);
    long number = commit.version().commit();
    long[] watermarks = commit.watermarks().orElse(new long[0]);
    for (int clock = 0; clock < watermarks.length; clock++) {
      if (watermarks[clock] != Long.MIN_VALUE
          && !state.erased.keepsWatermarksOf(state.clocks().names().get(clock))) {
        watermarks[clock] = Erasure.UNKNOWN_TIME;
      }
    }
    found.clear();
    // Up to the floor nothing reads the changes, and the nodes that they name may be known no more.
    Map<Integer, Section> sections = number <= state.floor ? Map.of() : state.sectionsOf(commit);
    sections.forEach((part, section) -> clean(state.tables.get(part), section, commit.version()));
    byte[] note =
        number <= state.floor || commit.note().length == 0
            ? new byte[0]
            : cleaned(Note.read(commit.note(), number), commit.note());
    Commit same = commit.rewritten(watermarks, sections, note, commit.erasure());
    return found.isEmpty() && Arrays.equals(same.toBytes(), record)
        ? record
        : same.with(commit.erasure().rewrittenFor(found)).toBytes();
  }

  private void clean(Table table, Section section, Version version) {
    long first = version.added(table.index) - section.added;
    for (int row = 0; row < section.added; row++) {
      List<Erasure.Node> nodes =
          table instanceof EdgeTable edges
              ? erased.among(
                  edges.sourceIndex,
                  section.sources.array()[row],
                  edges.destinationIndex,
                  section.destinations.array()[row])
              : erased.at(table, first + row);
      for (int place = 0; !nodes.isEmpty() && place < section.columns.size(); place++) {
        blank(nodes, table.columns.get(place), section.columns.get(place), row);
      }
    }
    LongFunction<List<Erasure.Node>> behind = erased.behind(table);
    for (int place = 0; place < section.updates.size(); place++) {
      Section.Updates updates = section.updates.get(place);
      for (int row = 0; row < updates.ids().size(); row++) {
        blank(behind.apply(updates.ids().get(row)), table.columns.get(place), updates.rows(), row);
      }
    }
  }

  private void blank(List<Erasure.Node> nodes, LiveColumn column, GrowingRows rows, int row) {
    if (ErasedNodes.takes(nodes, column.name)) {
      found.addAll(nodes);
      rows.set(row, column.missing);
    }
  }

  /** A seed that is or has an erased node keeps only its ids. Its batch is refused. */
  private byte[] cleaned(Note note, byte[] bytes) {
    Frame seeds = note.seeds();
    BitSet lost = new BitSet();
    note.nodeColumns()
        .forEach(
            (name, type) -> {
              NodeTable table = state.nodes(type);
              Column nodes = seeds.column(name);
              for (int row = 0; row < seeds.length(); row++) {
                long id =
                    nodes.type().element() == ElementType.TEXT
                        ? idsByKey.getOrDefault(List.of(table.index, nodes.getText(row)), -1)
                        : nodes.getLong(row);
                if (id >= 0 && erased.has(table, id)) {
                  found.addAll(erased.at(table, id));
                  lost.set(row);
                }
              }
            });
    if (lost.isEmpty()) {
      return bytes;
    }
    Map<String, Column> columns = new LinkedHashMap<>(seeds.columns());
    columns.replaceAll(
        (name, column) ->
            note.nodeColumns().containsKey(name) && column.type().element() != ElementType.TEXT
                ? column
                : without(lost, column));
    return note.with(Frame.of(seeds.length(), columns)).toBytes();
  }

  private static Column without(BitSet lost, Column column) {
    GrowingRows rows = new GrowingRows(column.type());
    byte[] missing = CellCodec.missingOf(column.type());
    for (int row = 0; row < column.length(); row++) {
      rows.add(lost.get(row) ? missing : column.values().row(row).toByteArray());
    }
    return rows.toColumn();
  }
}
