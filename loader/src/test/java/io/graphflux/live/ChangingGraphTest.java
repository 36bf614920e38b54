package io.graphflux.live;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Direct;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/**
 * Groups, deletes, alterations and erasures at random, with compactions and restarts between them.
 */
class ChangingGraphTest {
  private static final int GRAPHS = Integer.getInteger("graphflux.graphs", 8);
  private static final List<String> COLUMNS =
      List.of("key", "note", "number", "kind", "memo", "time");
  private static final List<Plan> PLANS =
      List.of(
          Plan.nodes("all")
              .nodeType("shop")
              .fanout(2, 2)
              .batchSize(1)
              .columns(COLUMNS.toArray(String[]::new)),
          Plan.nodes("all").nodeType("user").fanout(1).batchSize(3).shuffle(3).columns("key"),
          Plan.links(ShopModel.PAYS)
              .time("time")
              .negatives(1)
              .negativePairs(true)
              .fanout(1, 1)
              .batchSize(4)
              .columns("key"));

  @TempDir Path folder;
  private ShopModel model;
  private LiveGraph live;
  private int refused;
  private int unchanged;

  /** By commit. */
  private final Map<Long, Seen> versions = new HashMap<>();

  /** By number. */
  private final Map<Long, Made> recorded = new HashMap<>();

  /** By key, the commit that last erased it. */
  private final Map<String, Long> erased = new HashMap<>();

  private record Made(long commit, String digest, Set<String> users) {}

  private record Seen(String name, List<String> graph, List<List<Made>> batches) {}

  @Test
  void everyRetainedVersionAndBatchStaysAsItWasUnlessItHoldsAnErasedNode() {
    for (int seed = 0; seed < GRAPHS; seed++) {
      try {
        run(seed);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Graph " + seed + ": " + e.getMessage(), e);
      } finally {
        live.close();
      }
    }
    assertThat(refused).isGreaterThan(5 * GRAPHS);
    assertThat(unchanged).isGreaterThan(refused);
  }

  private void run(int seed) {
    Random dice = new Random(seed);
    Path store = folder.resolve("g" + seed);
    model = new ShopModel(seed);
    Stream.of(versions, recorded, erased).forEach(Map::clear);
    ShopModel.save(store);
    live = LiveGraph.open(store, Retention.defaults().commits(seed % 3 == 0 ? 100 : 2 + seed % 4));
    Plan feed =
        Plan.links(ShopModel.PAYS).negatives(1).fanout(1).batchSize(1000).columns("key", "memo");
    for (int step = 0; step < 14; step++) {
      if (step == 3 || step == 7) {
        live.alter(model.reshape());
      } else if (step > 3 && dice.nextInt(4) == 0) {
        erase(store, ShopModel.user(dice.nextInt(14)));
      } else {
        feed(
            seed % 2 == 0 ? feed.time("time") : feed,
            seed % 4 == 1 ? 2 : 0,
            model.events(1 + dice.nextInt(8)));
      }
      versions.put(
          live.latest(),
          new Seen(
              live.info().version(),
              model.describe(),
              PLANS.stream().map(plan -> batches(live.latest(), plan)).toList()));
      if (dice.nextInt(4) == 0) {
        live.compact();
      }
      if (dice.nextInt(5) == 0) {
        live.close();
        live = LiveGraph.open(store);
      }
      checkVersion(live.latest());
      checkVersion(dice.nextLong(Math.max(1, live.oldest()), live.latest() + 1));
    }
    checkRecorded();
    Store.verify(store);
  }

  private void feed(Plan plan, int mix, List<Event> events) {
    long first = live.history().latest().batches();
    Feeder.of(live)
        .plan(plan)
        .mix(mix)
        .linger(Duration.ofHours(1))
        .onReject(reject -> assertThat(reject.reason()).contains("of the group", "\"bad\""))
        .record(Flux.fromIterable(events))
        .block();
    if (live.history().latest().batches() > first) {
      replay(first).ifPresent(made -> recorded.put(first, made));
    }
  }

