package io.graphflux.graph.internal;

import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.RowIds;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * Counts how often presampled batches reach each node, and picks the feature rows that are most
 * worth caching on a GPU.
 */
public final class HotRows {
  private static final int MOST_HITS = 255;

  private final GraphInfo graph;
  private final Map<Part, byte[]> hitsByType = new HashMap<>();

  public HotRows(GraphInfo graph) {
    this.graph = graph;
  }

  public void count(Part nodes, RowIds ids) {
    byte[] hits = hitsOf(nodes);
    for (int place = 0; place < ids.size(); place++) {
      int id = (int) ids.get(place);
      // A live graph may have grown since it was described.
      if (id < hits.length && Byte.toUnsignedInt(hits[id]) < MOST_HITS) {
        hits[id]++;
      }
    }
  }

  public boolean wasHit(Part nodes) {
    return histogram(nodes)[0] < hitsOf(nodes).length;
  }

  /**
   * The rows of these columns that were hit most, and together take at most so many bytes. A byte
   * that is held spares as many as its row has hits, so all columns share one threshold.
   *
   * @param overhead the bytes that a column's table takes beside its rows, by the number of nodes
   */
  public Map<ColumnRef, BitSet> choose(
      List<ColumnRef> columns, long room, LongUnaryOperator overhead) {
    long left = room;
    long[] bytesByHits = new long[MOST_HITS + 1];
    for (ColumnRef column : columns) {
      left -= overhead.applyAsLong(hitsOf(column.part()).length);
      long[] rows = histogram(column.part());
      Arrays.setAll(
          bytesByHits, hits -> bytesByHits[hits] + rows[hits] * column.type(graph).rowBytes());
    }
    int threshold = MOST_HITS;
    for (; threshold > 0 && bytesByHits[threshold] <= left; threshold--) {
      left -= bytesByHits[threshold];
    }
    Map<ColumnRef, BitSet> chosen = new LinkedHashMap<>();
    for (ColumnRef column : columns) {
      byte[] hits = hitsOf(column.part());
      int rowBytes = column.type(graph).rowBytes();
      BitSet rows = new BitSet(hits.length);
      for (int id = 0; id < hits.length; id++) {
        int count = Byte.toUnsignedInt(hits[id]);
        if (count > threshold) {
          rows.set(id);
        } else if (count == threshold && left >= rowBytes) {
          rows.set(id);
          left -= rowBytes;
        }
      }
      if (!rows.isEmpty()) {
        chosen.put(column, rows);
      }
    }
    return chosen;
  }

  private long[] histogram(Part nodes) {
    long[] rows = new long[MOST_HITS + 1];
    for (byte hits : hitsOf(nodes)) {
      rows[Byte.toUnsignedInt(hits)]++;
    }
    return rows;
  }

  private byte[] hitsOf(Part nodes) {
    return hitsByType.computeIfAbsent(nodes, absent -> new byte[(int) nodes.info(graph).count()]);
  }
}
