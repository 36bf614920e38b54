package io.graphflux.sample;

import static io.graphflux.Fixtures.hexRows;
import static io.graphflux.sample.Referee.ints;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.sample.OracleRules.Seed;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a link batch's negatives and index fields, and starts the oracle's walk at its ends. */
record LinkReferee(OracleRules rules, Batch batch, List<Seed> seeds, Consumer<String> met) {
  private record End(String type, int seedRow, int node) {}

  void check(OracleWalk walk) {
    int count = seeds.size();
    int each = rules.spec.get(PlanKey.NEGATIVES) + seeds.get(0).negatives().size();
    List<Integer> positions = positions(each);
    assertThat(positions).hasSize(count * (2 + each));

    List<End> ends = new ArrayList<>();
    IntStream.range(0, count)
        .forEach(row -> ends.add(new End(rules.sourceType(), row, seeds.get(row).source())));
    IntStream.range(0, count)
        .forEach(
            row -> ends.add(new End(rules.destinationType(), row, seeds.get(row).destination())));
    List<Integer> ids = ints(batch.nodes(rules.destinationType()).column("n_id"));
    List<Float> labels = new ArrayList<>(Collections.nCopies(count, 1f));
    for (int i = 0; i < count * each; i++) {
      int node = ids.get(positions.get(2 * count + i));
      ends.add(new End(rules.destinationType(), i / each, node));
      labels.add(checkNegative(i / each, i % each, node) ? 0f : -1f);
    }
    assertThat(positions).as("positions of the ends").isEqualTo(start(walk, ends));
    if (rules.spec.get(PlanKey.NEGATIVE_MODE) == NegativeMode.BINARY) {
      checkLabels(labels);
    }
  }

  /** The positions in {@code n_id} of the sources, the destinations and the negatives. */
  private List<Integer> positions(int each) {
    if (rules.spec.get(PlanKey.NEGATIVE_MODE) == NegativeMode.TRIPLET) {
      assertThat(batch.dstNegIndex().type().shape())
          .isEqualTo(each == 1 ? List.of() : List.of(each));
      assertThat(batch.sample().columns(Scope.NODE_TYPE, rules.sourceType()))
          .containsKey("src_index");
      assertThat(batch.sample().columns(Scope.NODE_TYPE, rules.destinationType()))
          .containsKeys("dst_pos_index", "dst_neg_index");
      return Stream.of(batch.srcIndex(), batch.dstPosIndex(), batch.dstNegIndex())
          .flatMap(column -> ints(column).stream())
          .toList();
    }
    assertThat(
            batch
                .sample()
                .columns(Scope.RELATION, rules.inBatch(rules.links.orElseThrow()).toString()))
        .containsKeys("edge_label_index", "edge_label");
    List<Integer> both = ints(batch.edgeLabelIndex());
    List<Integer> first = both.subList(0, both.size() / 2);
    List<Integer> second = both.subList(both.size() / 2, both.size());
    List<Integer> sources = rules.out ? second : first;
    for (int i = seeds.size(); i < sources.size(); i++) {
      assertThat(sources.get(i))
          .as("a negative's source")
          .isEqualTo(sources.get((i - seeds.size()) / each));
    }
    return Stream.concat(
            sources.stream().limit(seeds.size()), (rules.out ? first : second).stream())
        .toList();
  }

  /** Tells whether the negative is valid. */
  private boolean checkNegative(int row, int nth, int node) {
    Seed seed = seeds.get(row);
    if (!seed.negatives().isEmpty()) {
      met.accept("supplied negative");
      assertThat(node).isEqualTo(seed.negatives().get(nth));
      return true;
    }
    List<Integer> allowed = rules.negatives(seed);
    met.accept(allowed.isEmpty() ? "no negative left" : "drawn negative");
    assertThat(batch.seeds().column("negative_valid").getLong(row, nth) == 1)
        .as("valid, for %s and %s", seed, allowed)
        .isEqualTo(!allowed.isEmpty());
    assertThat(node)
        .as("a negative of %s", seed)
        .isIn(allowed.isEmpty() ? List.of(seed.destination()) : allowed);
    return !allowed.isEmpty();
  }

  private List<Integer> start(OracleWalk walk, List<End> ends) {
    if (rules.disjoint) {
      return ends.stream().map(end -> walk.start(end.type(), end.seedRow(), end.node())).toList();
    }
    Map<End, Integer> merged = new HashMap<>();
    ends.stream()
        .map(end -> new End(end.type(), 0, end.node()))
        .distinct()
        .sorted(Comparator.comparingInt(End::node))
        .forEach(end -> merged.put(end, walk.start(end.type(), 0, end.node())));
    return ends.stream().map(end -> merged.get(new End(end.type(), 0, end.node()))).toList();
  }

  private void checkLabels(List<Float> labels) {
    Optional<Column> given = rules.table.map(rows -> rows.columns().get("edge_label"));
    if (given.isPresent()) {
      met.accept("supplied label");
      assertThat(batch.edgeLabel().type()).isEqualTo(given.get().type());
      assertThat(hexRows(batch.edgeLabel()))
          .isEqualTo(hexRows(given.get(), ints(batch.seeds().column("input_id"))));
    } else {
      assertThat(batch.edgeLabel().type()).isEqualTo(ColumnType.of(ElementType.FLOAT32));
      assertThat(batch.edgeLabel().toFloatArray()).containsExactly(labels.toArray(Float[]::new));
    }
  }
}
