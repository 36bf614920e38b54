package io.graphflux.store.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts small parts of one type one after the other into a file. A file of its own would cost each
 * of them a footer, a block of the disk, a sync and a mapping.
 */
final class SharedFiles {
  private static final int LARGEST_PART = 64 << 10;
  private static final int FULL_FILE = 16 << 20;

  /** Writes a data file. */
  interface Sink {
    void write(String file, ColumnType type, Rows rows);
  }

  /** A part's rows in a shared file. */
  record Place(String file, @Json.Count(Integer.MAX_VALUE) long firstRow) {}

  private static final class Pending {
    final String file;
    final List<Rows> parts = new ArrayList<>();
    long rows;

    Pending(ColumnType type) {
      file = StoreFormat.newSharedFile(type.element().toString());
    }
  }

  private final Sink sink;
  private final Map<ColumnType, Pending> byType = new LinkedHashMap<>();

  SharedFiles(Sink sink) {
    this.sink = sink;
  }

  static boolean suit(Rows part) {
    return part.width() > 0 && part.byteSize() < LARGEST_PART;
  }

  /** The part stays readable until {@link #finish}. */
  Place add(ColumnType ownType, Rows part) {
    ColumnType type = ArrowFields.plain(ownType).asIndex(-1, false);
    Pending pending = byType.computeIfAbsent(type, Pending::new);
    Place place = new Place(pending.file, pending.rows);
    pending.parts.add(part);
    pending.rows += part.count();
    if (pending.rows * type.rowBytes() >= FULL_FILE) {
      write(type, pending);
      byType.remove(type);
    }
    return place;
  }

  void finish() {
    byType.forEach(this::write);
  }

  private void write(ColumnType type, Pending pending) {
    Region all = Space.COLLECTED.allocate(pending.rows * type.rowBytes());
    long at = 0;
    for (Rows part : pending.parts) {
      for (int i = 0; i < part.chunkCount(); i++) {
        Region chunk = part.chunk(i);
        all.put(at, chunk, 0, chunk.size());
        at += chunk.size();
      }
    }
    sink.write(pending.file, type, Rows.of(all, pending.rows, type.rowBytes()));
  }
}
