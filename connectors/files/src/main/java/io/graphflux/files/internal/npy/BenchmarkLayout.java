package io.graphflux.files.internal.npy;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.Splits;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Setting;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The arrays in which the benchmark of heterophilous graphs is published.
 *
 * <pre>
 * edges                                   (edges, 2), each undirected edge once
 * node_features, node_labels              a row for each node
 * train_masks, val_masks, test_masks      (splits, nodes)
 * </pre>
 */
record BenchmarkLayout(NamedArrays arrays, ImportJob job) {
  private static final String EDGES = "edges";
  private static final String FEATURES = "node_features";
  private static final String LABELS = "node_labels";

  static boolean fits(NamedArrays arrays) {
    return arrays.has(EDGES) && arrays.has(FEATURES);
  }

  void read() {
    NpyArray features = arrays.get(FEATURES);
    long nodes = features.length();
    NpyArray edges = arrays.get(EDGES);
    job.builder()
        .nodeColumn(Names.FEATURES, features.column(nodes, "nodes"))
        .edges(Relation.DEFAULT, edges.endsOfPairs(0), edges.endsOfPairs(1));
    if (arrays.has(LABELS)) {
      job.builder().nodeColumn(Names.LABEL, arrays.get(LABELS).column(nodes, "nodes"));
    }
    for (String split : List.of(Names.TRAIN, Names.VAL, Names.TEST)) {
      if (arrays.has(split + "_masks")) {
        addSplits(split, arrays.get(split + "_masks"), nodes);
      }
    }
    job.undirectedByDefault(relation -> true);
    if (job.options().undirected == null) {
      job.notice(
          arrays.source()
              + ": this layout lists undirected edges one way. To keep them as listed, pass "
              + Setting.DIRECTED
              + ".");
    }
    arrays.reportUnused(job::notice);
  }

  private void addSplits(String split, NpyArray array, long nodes) {
    Column masks = array.column();
    if (array.rank() != 2
        || masks.type().width() != nodes
        || !masks.type().element().isInteger()
        || masks.length() > Splits.MOST_SPLITS) {
      throw array.bad(
          "masks are booleans of shape (k, "
              + nodes
              + "), with a row for each of at most "
              + Splits.MOST_SPLITS
              + " splits. Fix it, or take it out");
    }
    for (int row = 0; row < masks.length(); row++) {
      int mask = row;
      job.builder()
          .split(
              Graph.DEFAULT_TYPE,
              row == 0 ? split : "split" + row + "_" + split,
              IntStream.range(0, (int) nodes)
                  .filter(node -> Splits.isMarked(masks.getLong(mask, node)))
                  .toArray());
    }
    if (masks.length() > 1) {
      job.notice(
          arrays.source()
              + ": the rows of "
              + split
              + "_masks are the splits "
              + split
              + ", split1_"
              + split
              + " and so on.");
    }
  }
}
