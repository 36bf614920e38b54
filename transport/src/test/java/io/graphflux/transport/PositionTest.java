package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Position;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.GraphList;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which positions resume: after each kind of change to the graph or the plan, locally and through a
 * worker.
 */
class PositionTest {
  private static final Relation BUYS = new Relation("user", "buys", "item");
  private static final List<String> STRUCTURE = List.of("edges", "items");
  private static final List<String> PARTS =
      List.of(
          "edges",
          "items",
          "x",
          "y",
          "amount",
          "w",
          "edge time",
          "node time",
          "user keys",
          "item keys",
          "shop keys",
          "train users",
          "val users",
          "train edges",
          "val edges",
          "test edges",
          "new column",
          "new text",
          "new split");
  private static final Plan USERS =
      Plan.nodes("train").nodeType("user").visible("all").columns().batchSize(1);

  /** Released positions must keep resuming. This one is never written again. */
  private static final String VERSION_1 =
      "{\"version\":1,\"epoch\":1,\"number\":2,\"plan\":\"b3c683ea5f772b35c3b0e3ade2307385\","
          + "\"reads\":\"e6d4aecaf14df14e2645f1f39e53c64e\",\"sampler\":1}";

  /** A graph in which the named part differs from that of all the others. */
  private static Graph graph(String changed) {
    ToIntFunction<String> d = part -> part.equals(changed) ? 1 : 0;
    int items = 3;
    GraphBuilder builder =
        Graph.builder()
            .nodes("item", items + d.applyAsInt("items"))
            .edges(BUYS, new int[] {0, 1, 2, 3}, new int[] {0, 1, 2, d.applyAsInt("edges")})
            .nodeColumn("user", "x", Column.of(new int[] {5, 6, 7, d.applyAsInt("x")}))
            .nodeColumn("user", "y", Column.of(new int[] {1, 2, 3, d.applyAsInt("y")}))
            .nodeColumn("user", "time", Column.of(new long[] {1, 2, 3, d.applyAsInt("node time")}))
            .nodeColumn(
                "user", "key", Column.of(List.of("a", "b", "c", "d" + d.applyAsInt("user keys"))))
            .nodeColumn("shop", "key", Column.of(List.of("s" + d.applyAsInt("shop keys"))))
            .edgeColumn(BUYS, "amount", Column.of(new int[] {1, 2, 3, d.applyAsInt("amount")}))
            .edgeColumn(BUYS, "w", Column.of(new double[] {1, 2, 3, d.applyAsInt("w")}))
            .edgeColumn(BUYS, "time", Column.of(new long[] {4, 5, 6, d.applyAsInt("edge time")}))
            .split("user", "train", 0, 1, 2 + d.applyAsInt("train users"))
            .split("user", "val", 2 + d.applyAsInt("val users"))
            .split(BUYS, "train", 0, 1 + d.applyAsInt("train edges"))
            .split(BUYS, "val", 2, d.applyAsInt("val edges"))
            .split(BUYS, "test", 3, d.applyAsInt("test edges"));
    return (switch (changed) {
          case "item keys" -> builder.nodeColumn("item", "key", Column.of(List.of("2", "1", "0")));
          case "new column" -> builder.nodeColumn("item", "z", Column.of(new int[items]));
          case "new text" -> builder.nodeColumn("item", "title", Column.of(List.of("p", "q", "r")));
          case "new split" -> builder.split("user", "extra", 1);
          default -> builder;
        })
        .build();
  }

