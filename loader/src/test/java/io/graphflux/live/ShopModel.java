package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Mix;
import io.graphflux.store.Store;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Random events for customers who pay shops, and a slow model of the graph that they make. Every
 * key and value names its node, so that a search of the bytes can find it.
 */
final class ShopModel {
  static final Relation PAYS = Relation.parse("user:pays:shop");
  static final Relation KNOWS = Relation.parse("user:knows:user");

  private final Random random;
  private Shape shape = new Shape(false, false);
  private Map<String, Node> nodes = new LinkedHashMap<>();
  private List<Edge> edges = new ArrayList<>();
  private long now = 10;

  private record Shape(boolean hasScore, boolean hasKnows) {}

  private record Node(String type, String note, long number, String kind, long score) {}

  private record Edge(
      Relation relation, String source, String destination, long time, String memo) {}

  ShopModel(long seed) {
    random = new Random(Mix.scramble(seed));
    nodes.put(user(0), new Node("user", "note of " + user(0), numberOf(user(0)), "plain", -1));
    nodes.put("shop0", new Node("shop", "", -1, "", -1));
  }

  static String user(int number) {
    return "<user" + number + ">";
  }

  /** Large enough to be the latest of its column at times, as a watermark would keep it. */
  static long numberOf(String key) {
    return Mix.scramble(key.hashCode()) >>> 2;
  }

  static void save(Path store) {
    ByteBuffer plain = ByteBuffer.allocate(Long.BYTES);
    try (Graph graph =
        Graph.builder()
            .nodeColumn("user", "key", Column.of(List.of(user(0))))
            .nodeColumn("user", "note", Column.of(List.of("note of " + user(0))))
            .nodeColumn("user", "number", Column.of(new long[] {numberOf(user(0))}))
            .nodeColumn(
                "user",
                "kind",
                Column.of(ColumnType.of(ElementType.INT64).withClasses(List.of("plain")), plain))
            .split("user", "first", 0)
            .nodeColumn("shop", "key", Column.of(List.of("shop0")))
            .edges(PAYS, new int[0], new int[0])
            .edgeColumn(PAYS, "time", Column.of(new long[0]))
            .edgeColumn(PAYS, "memo", Column.of(List.<String>of()))
            .build()) {
      Store.save(graph, store);
    }
  }

  /** The next addition to the shape, which the model then has. */
  Alteration[] reshape() {
    if (!shape.hasScore) {
      shape = new Shape(true, false);
      return new Alteration[] {
        Alteration.addColumn("user", "score", ColumnType.of(ElementType.INT64))
      };
    }
    shape = new Shape(true, true);
    return new Alteration[] {
      Alteration.addColumn("knows", "time", ColumnType.of(ElementType.INT64)),
      Alteration.addColumn("knows", "memo", ColumnType.of(ElementType.TEXT)),
      Alteration.addRelation(KNOWS),
      Alteration.addNodeType("device")
    };
  }

  /** Events and groups. One group in three ends in a bad event, and does nothing. */
  List<Event> events(int count) {
    List<Event> events = new ArrayList<>();
    while (events.size() < count) {
      if (random.nextInt(4) > 0) {
        events.add(event());
        continue;
      }
      Map<String, Node> nodesBefore = new LinkedHashMap<>(nodes);
      List<Edge> edgesBefore = new ArrayList<>(edges);
      List<Event> group =
          new ArrayList<>(Stream.generate(this::event).limit(1 + random.nextInt(5)).toList());
      if (random.nextInt(3) == 0) {
        group.add(Event.node(user(1)).type("user").with("kind", "never").with("number", "bad"));
        nodes = nodesBefore;
        edges = edgesBefore;
      }
      events.add(Event.group(group));
    }
    return events;
  }

  private Event event() {
    String user = user(random.nextInt(14));
    int kind = random.nextInt(12);
    if (kind == 0 && nodes.containsKey(user)) {
      delete(user);
      return Event.delete(user).type("user");
    }
    bring(user, "user");
    if (kind < 4) {
      Node node =
          new Node(
              "user",
              now + " of " + user,
              numberOf(user),
              "kind-" + random.nextInt(6),
              shape.hasScore ? now : -1);
      nodes.put(user, node);
      Event event =
          Event.node(user)
              .type("user")
              .with("note", node.note)
              .with("number", node.number)
              .with("kind", node.kind);
      return shape.hasScore ? event.with("score", node.score) : event;
    }
    Relation relation = shape.hasKnows && kind < 7 ? KNOWS : PAYS;
    String other = relation.equals(KNOWS) ? user(random.nextInt(14)) : "shop" + random.nextInt(5);
    bring(other, relation.destination());
    Edge edge = new Edge(relation, user, other, now++, "memo of " + user + other);
    edges.add(edge);
    return Event.edge(user, other)
        .type(relation.name())
        .with("time", edge.time)
        .with("memo", edge.memo);
  }

  private void bring(String key, String type) {
    nodes.putIfAbsent(key, new Node(type, "", -1, "", -1));
  }

  void delete(String key) {
    nodes.remove(key);
    edges.removeIf(edge -> edge.source.equals(key) || edge.destination.equals(key));
  }

  /** The graph in the words of {@link #describe(Graph)}. */
  List<String> describe() {
    List<String> lines = new ArrayList<>();
    nodes.forEach(
        (key, node) ->
            lines.add(
                node.type.equals("user")
                    ? String.join(
                        "|",
                        key,
                        node.note,
                        "" + node.number,
                        node.kind,
                        shape.hasScore ? "" + node.score : "")
                    : key));
    edges.forEach(
        edge ->
            lines.add(
                String.join(
                    "|",
                    edge.relation.name(),
                    edge.source,
                    edge.destination,
                    "" + edge.time,
                    edge.memo)));
    lines.add("relations " + (shape.hasKnows ? 2 : 1));
    Collections.sort(lines);
    return lines;
  }

  static List<String> describe(Graph graph) {
    List<String> lines = new ArrayList<>();
    Frame users = graph.nodes("user");
    for (int row = 0; row < users.length(); row++) {
      Column kinds = users.column("kind");
      lines.add(
          String.join(
              "|",
              users.column("key").getText(row),
              users.column("note").getText(row),
              "" + users.column("number").getLong(row),
              kinds.getLong(row) < 0 ? "" : kinds.type().classes().get((int) kinds.getLong(row)),
              users.columns().containsKey("score") ? "" + users.column("score").getLong(row) : ""));
    }
    LongStream.range(0, graph.nodes("shop").length())
        .forEach(row -> lines.add(graph.nodes("shop").column("key").getText(row)));
    for (Relation relation : graph.info().relations().keySet()) {
      Frame rows = graph.edges(relation);
      for (int row = 0; row < rows.length(); row++) {
        lines.add(
            String.join(
                "|",
                relation.name(),
                graph
                    .nodes(relation.source())
                    .column("key")
                    .getText(graph.sources(relation).getLong(row)),
                graph
                    .nodes(relation.destination())
                    .column("key")
                    .getText(graph.destinations(relation).getLong(row)),
                "" + rows.column("time").getLong(row),
                rows.column("memo").getText(row)));
      }
    }
    lines.add("relations " + graph.info().relations().size());
    assertThat(users.column("kind").type().classes()).doesNotContain("never");
    Collections.sort(lines);
    return lines;
  }
}
