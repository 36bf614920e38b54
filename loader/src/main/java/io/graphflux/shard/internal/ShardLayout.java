package io.graphflux.shard.internal;

import io.graphflux.draw.internal.EdgeView;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.Elements;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.ColumnRef;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Where each piece of a graph lies. Row r of anything (a node, an edge, a position in a split) is
 * row r / n of shard r % n, and a node's shard also has its edges. A shard is a folder of ordinary
 * stores, whose types are named by number.
 *
 * @param graph only its types, counts, columns and splits matter
 * @param outEdges whether nodes have their out-edges too
 */
public record ShardLayout(GraphInfo graph, int shardCount, boolean outEdges) {
  public static final int MOST_SHARDS = 4096;

  static final String NODES = "nodes";
  static final String EDGES = "edges";
  static final String ENDS = "ends";
  static final String SPLITS = "splits";
  static final String IN = "in";
  static final String OUT = "out";

  static final String ID = "id";
  static final String SOURCE = "source";
  static final String DESTINATION = "destination";

  /** A column of one of a shard's stores. */
  record Place(String store, String type, String column) {}

  public ShardLayout {
    checkCount(shardCount);
    if (graph.graphs().count() != 1
        || !graph.graphs().columns().isEmpty()
        || !graph.labels().isEmpty()) {
      throw new SettingException(
          "A list of graphs cannot be sharded. Leave out " + Setting.SHARDS + ".");
    }
    for (Part part : Part.all(graph)) {
      if ((part.info(graph).count() - 1) / shardCount >= NodeSet.MOST_NODES) {
        throw new SettingException(
            "A shard holds at most "
                + Messages.count(NodeSet.MOST_NODES)
                + " edges of "
                + part
                + ". Raise "
                + Setting.SHARDS
                + ".");
      }
    }
  }

  public static int checkCount(int shards) {
    return Messages.inRange("number of shards (" + Setting.SHARDS + ")", shards, 1, MOST_SHARDS);
  }

  public int shardOf(long row) {
    return (int) (row % shardCount);
  }

  int localRow(long row) {
    return Math.toIntExact(row / shardCount);
  }

  public long rowAt(int shard, long localRow) {
    return localRow * shardCount + shard;
  }

  /** How many of so many rows a shard has. */
  public int rowsIn(int shard, long count) {
    return Math.toIntExact((count + shardCount - 1 - shard) / shardCount);
  }

  /**
   * The columns of a relation that a draw may go by, which are therefore also kept beside each
   * node's edges.
   */
  public static List<String> drawColumns(TypeInfo edges) {
    return columns(edges, (name, type) -> type.element() != ElementType.TEXT && type.width() == 1);
  }

  /**
   * The columns of a node type that are kept beside each edge that leads to such a node: its dates,
   * one called time, and one that it was split by.
   */
  public static List<String> neighborTimes(TypeInfo nodes) {
    return columns(
        nodes,
        (name, type) ->
            Elements.holdsTimes(type)
                && (type.timeUnit().isPresent()
                    || name.equals("time")
                    || nodes.splitEnds().values().stream()
                        .anyMatch(end -> end.column().equals(name))));
  }

  private static List<String> columns(TypeInfo part, BiPredicate<String, ColumnType> wanted) {
    return part.columns().entrySet().stream()
        .filter(column -> wanted.test(column.getKey(), column.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  String typeOf(Part part) {
    int index = Part.all(graph).indexOf(part);
    if (index < 0) {
      throw new IllegalArgumentException("The graph has no " + Messages.quote(part) + ".");
    }
    return "p" + index;
  }

  /** A node's key keeps its name, so that its store indexes it. */
  Place placeOf(ColumnRef column) {
    return column.part() instanceof Part.Nodes
        ? new Place(NODES, typeOf(column.part()), column.name())
        : new Place(EDGES, typeOf(column.part()), edgeColumn(column.name()));
  }

  Place placeOfSplit(Part part, String split) {
    return new Place(
        SPLITS,
        typeOf(part)
            + "s"
            + new TreeSet<>(part.info(graph).splits().keySet()).headSet(split).size(),
        ID);
  }

  Place placeOfEnd(Relation relation, String end) {
    return new Place(ENDS, typeOf(new Part.Edges(relation)), end);
  }

  /** In a store of edges, a relation runs from all neighbours to the shard's own nodes. */
  Relation localRelation(Relation relation) {
    String type = typeOf(new Part.Edges(relation));
    return new Relation(type + "neighbor", "edge", type + "owner");
  }

  static String edgeColumn(String name) {
    return "edge." + name;
  }

  /** The later of an edge's time and its neighbour's. */
  static String laterColumn(String name) {
    return "later." + name;
  }

  /**
   * A view in the terms of a shard's store of edges.
   *
   * @throws IllegalArgumentException if shards lack what it needs
   */
  EdgeView localView(EdgeView view) {
    if (view.outward() && !outEdges) {
      throw new SettingException(
          "These shards have no out-edges, which walks and "
              + Setting.DIRECTION.to("out")
              + " follow. Import them with "
              + Setting.FORMATS.to("csc,csr")
              + ".");
    }
    neighborTime(view);
    String time = view.time();
    String weight = view.weight();
    return new EdgeView(
        localRelation(view.relation()),
        false,
        view.splits(),
        time == null ? null : edgeColumn(time),
        view.latest(),
        view.byTime(),
        view.hidesUndated(),
        weight == null ? null : edgeColumn(weight));
  }

  /** The column beside a shard's edges that has their neighbours' times, if the view reads any. */
  @Nullable String neighborTime(EdgeView view) {
    String time = view.time();
    if (time == null
        || !new Part.Nodes(view.neighborType()).info(graph).columns().containsKey(time)) {
      return null;
    }
    if (!neighborTimes(new Part.Nodes(view.neighborType()).info(graph)).contains(time)) {
      throw new SettingException(
          "On shards, the time of a node is a column of dates, or one called time. Import "
              + Messages.quote(time)
              + " with "
              + Setting.TABLE_TIME
              + ".");
    }
    return laterColumn(time);
  }
}
