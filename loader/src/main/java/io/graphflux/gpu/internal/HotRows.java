package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts how often some batches hit each node, and picks the rows that are most worth holding. */
final class HotRows {
  private static final int MOST_HITS = 255;

  private final Map<String, byte[]> hitsByType = new HashMap<>();

  HotRows(List<SampleField> columns, GraphInfo graph) {
    columns.forEach(
        column ->
            hitsByType.computeIfAbsent(
                column.owner(), type -> new byte[(int) new Part.Nodes(type).info(graph).count()]));
  }

  void count(SampleBlock sample) {
    hitsByType.forEach(
        (type, hits) -> {
          for (int id : sample.column(Scope.NODES, type, Names.NODE_ID).toIntArray()) {
            // A live graph may have grown since it was described.
            if (id < hits.length && Byte.toUnsignedInt(hits[id]) < MOST_HITS) {
              hits[id]++;
            }
          }
        });
  }

  boolean wasHit(SampleField column) {
    return histogram(column)[0] < hitsOf(column).length;
  }

  /**
   * The rows of these columns that were hit most, and together take at most so many bytes. A byte
   * that is held spares as many as its row has hits, so all columns share one threshold.
   */
  Map<SampleField, BitSet> choose(List<SampleField> columns, long room) {
    long left =
        room - columns.stream().mapToLong(column -> Table.overhead(hitsOf(column).length)).sum();
    long[] bytesByHits = new long[MOST_HITS + 1];
    for (SampleField column : columns) {
      long[] rows = histogram(column);
      Arrays.setAll(bytesByHits, hits -> bytesByHits[hits] + rows[hits] * column.type().rowBytes());
    }
    int threshold = MOST_HITS;
    for (; threshold > 0 && bytesByHits[threshold] <= left; threshold--) {
      left -= bytesByHits[threshold];
    }
    Map<SampleField, BitSet> chosen = new LinkedHashMap<>();
    for (SampleField column : columns) {
      byte[] hits = hitsOf(column);
      BitSet rows = new BitSet(hits.length);
      for (int id = 0; id < hits.length; id++) {
        int count = Byte.toUnsignedInt(hits[id]);
        if (count > threshold) {
          rows.set(id);
        } else if (count == threshold && left >= column.type().rowBytes()) {
          rows.set(id);
          left -= column.type().rowBytes();
        }
      }
      if (!rows.isEmpty()) {
        chosen.put(column, rows);
      }
    }
    return chosen;
  }

  private long[] histogram(SampleField column) {
    long[] rows = new long[MOST_HITS + 1];
    for (byte hits : hitsOf(column)) {
      rows[Byte.toUnsignedInt(hits)]++;
    }
    return rows;
  }

  private byte[] hitsOf(SampleField column) {
    return requireNonNull(hitsByType.get(column.owner()));
  }
}
