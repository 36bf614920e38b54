package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Mix;
import io.graphflux.sample.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks, filler and resume, against a list of all batches that one rank made in order. */
@Timeout(60)
class RanksTest {
  private static final int EPOCHS = 2;
  private static final Flow FLOW = Flow.defaults().threads(2);

  private record Step(long epoch, long number, boolean filler, String digest, String position) {
    static Step of(Batch batch) {
      return new Step(
          batch.epoch(),
          batch.number(),
          batch.isFiller(),
          batch.digest(),
          batch.position().toString());
    }
  }

  @Test
  void anyRanksFromAnyPositionOfOtherRanksTakeWhatTheOracleDeals() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(Mix.scramble(seed));
      Graph graph = Fixtures.ring(1 + random.nextInt(30));
      Plan plan =
          Plan.nodes()
              .fanout(1)
              .batchSize(1 + random.nextInt(5))
              .dropLast(random.nextInt(4) == 0)
              .shuffle(seed);
      List<String> digests = Fixtures.digests(graph, plan);
      Position from;
      try (Loader loader = Loader.of(graph, plan, FLOW)) {
        from = loader.position(0, 0);
      }
      for (int restart = 0; restart < 3; restart++) {
        int ranks = 1 + random.nextInt(6);
        boolean filler = random.nextBoolean();
        List<String> saved = new ArrayList<>(List.of(from.toJson()));
        for (int rank = 0; rank < ranks; rank++) {
          List<Step> steps = new ArrayList<>();
          try (Loader loader =
              Loader.of(
                  graph,
                  plan,
                  FLOW.window(1 + random.nextInt(9)).rank(rank, ranks).filler(filler))) {
            loader.forEach(
                from,
                EPOCHS,
                batch -> {
                  steps.add(Step.of(batch));
                  saved.add(batch.position().toJson());
                });
          }
          assertThat(steps)
              .as("seed %d, rank %d of %d from %s", seed, rank, ranks, from)
              .isEqualTo(dealt(digests, from, rank, ranks, filler));
        }
        from = Position.fromJson(saved.get(random.nextInt(saved.size())));
      }
    }
  }

  /** Deals what is left of each epoch as cards, a round at a time. */
  private static List<Step> dealt(
      List<String> digests, Position from, int rank, int ranks, boolean filler) {
    int count = digests.size() / EPOCHS;
    List<Step> hand = new ArrayList<>();
    for (int epoch = (int) from.epoch(); epoch < EPOCHS; epoch++) {
      int card = epoch == from.epoch() ? (int) from.number() : 0;
      while (card < count) {
        List<Integer> round = new ArrayList<>();
        while (round.size() < ranks) {
          round.add(card++);
        }
        int own = round.get(rank);
        if (own < count || filler) {
          hand.add(
              new Step(
                  epoch,
                  own,
                  own >= count,
                  digests.get(epoch * count + own % count),
                  card < count ? epoch + ":" + card : (epoch + 1) + ":0"));
        }
      }
    }
    return hand;
  }

  @ParameterizedTest
  @CsvSource({"4097,4,1024,2", "4096,4,1024,1", "1,4,1024,1", "4097,3,1024,2", "10,7,1,2"})
  void everyRankTakesEquallyManyStepsAndEverySeedCountsOnce(
      int seeds, int ranks, int batchSize, int steps) {
    Graph graph = Fixtures.ring(seeds);
    List<Long> counted = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      try (Loader loader =
          Loader.of(graph, Plan.nodes().batchSize(batchSize), FLOW.rank(rank, ranks))) {
        List<long[]> taken =
            loader
                .map(
                    3,
                    batch ->
                        batch.isFiller()
                            ? new long[0]
                            : batch.seeds().column("input_id").toLongArray())
                .collectList()
                .block();
        assertThat(taken).hasSize(steps);
        taken.forEach(ids -> Arrays.stream(ids).forEach(counted::add));
      }
    }
    assertThat(counted.stream().sorted()).isEqualTo(LongStream.range(0, seeds).boxed().toList());
  }

  @Test
  void noTwoSeedsEpochsOrRanksShareTheirDraws() {
    Graph graph = Fixtures.star(1000);
    List<List<Long>> draws = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      for (int rank = 0; rank < 3; rank++) {
        // Every batch has the same seed node, so only its draws can tell it from another.
        Plan plan = Plan.nodeIds(new int[6]).batchSize(1).fanout(8).seed(seed);
        try (Loader loader = Loader.of(graph, plan, FLOW.rank(rank, 3))) {
          loader.forEach(
              0,
              4,
              batch ->
                  draws.add(
                      Arrays.stream(batch.edges().column("e_id").toLongArray())
                          .sorted()
                          .boxed()
                          .toList()));
        }
      }
    }
    assertThat(draws).hasSize(4 * 4 * 6).doesNotHaveDuplicates();
  }

  @Test
  void anUnorderedStreamKeepsToItsEpochsAndItsPositionIsTheFirstBatchThatHasNotCome() {
    int overtaken = 0;
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(Mix.scramble(seed));
      int count = 1 + random.nextInt(12);
      Graph graph = Fixtures.ring(count);
      Plan plan = Plan.nodes().fanout(1).batchSize(1).shuffle(seed);
      List<String> digests = Fixtures.digests(graph, plan);
      int[] delays = random.ints(count, 0, 5).toArray();
      MeddlingSource source =
          new MeddlingSource(
              graph,
              (number, answer) -> answer.delayElement(Duration.ofMillis(delays[(int) number])));
      try (Loader loader =
          Loader.of(source, plan, FLOW.ordered(false).window(1 + random.nextInt(8)))) {
        Position from = loader.position(0, 0);
        for (int restart = 0; restart < 2 && from.epoch() < EPOCHS; restart++) {
          List<Position> positions = new ArrayList<>();
          overtaken += drainUnordered(loader, from, digests, positions);
          from = Position.fromJson(positions.get(random.nextInt(positions.size())).toJson());
        }
      }
    }
    assertThat(overtaken).isGreaterThan(20);
  }

  /** Gives how many batches came before an earlier one. */
  private static int drainUnordered(
      Loader loader, Position from, List<String> digests, List<Position> positions) {
    long count = loader.batchCount();
    TreeSet<Long> missing =
        new TreeSet<>(
            LongStream.rangeClosed(from.epoch() * count + from.number(), digests.size())
                .boxed()
                .toList());
    AtomicInteger early = new AtomicInteger();
    loader.forEach(
        from,
        EPOCHS,
        batch -> {
          long nth = batch.epoch() * count + batch.number();
          assertThat(batch.epoch()).isEqualTo(missing.first() / count);
          early.addAndGet(nth == missing.first() ? 0 : 1);
          assertThat(missing.remove(nth)).isTrue();
          assertThat(batch.digest()).isEqualTo(digests.get((int) nth));
          assertThat(batch.position())
              .hasToString(missing.first() / count + ":" + missing.first() % count);
          positions.add(batch.position());
        });
    assertThat(missing).hasSize(1);
    return early.get();
  }

  @Test
  void theNextEpochIsMadeWhileTheTrainerIsStillOnThisOne() {
    MeddlingSource source = new MeddlingSource(Fixtures.ring(6), (number, answer) -> answer);
    try (Loader loader = Loader.of(source, Plan.nodes().batchSize(2), FLOW.window(3))) {
      loader.forEach(
          0,
          2,
          batch -> {
            if (batch.epoch() == 0 && batch.number() == 2) {
              await().until(() -> loader.blocksInUse() == 4);
            }
          });
      assertThat(source.requests).hasValue(6);
    }
  }

  @Test
  void aResumeMakesNoEarlierBatchHoweverFarItIs() {
    List<Long> made = new CopyOnWriteArrayList<>();
    MeddlingSource source =
        new MeddlingSource(
            Fixtures.ring(100_003),
            (number, answer) -> answer.doOnSubscribe(started -> made.add(number)));
    try (Loader loader = Loader.of(source, Plan.nodes().batchSize(1), FLOW)) {
      loader.forEach(loader.position(1L << 40, 100_000), (1L << 40) + 1, Batch::digest);
    }
    assertThat(made).containsExactly(100_000L, 100_001L, 100_002L);
  }

  @Test
  void endingAnyKindOfStreamAtAnyStepUnderATightBudgetLosesNoBlock() {
    Graph graph = Fixtures.skewed(24, 300, 256, 5);
    Plan plan = Plan.nodes().fanout(-1).batchSize(2);
    long largest =
        Fixtures.batches(graph, plan).stream().mapToLong(Batch::byteSize).max().orElseThrow();
    for (Flow flow :
        List.of(FLOW, FLOW.ordered(false), FLOW.rank(4, 5), FLOW.rank(1, 5).filler(false))) {
      try (Loader loader = Loader.of(graph, plan, flow.window(6).memory(2 * largest))) {
        for (int steps = 1; steps < 15; steps++) {
          assertThat(
                  loader
                      .resume(loader.position(0, 7), 99)
                      .doOnNext(Batch::close)
                      .take(steps)
                      .count()
                      .block())
              .isEqualTo(steps);
          await().pollInterval(Duration.ofMillis(1)).until(() -> loader.blocksInUse() == 0);
        }
        assertThat(loader.peakBytes()).isLessThanOrEqualTo(2 * largest);
      }
    }
  }

  @Test
  void ranksThatCannotBeAreRefused() {
    assertThatThrownBy(() -> FLOW.rank(4, 4)).hasMessageContainingAll("Flow.rank", "0 to 3");
    assertThatThrownBy(() -> FLOW.rank(0, 0)).hasMessageContaining("worldSize");
    assertThatThrownBy(() -> FLOW.rank(0, 2).ordered(false)).hasMessageContaining("one rank");
    assertThatThrownBy(() -> FLOW.ordered(false).rank(0, 2)).hasMessageContaining("one rank");
  }
}
