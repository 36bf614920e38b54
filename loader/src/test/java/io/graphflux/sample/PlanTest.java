package io.graphflux.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Loader;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PlanTest {
  @Test
  void everyKeyIsASetting() throws IllegalAccessException {
    for (java.lang.reflect.Field field : PlanKey.class.getFields()) {
      if (field.get(null) instanceof PlanKey<?> key) {
        assertThat(Setting.parts(key.toString()))
            .containsExactly(new Setting.Part(null, key.name(), null));
      }
    }
  }

  @Test
  void everyFieldSurvivesJson() {
    for (Plan seeds :
        List.of(
            Plan.nodes(),
            Plan.nodes("val"),
            Plan.nodeIds(3, 3, 1),
            Plan.nodeKeys(List.of("é\n", "")))) {
      Plan plan =
          seeds
              .nodeType("paper")
              .fanout(-1, 0, 7)
              .replace(true)
              .batchSize(3)
              .columns("y", "x")
              .seed(Long.MIN_VALUE)
              .noShuffle()
              .dropLast(true);
      assertThat(Plan.fromJson(plan.toJson()))
          .isEqualTo(plan)
          .hasSameHashCodeAs(plan)
          .isNotEqualTo(seeds);
    }
    assertThat(Plan.fromJson(Plan.nodes().columns().toJson())).isNotEqualTo(Plan.nodes());
  }

  @Test
  void jsonHasSortedKeysAndNoDefaults() {
    assertThat(Plan.nodes().fanout(10, 10).batchSize(1024).shuffle(0).toJson())
        .isEqualTo("{\"version\":1}");
    assertThat(Plan.nodes("val").seed(4).columns("y", "x", "y").batchSize(2).toJson())
        .isEqualTo(
            "{\"batch_size\":2,\"columns\":[\"x\",\"y\"],\"seed\":4,\"seeds\":\"val\",\"version\":1}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {                           | not valid JSON
          ''                          | must be an object
          []                          | must be an object
          {"seed": 1, "seed": 2}      | not valid JSON
          {"fan_out": [1]}            | unknown key "fan_out"
          {"fanout": [1, "2"]}        | "fanout[1]" must be a whole number
          {"fanout": [-2]}            | -1 for all
          {"batch_size": 0}           | batch size
          {"batch_size": 4294967297}  | below 2^31
          {"seeds": "a", "ids": [1]}  | only one of
          {"version": 2}              | Upgrade GraphFlux
          """)
  void badJsonIsRefusedWithItsCause(String json, String cause) {
    assertThatThrownBy(() -> Plan.fromJson(json))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }

  static Stream<Arguments> misfits() {
    return Stream.of(
        Arguments.of(Plan.nodes("nope"), "no split \"nope\". There are: train"),
        Arguments.of(Plan.nodes().columns("nope"), "no column \"nope\""),
        Arguments.of(Plan.nodes().nodeType("nope"), "no node type \"nope\". There are: a, b"),
        Arguments.of(Plan.nodes("all"), "nodeType"),
        Arguments.of(Plan.nodeKeys(List.of("nope")).nodeType("a"), "\"nope\" is not a key"));
  }

  @ParameterizedTest
  @MethodSource("misfits")
  void aPlanThatDoesNotFitItsGraphIsRefusedAtOnce(Plan plan, String cause) {
    Graph graph = Graph.builder().nodes("a", 2).nodes("b", 2).split("a", "train", 1).build();
    assertThatThrownBy(() -> Loader.of(graph, plan))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void spellingOutTheDefaultsKeepsThePlansId() {
    Snapshot graph = new GraphSnapshot(Fixtures.ring(4));
    assertThat(Direct.check(Plan.nodes(), graph).id())
        .isEqualTo(
            Direct.check(Plan.nodes("all").nodeType("node").columns("y", "e_id"), graph).id())
        .isNotEqualTo(Direct.check(Plan.nodes().seed(1), graph).id());
  }
}
