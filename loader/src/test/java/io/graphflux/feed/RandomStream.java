package io.graphflux.feed;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Random events in two relations, with late ones, updates and removals, and a slow model of what a
 * seed may see of them.
 */
final class RandomStream {
  static final Relation PAYS = Relation.parse("node:pays:node");
  static final Relation KNOWS = Relation.parse("node:knows:node");
  static final long MISSING = -1;

  final List<Step> steps = new ArrayList<>();

  private final Map<String, Row> nodes = new HashMap<>();
  private final List<Edge> edges = new ArrayList<>();
  private final Map<String, List<Edge>> inEdges = new HashMap<>();
  private final int keys;
  private long now;
  private long watermark;

  /** {@code edge} or {@code key} is what it adds or, for a node, updates. */
  record Step(Event event, long time, Edge edge, String key) {}

  /** The values that one event gave. */
  private record Given(int step, long time, Map<String, Long> values) {}

  private record Row(int step, Map<String, Long> first, List<Given> updates) {
    long at(String column, int before, long time) {
      long value = first.getOrDefault(column, MISSING);
      for (Given update : updates) {
        value =
            update.step < before && update.time < time
                ? update.values.getOrDefault(column, value)
                : value;
      }
      return value;
    }
  }

  static final class Edge {
    final Relation relation;
    final String source;
    final String destination;
    final long id;
    private final Row row;
    private int removedAt = Integer.MAX_VALUE;

    private Edge(Relation relation, String source, String destination, long id, Row row) {
      this.relation = relation;
      this.source = source;
      this.destination = destination;
      this.id = id;
      this.row = row;
    }
  }

  private final Map<Relation, Long> ids = new HashMap<>();

  RandomStream(int keys) {
    this.keys = keys;
    nodes.put("n0", new Row(-1, Map.of("time", 0L, "x", 0L), new ArrayList<>()));
  }

  /** One node and no edge. */
  static LiveGraph open(Path store, Retention retention) {
    GraphBuilder builder = Graph.builder().nodeColumn("key", Column.of(List.of("n0")));
    Stream.of("time", "x", "y").forEach(name -> builder.nodeColumn(name, Column.of(new long[1])));
    for (Relation relation : List.of(PAYS, KNOWS)) {
      builder.edges(relation, new int[0], new int[0]);
      Stream.of("time", "w")
          .forEach(name -> builder.edgeColumn(relation, name, Column.of(new long[0])));
    }
    try (Graph graph = builder.build()) {
      Store.save(graph, store);
    }
    return LiveGraph.open(store, retention);
  }

  List<Event> events() {
    return steps.stream().map(Step::event).toList();
  }

  /** Events from {@code changedFrom} on in time have other values, and all else is the same. */
  RandomStream add(long seed, int count, long changedFrom) {
    Random random = new Random(Mix.scramble(seed));
    for (int i = 0; i < count; i++) {
      now += random.nextInt(3);
      long time = random.nextInt(5) == 0 ? Math.max(1, now - random.nextInt(40)) : now + 1;
      boolean isDated = random.nextBoolean();
      long value = random.nextInt(1000);
      LongUnaryOperator valueAt = when -> when >= changedFrom ? value + 1000 : value;
      int kind = random.nextInt(10);
      Edge old = edges.isEmpty() ? null : edges.get(random.nextInt(edges.size()));
      if (kind < 2) {
        node("n" + random.nextInt(keys), isDated || kind == 0, time, valueAt);
      } else if (kind > 3 || old == null || old.removedAt < steps.size()) {
        String source = "n" + random.nextInt(keys);
        edge(kind % 3 == 0 ? KNOWS : PAYS, source, "n" + random.nextInt(keys), time, valueAt);
      } else if (kind == 2) {
        Event event = Event.update(old.source, old.destination).where("e_id", old.id);
        Given given = give("w", isDated, time, valueAt);
        old.row.updates.add(given);
        steps.add(new Step(with(event.type(old.relation.name()), given), given.time, null, null));
      } else {
        old.removedAt = steps.size();
        Event event = Event.remove(old.source, old.destination).where("e_id", old.id);
        steps.add(new Step(event.type(old.relation.name()), watermark, null, null));
      }
    }
    return this;
  }

  private Given give(String column, boolean isDated, long time, LongUnaryOperator valueAt) {
    watermark = isDated ? Math.max(watermark, time) : watermark;
    return isDated
        ? new Given(steps.size(), time, Map.of(column, valueAt.applyAsLong(time), "time", time))
        : new Given(steps.size(), watermark, Map.of(column, valueAt.applyAsLong(watermark)));
  }

