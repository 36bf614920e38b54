package io.graphflux.files.internal.npy;

import io.graphflux.files.internal.ImportJob;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ColumnTypeJson;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Members;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Arrays that {@link NpyWriter} described in {@code meta.json}, which holds what a file's name and
 * dtype cannot. An ARRAY is a file's name without {@code .npy}; "ptr" and "present" are for lists.
 *
 * <pre>
 * {"graphflux_npy": 1,
 *  "nodes":     {TYPE: {"count", "columns", "splits": {NAME: ARRAY}, "ptr": ARRAY, "present": ARRAY}},
 *  "relations": {SOURCE:NAME:DESTINATION: {"edge_index": ARRAY, "columns", "splits", "ptr", "present"}},
 *  "graphs":    {"count", "columns", "labels", "splits"}}
 * columns, labels: {NAME: {"array": ARRAY, "dtype", "shape", "classes", "time_unit"}}
 * </pre>
 */
final class DescribedLayout {
  static final String MARK = "graphflux_npy";
  static final int VERSION = 1;

  private final NamedArrays arrays;
  private final ImportJob job;
  private final Map<String, Column> ptr = new LinkedHashMap<>();
  private final Map<String, Column> present = new LinkedHashMap<>();

  DescribedLayout(NamedArrays arrays, ImportJob job) {
    this.arrays = arrays;
    this.job = job;
  }

  void read(Json meta) {
    if (meta.get(MARK).int64() != VERSION) {
      throw new IllegalArgumentException("it was written by a newer GraphFlux");
    }
    Json list = meta.get("graphs");
    long graphs = list.optional(json -> json.get("count").count(NodeSet.MOST_NODES)).orElse(-1L);
    meta.get("nodes").map(json -> json).forEach((type, json) -> readNodes(type, json, graphs));
    meta.get("relations")
        .map(json -> json)
        .forEach((name, json) -> readEdges(Relation.parse(name), json, graphs));
    if (list.isPresent()) {
      Map<String, Column> columns = list.get("columns").map(this::column);
      Map<String, Column> labels = list.get("labels").map(this::column);
      columns.keySet().forEach(Names::checkColumn);
      labels.keySet().forEach(name -> Names.check("label", name));
      job.list(
          new Members(
              Frame.of(graphs, columns),
              labels,
              list.get("splits").map(json -> Column.of(array(json).ids())),
              ptr,
              present));
    }
    arrays.reportUnused(job::notice);
  }

  private void readNodes(String type, Json json, long graphs) {
    int count = (int) json.get("count").count(NodeSet.MOST_NODES);
    job.builder().nodes(type, count);
    json.get("columns")
        .map(this::column)
        .forEach((name, column) -> job.builder().nodeColumn(type, name, column));
    json.get("splits")
        .map(this::array)
        .forEach((name, array) -> job.builder().split(type, name, array.ids()));
    if (graphs >= 0) {
      ptr.put(type, ListArrays.ptr(array(json.get("ptr")), graphs, count));
      readPresence(type, json, graphs);
    }
  }

  private void readEdges(Relation relation, Json json, long graphs) {
    job.builder()
        .edges(
            relation,
            ends(json, 0, relation.source(), graphs),
            ends(json, 1, relation.destination(), graphs));
    json.get("columns")
        .map(this::column)
        .forEach((name, column) -> job.builder().edgeColumn(relation, name, column));
    json.get("splits")
        .optional(splits -> splits.map(this::edgeIds))
        .ifPresent(splits -> job.builder().splits(relation, splits));
    readPresence(relation.toString(), json, graphs);
  }

  private Column edgeIds(Json name) {
    NpyArray array = array(name);
    return as(ColumnType.of(ElementType.INT64), array, array.column());
  }

  private Column ends(Json relation, int end, String type, long graphs) {
    NpyArray edgeIndex = array(relation.get(Names.EDGE_INDEX));
    return graphs < 0
        ? edgeIndex.edgeEnds(end)
        : ListArrays.runningEnds(
            edgeIndex,
            end,
            array(relation.get("ptr")),
            Messages.named(ptr, type, "node type"),
            job.scratch());
  }

  private void readPresence(String type, Json json, long graphs) {
    json.get("present")
        .optional(this::array)
        .ifPresent(
            array ->
                present.put(
                    type,
                    as(ColumnType.of(ElementType.BOOL), array, array.column(graphs, "members"))));
  }

  private Column column(Json json) {
    NpyArray array = array(json.get("array"));
    return as(ColumnTypeJson.read(json), array, array.column());
  }

  private Column as(ColumnType type, NpyArray array, Column stored) {
    if (stored.type().element() != storedAs(type.element())
        || !stored.type().shape().equals(type.shape())) {
      throw array.bad(
          "it holds " + stored.type() + ", but meta.json says " + type + ". Fix one of them");
    }
    return job.scratch().column(type, stored.values());
  }

  private NpyArray array(Json name) {
    return arrays.get(name.text());
  }

  /** NumPy has no bfloat16, so its bits are kept as integers. */
  static ElementType storedAs(ElementType element) {
    return element == ElementType.BFLOAT16 ? ElementType.INT16 : element;
  }
}
