package io.graphflux.live.internal;

import io.graphflux.frame.Column;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.DamagedException;
import io.graphflux.live.internal.log.Commit;
import io.graphflux.live.internal.log.Section;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.overlay.Checkpoint;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import io.graphflux.store.internal.StoreFormat;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares a manifest's {@link Checkpoint} with the log and the stored graph, since one of format 3
 * has no checksum. A wrong floor or count would lose rows, or bring removed ones back.
 */
final class ManifestCheck {
  private final Path store;
  private final Checkpoint checkpoint;

  /** By part, column and id: the last value that the log gives it up to the floor. */
  private final Map<Cell, byte[]> updated = new HashMap<>();

  private record Cell(int part, int column, long id) {}

  /** Checks what can be checked without the log. */
  ManifestCheck(Path store, Checkpoint checkpoint, GraphInfo graph) {
    this.store = store;
    this.checkpoint = checkpoint;
    List<Part> parts = checkpoint.partsOf(graph);
    expect(parts.size() == checkpoint.ids().length, "\"ids\" does not fit the graph's types");
    for (int part = 0; part < parts.size(); part++) {
      TypeInfo stored = parts.get(part).info(graph);
      expect(
          stored.count() == checkpoint.ids()[part]
              || (stored.count() < checkpoint.ids()[part]
                  && stored.columns().containsKey(Table.IDS)),
          "\"ids\" does not fit the stored rows of " + parts.get(part));
    }
  }

  /** Sees each commit that is read, in order. */
  void see(Commit commit, State state) {
    List<Table> tables = state.tables;
    Version version = commit.version();
    if (version.commit() <= checkpoint.floor() && checkpoint.isOfFirstRelease()) {
      state.sectionsOf(commit).forEach(this::noteUpdates);
    }
    if (version.commit() == checkpoint.floor()) {
      for (Table table : tables) {
        expect(
            table instanceof NodeTable
                || table.storedRows == table.folded - version.removed(table.index),
            "\"floor\" and \"ids\" do not fit the log's removals from " + table.part);
      }
      updated.forEach((cell, value) -> checkStored(tables.get(cell.part), cell, value));
      updated.clear();
    }
    if (version.commit() == checkpoint.folded()) {
      expect(
          Arrays.equals(version.added(), checkpoint.ids()),
          "\"folded\" and \"ids\" do not fit the log's commit " + version.commit());
    }
  }

  private void noteUpdates(int part, Section section) {
    for (int column = 0; column < section.updates.size(); column++) {
      Section.Updates updates = section.updates.get(column);
      for (int i = 0; i < updates.ids().size(); i++) {
        updated.put(new Cell(part, column, updates.ids().get(i)), updates.rows().bytes(i));
      }
    }
  }

  private void checkStored(Table table, Cell cell, byte[] value) {
    Column stored = table.columns.get(cell.column).stored;
    expect(
        !table.isStored(cell.id)
            || Arrays.equals(stored.values().row(table.rowOf(cell.id)).toByteArray(), value),
        "\"floor\" does not fit the log's updates to " + table.part);
  }

  private void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new DamagedException(
          "The store is damaged: "
              + store.resolve(StoreFormat.MANIFEST)
              + ": "
              + otherwise
              + ". Restore the store, or copy it from a worker that follows it.",
          null);
    }
  }
}
