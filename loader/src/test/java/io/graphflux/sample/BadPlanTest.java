package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.stream.Loader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A plan that does not fit is refused before its first batch, in a line that names the field. */
class BadPlanTest {
  private static final Relation BUYS = new Relation("user", "buys", "item");
  private static final Relation LIKE = new Relation("item", "like", "item");
  private static final Relation NOPE = new Relation("user", "nope", "item");
  private static final Plan USERS = Plan.nodes("all").nodeType("user");
  private static final Plan LINKS = Plan.links(BUYS);
  private static final Column ZERO = Column.of(new int[1]);
  private static final Column WORD = Column.of(List.of("nope"));

  private final Graph graph =
      Graph.builder()
          .nodeColumn("user", "age", Column.of(new int[2]))
          .edges(BUYS, new int[] {0, 1}, new int[] {1, 0})
          .edgeColumn(BUYS, "time", Column.of(new long[2]))
          .edgeColumn(BUYS, "w", Column.of(new float[2]))
          .edgeColumn(BUYS, "vector", Column.of(new int[4], 2))
          .edgeColumn(BUYS, "note", Column.of(List.of("a", "b")))
          .edges(LIKE, new int[] {0}, new int[] {1})
          .build();

  private static Arguments bad(Plan plan, String words) {
    return Arguments.of(plan, words);
  }

  private static Plan rows(Plan plan, Map<String, Column> columns) {
    return plan.seedTable(Frame.of(1, columns));
  }

  static Stream<Arguments> neighborhoods() {
    return Stream.of(
        bad(USERS.nodeType("nope"), "nodeType nope"),
        bad(USERS.columns("nope"), "columns nope"),
        bad(USERS.fanout(NOPE, 1, 1), "fanout nope"),
        bad(USERS.fanout(BUYS, 1, 1).fanout(LIKE, 1), "fanout length"),
        bad(USERS.fanout(1, 1, 1).fanout(BUYS, 1), "fanout length"),
        bad(USERS.fanout(BUYS, 1), "fanout length"),
        bad(USERS.weight("nope"), "weight nope"),
        bad(USERS.weight("age"), "weight age"),
        bad(USERS.weight("note"), "weight note"),
        bad(USERS.weight("vector"), "weight vector"),
        bad(USERS.weight("w").labor(true), "weight labor"),
        bad(USERS.labor(true).replace(true), "labor replace"),
        bad(USERS.laborCandidates(8), "laborCandidates labor"),
        bad(USERS.visible("nope"), "visible nope"));
  }

  static Stream<Arguments> times() {
    return Stream.of(
        bad(LINKS.time("nope"), "time nope"),
        bad(LINKS.time("w"), "time float32"),
        bad(LINKS.time("note"), "time note"),
        bad(LINKS.time("vector"), "time vector"),
        bad(USERS.time("time"), "time asOf"),
        bad(LINKS.mostRecent(true), "mostRecent time"),
        bad(LINKS.timeWindow(3), "timeWindow"),
        bad(LINKS.inclusive(true), "inclusive"),
        bad(LINKS.time("time").timeWindow(-1), "timeWindow"),
        bad(LINKS.time("time").timeWindow(Duration.ofDays(1)), "timeWindow"),
        bad(LINKS.asOf(Instant.EPOCH), "asOf"),
        bad(LINKS.time("time").mostRecent(true).replace(true), "mostRecent replace"),
        bad(LINKS.time("time").mostRecent(true).weight("w"), "mostRecent weight"),
        bad(LINKS.time("time").mostRecent(true).labor(true), "mostRecent labor"));
  }

  static Stream<Arguments> linksAndGraphs() {
    return Stream.of(
        bad(Plan.links(NOPE), "Plan.links nope"),
        bad(Plan.links(BUYS, "nope"), "Plan.nodes/links/graphs nope"),
        bad(LINKS.reverse(NOPE), "reverse nope"),
        bad(LINKS.reverse(LIKE), "reverse like"),
        bad(LINKS.nodeType("user"), "nodeType"),
        bad(LINKS.negativeMode(NegativeMode.TRIPLET), "negatives"),
        bad(
            LINKS
                .seedTable(
                    Frame.of(
                        200,
                        Map.of("src", Column.of(new int[200]), "dst", Column.of(new int[200]))))
                .negatives(1 << 20),
            "negatives batchSize"),
        bad(USERS.negatives(1), "negatives Plan.links"),
        bad(USERS.keepSupervision(true), "keepSupervision Plan.links"),
        bad(USERS.reverse(LIKE), "reverse Plan.links"),
        bad(Plan.graphs("all").fanout(3), "fanout"),
        bad(Plan.graphs("all").time("time"), "time"),
        bad(Plan.graphs("all").negatives(1), "negatives"));
  }

  static Stream<Arguments> seedTables() {
    return Stream.of(
        bad(rows(USERS, Map.of("id", ZERO)), "seedTable key"),
        bad(rows(USERS, Map.of("key", WORD)), "seedTable nope"),
        bad(rows(USERS, Map.of("key", Column.of(new int[] {7}))), "seedTable 7"),
        bad(rows(USERS, Map.of("key", Column.of(new float[1]))), "seedTable key"),
        bad(rows(USERS, Map.of("key", ZERO, "input_id", ZERO)), "input_id"),
        bad(rows(USERS, Map.of("key", ZERO, "time", WORD)).time("time"), "time text"),
        bad(rows(LINKS, Map.of("src", ZERO)), "seedTable dst"),
        bad(rows(LINKS, Map.of("src", ZERO, "dst", WORD)), "seedTable nope"),
        bad(rows(LINKS, Map.of("src", ZERO, "dst", ZERO, "dst_neg", WORD)), "seedTable nope"),
        bad(
            rows(LINKS, Map.of("src", ZERO, "dst", ZERO, "dst_neg", ZERO)).negatives(1),
            "negatives dst_neg"),
        bad(
            rows(LINKS, Map.of("src", ZERO, "dst", ZERO, "edge_label", ZERO)).negatives(1),
            "seedTable edge_label negatives"),
        bad(
            rows(LINKS, Map.of("src", ZERO, "dst", ZERO, "edge_label", ZERO, "dst_neg", ZERO)),
            "seedTable edge_label dst_neg"),
        bad(Plan.fromJson(rows(USERS, Map.of("key", ZERO)).toJson()), "seedTable"));
  }

  @ParameterizedTest
  @MethodSource({"neighborhoods", "times", "linksAndGraphs", "seedTables"})
  void theErrorNamesTheField(Plan plan, String words) {
    assertThatThrownBy(() -> Loader.of(graph, plan).close(), "%s", plan)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(words.split(" "))
        .hasMessageNotContaining("\n");
  }

  @Test
  void asOfNeedsAColumnOfTimes() {
    assertThatThrownBy(() -> Loader.of(Fixtures.ring(3), Plan.nodes().asOf(3)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("asOf");
  }
}
