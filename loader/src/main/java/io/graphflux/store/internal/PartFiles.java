package io.graphflux.store.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.ColumnType;
import io.graphflux.internal.Json;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Values;
import java.util.Map;

/** Decides which file each part of one commit lies in, and has the new ones written. */
final class PartFiles {
  /** So many parts have a file of their own, however small they are. */
  private static final int MOST_APART = 64;

  /** Writes a data file of one column. */
  interface Sink {
    FileReceipt write(String file, String column, ColumnType type, Values values);
  }

  private final Map<Values, String> existing;
  private final Json existingReceipts;
  private final Sink sink;
  private final ObjectNode receipts = Json.newObject();
  private final SharedFiles shared =
      new SharedFiles((file, type, rows) -> write(file, "values", type, rows));
  private int parts;

  /** A part that came from a file of its own keeps that, if the file has a receipt. */
  PartFiles(Map<Values, String> existing, Json existingReceipts, Sink sink) {
    this.existing = existing;
    this.existingReceipts = existingReceipts;
    this.sink = sink;
  }

  /** What the manifest says of where a part is: a file's name, or a place in a shared file. */
  JsonNode placeOf(String owner, String name, ColumnType type, Values values) {
    parts++;
    String file = existing.get(values);
    // A shared file is not kept, since it may hold parts that are gone.
    if (file != null && !StoreFormat.isSharedFile(file) && existingReceipts.get(file).isPresent()) {
      receipts.set(file, existingReceipts.get(file).node());
    } else if (parts > MOST_APART && values instanceof Rows rows && SharedFiles.suit(rows)) {
      return Json.write(shared.add(type, rows));
    } else {
      file = StoreFormat.newDataFile(owner + "." + name);
      write(file, name, type, values);
    }
    return Json.tree(file);
  }

  /** Writes what is left, and gives the receipt of each file by name. */
  ObjectNode finish() {
    shared.finish();
    return receipts;
  }

  private void write(String file, String column, ColumnType type, Values values) {
    receipts.set(file, Json.write(sink.write(file, column, type, values)));
  }
}
