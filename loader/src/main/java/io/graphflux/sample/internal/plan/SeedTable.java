package io.graphflux.sample.internal.plan;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Values;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A copy of a user's frame of seeds, which a plan names by its hash. Immutable. */
public final class SeedTable {
  public static final String SOURCE = "src";
  public static final String DESTINATION = "dst";
  public static final String TIME = "time";

  /** The start of the name of each column of supplied negatives. */
  public static final String NEGATIVES = "dst_neg";

  private final Frame frame;
  private final String hash;

  private SeedTable(Frame frame, String hash) {
    this.frame = frame;
    this.hash = hash;
  }

  /** Sorts the columns by name, since their order changes no batch. */
  public static SeedTable of(Frame rows) {
    Map<String, Column> columns = new TreeMap<>(rows.columns());
    columns.replaceAll(
        (name, column) -> column.lifetime() == Lifetime.COLLECTED ? column : column.copy());
    Sha256 hash = new Sha256().add(rows.length());
    columns.forEach(
        (name, column) -> {
          Names.check("column", name);
          add(hash.add(name).add(column.type().toString()), column.values());
        });
    return new SeedTable(Frame.of(rows.length(), columns), hash.finish());
  }

  private static void add(Sha256 hash, Values values) {
    if (values instanceof Rows rows) {
      IntStream.range(0, rows.chunkCount()).forEach(chunk -> hash.add(rows.chunk(chunk).buffer()));
      return;
    }
    for (long row = 0; row < values.count(); row++) {
      Region text = values.row(row);
      hash.add(text.size()).add(text.buffer());
    }
  }

  public Frame frame() {
    return frame;
  }

  /** Of names, types and values, and so the same however the table was sent or stored. */
  public String hash() {
    return hash;
  }
}
