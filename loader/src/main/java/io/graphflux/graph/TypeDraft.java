package io.graphflux.graph;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.SplitEnd;
import java.util.LinkedHashMap;
import java.util.Map;

/** The columns and splits of a node type or relation while its graph is being built. */
abstract class TypeDraft {
  final Map<String, Column> columns = new LinkedHashMap<>();
  final Map<String, Column> splits = new LinkedHashMap<>();
  final Map<String, SplitEnd> splitEnds = new LinkedHashMap<>();

  void put(String name, Column column) {
    columns.put(name, column);
  }

  void putSplit(String name, Column ids) {
    splits.put(name, ids);
    splitEnds.remove(name);
  }

  void replaceSplits(Map<String, Column> all) {
    splits.clear();
    splits.putAll(all);
    splitEnds.clear();
  }

  void replaceSplitEnds(Map<String, SplitEnd> all) {
    splitEnds.clear();
    splitEnds.putAll(all);
  }
}