  private static Event with(Event bare, Given given) {
    Event event = bare;
    for (Map.Entry<String, Long> value : given.values.entrySet()) {
      event = event.with(value.getKey(), value.getValue());
    }
    return event;
  }

  private void node(String key, boolean isDated, long time, LongUnaryOperator valueAt) {
    // A seed's own nodes are in its batch whatever their time, so what they come with stays the
    // same.
    Given given =
        nodes.containsKey(key)
            ? give("x", isDated, time, valueAt)
            : give("x", true, time, when -> when);
    if (nodes.putIfAbsent(key, new Row(steps.size(), given.values, new ArrayList<>())) != null) {
      nodes.get(key).updates.add(given);
    }
    long seedTime = nodes.get(key).at("time", steps.size() + 1, Long.MAX_VALUE);
    steps.add(new Step(with(Event.node(key), given), seedTime, null, key));
  }

  private void edge(
      Relation relation, String from, String to, long time, LongUnaryOperator valueAt) {
    Given given = give("w", true, time, valueAt);
    Stream.of(from, to)
        .forEach(
            key ->
                nodes.putIfAbsent(
                    key, new Row(steps.size(), Map.of("time", time), new ArrayList<>())));
    Edge edge =
        new Edge(
            relation,
            from,
            to,
            ids.merge(relation, 1L, Long::sum) - 1,
            new Row(steps.size(), given.values, new ArrayList<>()));
    edges.add(edge);
    inEdges.computeIfAbsent(to, absent -> new ArrayList<>()).add(edge);
    steps.add(new Step(with(Event.edge(from, to).type(relation.name()), given), time, edge, null));
  }

  /** The step at which a node came. */
  int arrivalOf(String key) {
    return nodes.get(key).step;
  }

  boolean existed(String key, int before, long time) {
    return arrivalOf(key) < before && nodes.get(key).at("time", before, time) < time;
  }

  List<Edge> edgesInto(String key, int before, long time) {
    return inEdges.getOrDefault(key, List.of()).stream()
        .filter(edge -> edge.row.step < before && edge.removedAt >= before)
        .filter(
            edge -> edge.row.at("time", before, time) < time && existed(edge.source, before, time))
        .toList();
  }

  /** All within two hops that had arrived before a step, and had happened before a time. */
  Set<String> past(List<String> seeds, int before, long time) {
    Set<String> seen = new TreeSet<>();
    List<String> reached = seeds;
    for (int hop = 0; hop <= 2; hop++) {
      for (String key : reached) {
        Row row = nodes.get(key);
        seen.add(key + " " + row.at("x", before, time) + " " + row.at("time", before, time));
      }
      List<Edge> into =
          hop == 2
              ? List.of()
              : reached.stream().flatMap(key -> edgesInto(key, before, time).stream()).toList();
      into.forEach(
          edge ->
              seen.add(
                  edge.relation.name()
                      + edge.id
                      + " "
                      + edge.row.at("w", before, time)
                      + " "
                      + edge.row.at("time", before, time)));
      reached = into.stream().map(edge -> edge.source).distinct().toList();
    }
    return seen;
  }

  /** By seed, what a batch shows it, in the words of {@link #past}. */
  static List<Set<String>> shown(Batch batch) {
    List<Set<String>> seen =
        Stream.<Set<String>>generate(TreeSet::new).limit(batch.seeds().length()).toList();
    Frame nodes = batch.nodes();
    int[] seedRows = nodes.column("batch").toIntArray();
    for (int node = 0; node < seedRows.length; node++) {
      seen.get(seedRows[node]).add(nodes.column("key").getText(node) + values(nodes, "x", node));
    }
    for (Relation relation : List.of(PAYS, KNOWS)) {
      Frame edges = batch.edges(relation);
      Column ends = batch.edgeIndex(relation);
      for (int edge = 0; edge < edges.length(); edge++) {
        seen.get(seedRows[(int) ends.getLong(1, edge)])
            .add(relation.name() + edges.column("e_id").getLong(edge) + values(edges, "w", edge));
      }
    }
    return seen;
  }

  private static String values(Frame rows, String column, int row) {
    return " " + rows.column(column).getLong(row) + " " + rows.column("time").getLong(row);
  }
}
