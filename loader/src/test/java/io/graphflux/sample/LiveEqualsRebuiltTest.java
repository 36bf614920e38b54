package io.graphflux.sample;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Mix;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of plan, on random typed graphs that grow, lose edges and change. */
@Tag("slow")
class LiveEqualsRebuiltTest {
  private static final int GRAPHS = Integer.getInteger("graphflux.graphs", 80);

  @TempDir Path folder;

  private int compared;

  @Test
  void everyRetainedVersionGivesTheBatchesOfAStoreBuiltFromIt() {
    for (int seed = 0; seed < GRAPHS; seed++) {
      try {
        grow(seed);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Graph " + seed + ": " + e.getMessage(), e);
      }
    }
    assertThat(compared).as("batches compared").isGreaterThan(40 * GRAPHS);
  }

  private void grow(int seed) {
    RandomCase random = new RandomCase(seed);
    Random dice = new Random(Mix.scramble(seed));
    GraphModel model = new GraphModel(random.graph, dice.nextLong());
    Path store = folder.resolve("g" + seed);
    Store.save(random.graph, store, AdjacencyFormat.values()[seed % 3]);
    List<GraphModel.Rebuilt> versions = new ArrayList<>(List.of(model.rebuild()));
    LiveGraph live = LiveGraph.open(store, Retention.defaults().commits(1 + seed % 4));
    try {
      for (int step = 0; step < 10; step++) {
        boolean onlyAdding = seed % 5 == 0 || dice.nextBoolean();
        List<Event> events = model.events(onlyAdding);
        versions.add(model.rebuild());
        if (onlyAdding) {
          checkBrought(live, events, versions.get(step + 1), random.plan());
        }
        live.commit(events);
        int old = (int) dice.nextLong(live.oldest(), live.latest() + 1);
        // Opened before the compaction, and sampled after it.
        Plan plan = random.plan();
        Snapshot earlier = snapshot(live, Viewpoint.at(old), plan);
        if (dice.nextInt(4) == 0) {
          live.compact();
        }
        check(earlier, versions.get(old), plan);
        if (dice.nextInt(6) == 0) {
          live.close();
          live = LiveGraph.open(store);
        }
        plan = random.plan();
        check(snapshot(live, Viewpoint.at(step + 1), plan), versions.get(step + 1), plan);
        try (Graph copy = live.toGraph(old)) {
          assertThat(copy.info().version()).isEqualTo(versions.get(old).graph().info().version());
        }
      }
    } finally {
      live.close();
    }
  }

  /** A rebuilt store knows no update's time. {@code SeedsPastTest} has the oracle for those. */
  private static Snapshot snapshot(LiveGraph live, Viewpoint from, Plan plan) {
    boolean hasTimes = plan.spec().has(PlanKey.TIME) || plan.spec().has(PlanKey.AS_OF);
    return live.history().snapshot(hasTimes ? from.with(Viewpoint.Rule.UNDATED_UPDATES) : from);
  }

  /** Negatives and whole lists of seeds come from what is committed alone. */
  private void checkBrought(
      LiveGraph live, List<Event> events, GraphModel.Rebuilt after, Plan plan) {
    if (!plan.spec().has(PlanKey.NEGATIVES)
        && !plan.spec().has(PlanKey.SEEDS)
        && (plan.table().isPresent() || !plan.spec().has(PlanKey.LINKS))) {
      check(snapshot(live, Viewpoint.at(live.latest()).bringing(events), plan), after, plan);
    }
  }

  private void check(Snapshot live, GraphModel.Rebuilt rebuilt, Plan plan) {
    Relation links = plan.spec().findOnly(PlanKey.LINKS).map(Relation::parse).orElse(null);
    List<String> expected =
        fields(
            new GraphSnapshot(rebuilt.graph()),
            plan,
            field -> {
              Relation arrived =
                  field.scope() == Scope.SEEDS ? links : Relation.parse(field.owner());
              boolean turned =
                  field.scope() != Scope.SEEDS
                      && plan.spec().get(PlanKey.DIRECTION) == Direction.OUT;
              long[] ids = rebuilt.edgeIds().get(turned ? Relations.turned(arrived) : arrived);
              return row -> row < 0 ? row : ids[(int) row];
            });
    assertThat(fields(live, plan, field -> id -> id))
        .as("%s at %s", plan, live.info().version())
        .isEqualTo(expected);
  }

  /** Every field of every batch, or why the plan was refused. */
  private List<String> fields(
      Snapshot snapshot, Plan plan, Function<SampleField, LongUnaryOperator> edgeIds) {
    CheckedPlan checked;
    try {
      checked = Direct.check(plan, snapshot);
    } catch (IllegalArgumentException e) {
      return List.of(e.getMessage());
    }
    List<String> fields = new ArrayList<>();
    Direct sampler = new Direct();
    for (int number = 0; number < checked.batchCount(); number++, compared++) {
      SampleBlock sample =
          sampler.sample(
              checked, 1, number, size -> Block.collected(Space.COLLECTED.allocate(size)));
      for (SampleField field : sample.schema().fields()) {
        Column column = sample.column(field.scope(), field.owner(), field.name());
        String values =
            field.name().equals("e_id")
                ? Arrays.toString(
                    Arrays.stream(column.toLongArray()).map(edgeIds.apply(field)).toArray())
                : column.values().buffers(0).stream()
                    .map(bytes -> HexFormat.of().formatHex(bytes.toByteArray()))
                    .collect(joining(" "));
        fields.add(number + " " + field + " " + values);
      }
    }
    return fields;
  }
}