  /** Each plan, and what it reads beside the graph's structure. */
  private static Map<Plan, String> plans() {
    Plan links = Plan.links(BUYS, "val").columns().batchSize(1);
    Column users = Column.of(List.of("a", "b"));
    Map<Plan, String> reads = new LinkedHashMap<>();
    reads.put(USERS, "train users");
    reads.put(USERS.columns("x", "amount", "e_id"), "train users,x,amount");
    reads.put(USERS.columns("key"), "train users,user keys,item keys,shop keys");
    reads.put(USERS.weight("w"), "train users,w");
    reads.put(USERS.time("time"), "train users,edge time,node time");
    reads.put(USERS.asOf(5), "train users,edge time,node time");
    reads.put(USERS.visible("train", "TEST"), "train users,train edges,test edges");
    reads.put(Plan.nodes("VAL").nodeType("user").visible("all").columns(), "val users");
    reads.put(
        Plan.nodes("all").nodeType("user").visible("all").batchSize(1),
        "x,y,amount,w,edge time,node time,new column");
    reads.put(Plan.nodeIds(1, 0).nodeType("user").visible("all").columns().batchSize(1), "");
    reads.put(
        Plan.nodeKeys(List.of("b", "a")).nodeType("user").visible("all").columns().batchSize(1),
        "user keys");
    reads.put(USERS.seedTable(Frame.of(2, Map.of("key", users))), "user keys");
    reads.put(links, "val edges,train edges");
    reads.put(links.negatives(1).columns("amount"), "val edges,train edges,amount");
    reads.put(Plan.links(BUYS, "test").columns().batchSize(1), "val edges,train edges,test edges");
    reads.put(
        links
            .visible("all")
            .seedTable(Frame.of(2, Map.of("src", users, "dst", Column.of(List.of("0", "1"))))),
        "user keys,item keys");
    return reads;
  }

  private record Saved(Position position, List<String> rest) {
    static Saved of(SampleSource source, Plan plan) {
      try (Loader loader = Loader.of(source, plan, Flow.defaults().threads(1))) {
        Position position =
            Position.fromJson(loader.map(0, batch -> batch.position().toJson()).blockFirst());
        return new Saved(position, resumed(loader, position));
      }
    }

    /** If it is accepted, the stream must go on as it would have. */
    boolean resumes(SampleSource source, Plan plan) {
      try (Loader loader = Loader.of(source, plan, Flow.defaults().threads(1))) {
        try {
          assertThat(resumed(loader, position)).as(plan.toJson()).isNotEmpty().isEqualTo(rest);
          return true;
        } catch (IllegalArgumentException e) {
          assertThat(e).hasMessageStartingWith("The position is of another");
          return false;
        }
      }
    }

