package io.graphflux.files.internal.npy;

import io.graphflux.files.internal.Offsets;
import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;

/** The arrays of a list of graphs, in which edges' ends count from 0 in each graph. */
final class ListArrays {
  static final String NODE_PTR = "node_ptr";
  static final String EDGE_PTR = "edge_ptr";

  private ListArrays() {}

  /** Where each graph's nodes or edges start, as int64. */
  static Column ptr(NpyArray array, long graphs, long total) {
    Column starts = array.integers();
    try {
      Offsets.check(starts.rows(), graphs, total);
    } catch (IllegalArgumentException e) {
      throw array.bad(Messages.reason(e) + ", one for each graph and one more");
    }
    return Column.of(starts.toLongArray());
  }

  /** One end of every edge, as ids that run on from graph to graph. */
  static Column runningEnds(
      NpyArray edgeIndex, int end, NpyArray edgePtr, Column nodePtr, Scratch scratch) {
    Rows local = edgeIndex.edgeEnds(end).rows();
    Rows edgeStarts = ptr(edgePtr, nodePtr.length() - 1, local.count()).rows();
    Rows running = Rows.allocate(scratch, local.count(), Integer.BYTES);
    long edge = 0;
    for (long graph = 0; graph < nodePtr.length() - 1; graph++) {
      long first = nodePtr.rows().integer(graph);
      long nodes = nodePtr.rows().integer(graph + 1) - first;
      for (long last = edgeStarts.integer(graph + 1); edge < last; edge++) {
        long id = local.integer(edge);
        if (id < 0 || id >= nodes) {
          throw edgeIndex.bad(
              "edge "
                  + edge
                  + " has node "
                  + id
                  + ", but its graph, "
                  + graph
                  + ", has "
                  + nodes
                  + " nodes. Ends count from 0 in each graph");
        }
        running.putInteger(edge, first + id);
      }
    }
    return scratch.column(ColumnType.of(ElementType.INT32), running);
  }
}
