package io.graphflux.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;

/** A growing graph as plain lists, which makes random events and builds what they should give. */
final class GraphModel {
  private final Graph first;
  private final Random random;
  private final Map<String, List<Map<String, byte[]>>> nodes = new LinkedHashMap<>();
  private final Map<Relation, List<Edge>> edges = new LinkedHashMap<>();
  private final Map<Relation, Long> nextIds = new HashMap<>();

  private record Edge(long id, int source, int destination, Map<String, byte[]> row) {}

  /** A version, and the id that each of its edges has in the live graph. */
  record Rebuilt(Graph graph, Map<Relation, long[]> edgeIds) {}

  GraphModel(Graph first, long seed) {
    this.first = first;
    random = new Random(seed);
    PlainGraph plain = new PlainGraph(first);
    for (String type : plain.types()) {
      nodes.put(
          type,
          new ArrayList<>(
              IntStream.range(0, plain.count(type))
                  .mapToObj(id -> row(first.nodes(type), id))
                  .toList()));
    }
    for (Relation relation : plain.relations()) {
      edges.put(
          relation,
          new ArrayList<>(
              plain.edges(relation).stream()
                  .map(
                      edge ->
                          new Edge(
                              edge.id(),
                              edge.source(),
                              edge.destination(),
                              row(first.edges(relation), edge.id())))
                  .toList()));
      nextIds.put(relation, (long) edges.get(relation).size());
    }
  }

  private static Map<String, byte[]> row(Frame frame, long id) {
    Map<String, byte[]> row = new HashMap<>();
    frame.columns().forEach((name, column) -> row.put(name, column.values().row(id).toByteArray()));
    return row;
  }

  List<Event> events(boolean onlyAdding) {
    List<Event> events = new ArrayList<>();
    for (int left = random.nextInt(12); left > 0; left--) {
      Relation relation = any(List.copyOf(edges.keySet()));
      int kind = random.nextInt(onlyAdding ? 6 : 10);
      if (kind == 0) {
        String type = any(List.copyOf(nodes.keySet()));
        events.add(node(type, node(type, events)));
      } else if (kind < 6 || edges.get(relation).isEmpty()) {
        int source = node(relation.source(), events);
        int destination = node(relation.destination(), events);
        Edge edge =
            new Edge(
                nextIds.merge(relation, 1L, Long::sum) - 1, source, destination, new HashMap<>());
        edges.get(relation).add(edge);
        events.add(fill(about(Event::edge, relation, edge), first.edges(relation), edge.row, true));
      } else {
        events.add(change(relation, any(edges.get(relation)), kind));
      }
    }
    return events;
  }

  private Event change(Relation relation, Edge edge, int kind) {
    if (kind == 6) {
      edges
          .get(relation)
          .removeIf(each -> each.source == edge.source && each.destination == edge.destination);
      return about(Event::remove, relation, edge);
    }
    if (kind == 7) {
      edges.get(relation).remove(edge);
      return about(Event::remove, relation, edge).where("e_id", edge.id);
    }
    return fill(
        about(Event::update, relation, edge).where("e_id", edge.id),
        first.edges(relation),
        edge.row,
        false);
  }

  private Event about(BiFunction<String, String, Event> kind, Relation relation, Edge edge) {
    return kind.apply(
            key(relation.source(), edge.source), key(relation.destination(), edge.destination))
        .type(relation.toString());
  }

  private int node(String type, List<Event> events) {
    List<Map<String, byte[]>> all = nodes.get(type);
    if (!all.isEmpty() && random.nextInt(8) > 0) {
      return random.nextInt(all.size());
    }
    int id = all.size();
    Map<String, byte[]> row = new HashMap<>(Map.of("key", key(type, id).getBytes(UTF_8)));
    all.add(row);
    events.add(fill(Event.node(key(type, id)).type(type), first.nodes(type), row, true));
    return id;
  }

  private Event node(String type, int id) {
    return fill(
        Event.node(key(type, id)).type(type), first.nodes(type), nodes.get(type).get(id), false);
  }

  private String key(String type, int id) {
    return (first.nodes(type).columns().containsKey("key") ? "é" : "") + id;
  }

  /** Times are seldom updated, since one update takes every later draw off the usual way. */
  private Event fill(Event bare, Frame frame, Map<String, byte[]> row, boolean all) {
    Event event = bare;
    for (String name : frame.columns().keySet()) {
      ColumnType type = frame.column(name).type();
      if (name.equals("key") || (!all && random.nextInt(name.equals("time") ? 12 : 2) > 0)) {
        continue;
      }
      int[] values =
          random
              .ints(
                  type.width(),
                  name.equals("time") ? -2 : 0,
                  type.element() == ElementType.BOOL ? 2 : 6)
              .toArray();
      boolean text = type.element() == ElementType.TEXT;
      event =
          event.with(
              name, text ? "図" + values[0] : type.shape().isEmpty() ? (Object) values[0] : values);
      row.put(name, text ? ("図" + values[0]).getBytes(UTF_8) : bytes(type, values));
    }
    return event;
  }

  private static byte[] bytes(ColumnType type, int[] values) {
    ByteBuffer row = ByteBuffer.allocate(type.rowBytes()).order(ByteOrder.LITTLE_ENDIAN);
    for (int value : values) {
      switch (type.element()) {
        case FLOAT16 -> row.putShort(Float16.toFloat16(value));
        case BFLOAT16 -> row.putShort((short) (Float.floatToIntBits(value) >>> 16));
        case FLOAT32 -> row.putFloat(value);
        case FLOAT64 -> row.putDouble(value);
        case INT64 -> row.putLong(value);
        case INT32 -> row.putInt(value);
        case INT16 -> row.putShort((short) value);
        default -> row.put((byte) value);
      }
    }
    return row.array();
  }

  Rebuilt rebuild() {
    GraphBuilder builder = Graph.builder();
    nodes.forEach(
        (type, rows) -> {
          builder.nodes(type, rows.size());
          first
              .nodes(type)
              .columns()
              .forEach(
                  (name, column) ->
                      builder.nodeColumn(type, name, column(column.type(), name, rows)));
        });
    Map<Relation, long[]> ids = new HashMap<>();
    edges.forEach(
        (relation, list) -> {
          long[] own = list.stream().mapToLong(Edge::id).toArray();
          ids.put(relation, own);
          builder.edges(
              relation,
              list.stream().mapToInt(Edge::source).toArray(),
              list.stream().mapToInt(Edge::destination).toArray());
          List<Map<String, byte[]>> rows = list.stream().map(Edge::row).toList();
          first
              .edges(relation)
              .columns()
              .forEach(
                  (name, column) ->
                      builder.edgeColumn(relation, name, column(column.type(), name, rows)));
          for (String split : first.info().relations().get(relation).splits().keySet()) {
            builder.split(
                relation,
                split,
                Arrays.stream(first.split(relation, split).toLongArray())
                    .map(id -> Arrays.binarySearch(own, id))
                    .filter(row -> row >= 0)
                    .toArray());
          }
        });
    return new Rebuilt(builder.build(), ids);
  }

  private static Column column(ColumnType type, String name, List<Map<String, byte[]>> rows) {
    if (type.element() == ElementType.TEXT) {
      return Column.of(rows.stream().map(row -> new String(row.get(name), UTF_8)).toList());
    }
    ByteBuffer all = ByteBuffer.allocate(rows.size() * type.rowBytes());
    rows.forEach(row -> all.put(row.get(name)));
    return Column.of(type, all.flip());
  }

  private <T> T any(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