    private static List<String> resumed(Loader loader, Position position) {
      List<String> digests = new ArrayList<>();
      loader.forEach(position, 2, batch -> digests.add(batch.digest()));
      return digests;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangeSpoilsAPositionExactlyIfItsPlanReadsThatPart(boolean throughWorker) {
    Map<Plan, Saved> saved = new HashMap<>();
    plans().keySet().forEach(plan -> saved.put(plan, Saved.of(SampleSource.of(graph("")), plan)));
    for (String part :
        throughWorker ? List.of("edges", "user keys", "val edges", "new column") : PARTS) {
      try (Graph graph = graph(part);
          Worker worker = Worker.start(graph, 0, Flow.defaults().threads(1))) {
        SampleSource source = throughWorker ? Workers.at(worker.address()) : SampleSource.of(graph);
        plans()
            .forEach(
                (plan, reads) ->
                    assertThat(saved.get(plan).resumes(source, plan))
                        .as("whether %s resumes after a change of %s", plan, part)
                        .isEqualTo(
                            !STRUCTURE.contains(part)
                                && !List.of(reads.split(",")).contains(part)));
      }
    }
  }

  @Test
  void aPositionOfWholeGraphsReadsTheirBoundsColumnsAndSplit() {
    Plan plan = Plan.graphs("train").batchSize(1).columns("y");
    GraphList list = list(2, 3);
    Saved saved = Saved.of(SampleSource.of(list.union()), plan);
    Predicate<GraphList> resumes = changed -> saved.resumes(SampleSource.of(changed.union()), plan);

    assertThat(resumes.test(list.withColumn("z", Column.of(new int[2])).withSplit("val", 0)))
        .isTrue();
    assertThat(resumes.test(list(3, 2))).isFalse();
    assertThat(resumes.test(list.withColumn("y", Column.of(new int[2])))).isFalse();
    assertThat(resumes.test(list.withSplit("train", 1, 0))).isFalse();
  }

  private static GraphList list(int first, int second) {
    return GraphList.of(
            List.of(Graph.builder().nodes(first).build(), Graph.builder().nodes(second).build()))
        .withColumn("y", Column.of(new int[] {1, 2}))
        .withSplit("train", 0, 1);
  }

  @ParameterizedTest
  @EnumSource(AdjacencyFormat.class)
  void savingTheGraphInAnyFormatSpoilsNoPosition(AdjacencyFormat format, @TempDir Path folder) {
    Store.save(graph(""), folder.resolve("store"), format);
    try (Graph stored = Store.open(folder.resolve("store"))) {
      assertThat(plans().keySet())
          .allMatch(
              plan ->
                  Saved.of(SampleSource.of(graph("")), plan)
                      .resumes(SampleSource.of(stored), plan));
    }
  }

  @Test
  void aPositionOfAnyOtherPlanIsRefused() {
    SampleSource source = SampleSource.of(graph(""));
    Saved saved = Saved.of(source, USERS);

    assertThat(
            List.of(
                USERS.seed(1),
                USERS.batchSize(2),
                USERS.fanout(3),
                USERS.noShuffle(),
                USERS.columns("x"),
                USERS.dropLast(true),
                USERS.replace(true),
                USERS.disjoint(true)))
        .noneMatch(plan -> saved.resumes(source, plan));
    assertThat(saved.resumes(source, USERS.fanout(10, 10).seed(0))).isTrue();
  }

  @Test
  void aReleasedPositionResumesAlsoUnderAnotherSamplerVersion() {
    Plan plan = USERS.columns("x", "amount").weight("w").time("time").visible("train");
    try (Loader loader = Loader.of(graph(""), plan)) {
      assertThat(loader.position(1, 2)).isEqualTo(Position.fromJson(VERSION_1));
      assertThat(loader.position(1, 2).toJson()).endsWith("\"checksum\":\"07e659ef\"}");
      for (String json :
          List.of(VERSION_1, VERSION_1.replace("\"sampler\":1", "\"sampler\":99,\"new\":0"))) {
        List<String> places = new ArrayList<>();
        loader.forEach(
            Position.fromJson(json), 3, batch -> places.add(batch.epoch() + ":" + batch.number()));
        assertThat(places).containsExactly("1:2", "2:0", "2:1", "2:2");
      }
    }
  }

  @Test
  void aDamagedPositionIsRefusedInOneLine() {
    try (Loader loader = Loader.of(graph(""), USERS)) {
      String json = loader.position(1, 2).toJson();
      List<String> damaged =
          new ArrayList<>(List.of("null", "[]", json + json, "[".repeat(100_000)));
      IntStream.range(0, json.length()).forEach(length -> damaged.add(json.substring(0, length)));
      for (String key : List.of("version", "epoch", "number", "plan", "reads", "sampler")) {
        damaged.add(json.replace(key, "other"));
        for (String value : List.of("null", "\"1\"", "1.5", "[]", "99999999999999999999", "-1")) {
          damaged.add(json.replaceFirst("(\"" + key + "\":)[^,}]+", "$1" + value));
        }
      }
      damaged.add(json.replace("\"number\":2", "\"number\":1"));
      damaged.add(new Position(1, 4, loader.position(0, 0).identity()).toJson());

      damaged.forEach(
          text ->
              assertThatThrownBy(() -> loader.resume(Position.fromJson(text), 9), "%.200s", text)
                  .isInstanceOf(IllegalArgumentException.class)
                  .message()
                  .hasLineCount(1)
                  .containsAnyOf("position", "no batch 1:4"));
      assertThatThrownBy(() -> Position.fromJson(json.replace("\"version\":2", "\"version\":3")))
          .hasMessageContainingAll("version 3", "Upgrade");
    }
  }
}