  private void erase(Path store, String key) {
    live.erase("user", List.of(key));
    model.delete(key);
    erased.put(key, live.latest());
    assertThat(FileBytes.holding(store, key)).isEmpty();
    assertThat(FileBytes.holding(store, ShopModel.numberOf(key))).isEmpty();
    checkRecorded();
  }

  private boolean holdsErased(Made batch) {
    return batch.users.stream().anyMatch(key -> erased.getOrDefault(key, -1L) > batch.commit);
  }

  private void checkVersion(long commit) {
    Seen seen = versions.get(commit);
    assertThat(live.info(commit).version()).isEqualTo(seen.name);
    if (erased.entrySet().stream()
        .anyMatch(
            each ->
                each.getValue() > commit
                    && seen.graph.stream().anyMatch(line -> line.startsWith(each.getKey())))) {
      assertThatThrownBy(() -> live.toGraph(commit)).hasMessageContaining("erased");
    } else {
      try (Graph copy = live.toGraph(commit)) {
        assertThat(ShopModel.describe(copy)).as("version %d", commit).isEqualTo(seen.graph);
      }
    }
    assertThat(seen.batches.get(1).stream().flatMap(batch -> batch.users.stream()).distinct())
        .as("all users are seeds, and only they")
        .containsExactlyInAnyOrderElementsOf(
            seen.graph.stream()
                .filter(line -> line.startsWith("<"))
                .map(line -> line.substring(0, line.indexOf('|')))
                .toList());
    for (int plan = 0; plan < PLANS.size(); plan++) {
      List<Made> before = seen.batches.get(plan);
      assertThat(batches(commit, PLANS.get(plan)))
          .as("plan %d at %d", plan, commit)
          .isEqualTo(before.stream().map(batch -> holdsErased(batch) ? null : batch).toList());
      before.forEach(this::count);
    }
  }

  private void checkRecorded() {
    recorded.forEach(
        (number, before) -> {
          try {
            if (before.commit > live.oldest()) {
              assertThat(replay(number))
                  .as("batch %d", number)
                  .isEqualTo(Optional.of(before).filter(batch -> !holdsErased(batch)));
              count(before);
            }
          } catch (VersionGoneException e) {
            assertThat(live.oldest()).isPositive();
          }
        });
  }

  private void count(Made batch) {
    refused += holdsErased(batch) ? 1 : 0;
    unchanged += holdsErased(batch) ? 0 : 1;
  }

  private Optional<Made> replay(long number) {
    long commit = live.history().note(number).orElseThrow().version().commit();
    try (Follower follower = Follower.of(live, Flow.defaults().threads(1))) {
      return follower
          .replay(number, number + 1)
          .map(batch -> made(commit, batch))
          .next()
          .blockOptional();
    } catch (ErasedException e) {
      return Optional.empty();
    }
  }

  /** With null for each that is refused. */
  private List<Made> batches(long commit, Plan plan) {
    CheckedPlan checked = Direct.check(plan, live.history().snapshot(commit));
    List<Made> all = new ArrayList<>();
    for (int number = 0; number < checked.batchCount(); number++) {
      try {
        SampleBlock sample =
            new Direct()
                .sample(
                    checked, 0, number, size -> Block.collected(Space.COLLECTED.allocate(size)));
        all.add(
            new Made(commit, sample.digest(), texts(sample.column(Scope.NODES, "user", "key"))));
      } catch (ErasedException e) {
        all.add(null);
      }
    }
    return all;
  }

  private static Made made(long commit, Batch batch) {
    try (batch) {
      return new Made(commit, batch.digest(), texts(batch.nodes("user").column("key")));
    }
  }

  private static Set<String> texts(Column keys) {
    return LongStream.range(0, keys.length()).mapToObj(keys::getText).collect(toSet());
  }
}
