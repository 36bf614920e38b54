package io.graphflux.feed;

import static io.graphflux.feed.Feeds.FRAUD;
import static io.graphflux.feed.Feeds.copies;
import static io.graphflux.feed.Feeds.feeder;
import static io.graphflux.feed.RandomStream.PAYS;
import static io.graphflux.feed.RandomStream.shown;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.feed.RandomStream.Step;
import io.graphflux.internal.Mix;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/**
 * A seed sees what had arrived before it and happened before its time, however commits were cut.
 * {@code -Dgraphflux.streams=N} sets how many streams are tried.
 */
class SeedsPastTest {
  private static final int STREAMS = Integer.getInteger("graphflux.streams", 2);
  private static final Plan LINKS = timed(Plan.links(PAYS));
  private static final Plan NODES = timed(Plan.nodes());
  private static final long NEVER = Long.MAX_VALUE;

  @TempDir Path folder;
  private int stores;

  private static Plan timed(Plan plan) {
    return plan.fanout(-1, -1)
        .time("time")
        .columns("key", "x", "w", "time", "e_id")
        .batchSize(20_000);
  }

  static IntStream streams() {
    return IntStream.range(0, STREAMS);
  }

  private LiveGraph open() {
    return RandomStream.open(folder.resolve("store" + stores++), Retention.defaults());
  }

  private static int[] stepsWhere(RandomStream stream, Predicate<Step> holds) {
    return IntStream.range(0, stream.steps.size())
        .filter(at -> holds.test(stream.steps.get(at)))
        .toArray();
  }

  private static boolean isLink(Step step) {
    return step.edge() != null && step.edge().relation.equals(PAYS);
  }

  private static List<String> keysOf(Step step) {
    return step.edge() == null
        ? List.of(step.key())
        : List.of(step.edge().source, step.edge().destination);
  }

  /**
   * By step, what {@link OnDemand} shows just before it. With {@code every} 1, each event is a
   * commit.
   */
  private Map<Integer, Set<String>> served(RandomStream stream, int every) {
    Map<Integer, Set<String>> served = new HashMap<>();
    List<Event> events = stream.events();
    try (LiveGraph graph = open();
        OnDemand links = OnDemand.of(SampleSource.of(graph), LINKS);
        OnDemand nodes = OnDemand.of(SampleSource.of(graph), NODES)) {
      for (int at = 0; at < events.size(); at += every) {
        Step step = stream.steps.get(at);
        if (isLink(step) || step.key() != null) {
          try (Batch batch = (isLink(step) ? links : nodes).get(query(stream, at))) {
            served.put(at, shown(batch).get(0));
          }
          assertThat(served.get(at))
              .as("on demand at %d", at)
              .isEqualTo(stream.past(keysOf(step), at, step.time()));
        }
        graph.commit(events.subList(at, Math.min(at + every, events.size())));
      }
    }
    return served;
  }

  /** A request brings the nodes that are new. */
  private static Query query(RandomStream stream, int at) {
    Step step = stream.steps.get(at);
    List<String> keys = keysOf(step);
    List<Event> brought =
        keys.stream()
            .distinct()
            .filter(key -> stream.arrivalOf(key) == at)
            .map(key -> isLink(step) ? Event.node(key).with("time", step.time()) : step.event())
            .toList();
    return (isLink(step) ? Query.link(keys.get(0), keys.get(1)) : Query.nodes(keys))
        .time(step.time())
        .events(brought);
  }

  /** Feeds in two runs with a compaction between, and replays after another, and from the log. */
  private List<Batch> fed(List<Event> events, Function<LiveGraph, Feeder> feeder) {
    List<Batch> batches = new ArrayList<>();
    Path store;
    try (LiveGraph graph = open()) {
      int first = events.size() / 10;
      for (List<Event> run :
          List.of(events.subList(0, first), events.subList(first, events.size()))) {
        batches.addAll(copies(feeder.apply(graph).batches(Flux.fromIterable(run))));
        graph.compact();
      }
      store = graph.history().store();
    }
    try (LiveGraph graph = LiveGraph.read(store);
        Follower follower = Follower.of(graph)) {
      assertThat(Feeds.digests(follower.replay(0, follower.recorded())))
          .isEqualTo(batches.stream().map(Batch::digest).toList());
    }
    return batches;
  }

  private void checkLinks(
      RandomStream stream, Map<Integer, Set<String>> served, List<Batch> batches) {
    int[] links = stepsWhere(stream, SeedsPastTest::isLink);
    Set<Integer> checked = new HashSet<>();
    for (Batch batch : batches) {
      List<Set<String>> shown = shown(batch);
      for (int row = 0; row < shown.size(); row++) {
        int at = links[(int) batch.seeds().column("e_id").getLong(row)];
        if (served.containsKey(at)) {
          assertThat(shown.get(row)).as("the link at %d", at).isEqualTo(served.get(at));
          checked.add(at);
        }
      }
    }
    assertThat(checked)
        .isNotEmpty()
        .hasSize((int) Arrays.stream(links).filter(served::containsKey).count());
  }

  /** Each link gets a label, at once or later. */
  private static List<Event> withLabels(RandomStream stream, Random random) {
    List<Event> events = new ArrayList<>();
    List<Event> due = new ArrayList<>();
    for (Step step : stream.steps) {
      events.add(step.event());
      if (isLink(step)) {
        due.add(
            Event.label(step.edge().source, step.edge().destination)
                .type(PAYS.name())
                .where("e_id", step.edge().id)
                .with("fraud", 1));
      }
      if (!due.isEmpty() && random.nextInt(3) == 0) {
        events.add(due.remove(random.nextInt(due.size())));
      }
    }
    events.addAll(due);
    return events;
  }

  @ParameterizedTest
  @MethodSource("streams")
  void linksLabelsAndMixedSeedsSeeWhatOnDemandDid(int seed) {
    Random random = new Random(Mix.scramble(seed));
    RandomStream stream = new RandomStream(10 + random.nextInt(30)).add(seed, 100, NEVER);
    Map<Integer, Set<String>> served = served(stream, 1);
    List<Event> labelled = withLabels(stream, random);
    for (int size : new int[] {seed % 4 + 1, 5 + random.nextInt(60), 10_000}) {
      checkLinks(
          stream,
          served,
          fed(stream.events(), graph -> feeder(graph, LINKS).commitSize(size).mix(3)));
      checkLinks(
          stream,
          served,
          fed(labelled, graph -> feeder(graph, LINKS).commitSize(size).labels(FRAUD).mix(2)));
      List<Set<String>> nodes =
          fed(stream.events(), graph -> feeder(graph, NODES).commitSize(size)).stream()
              .flatMap(batch -> shown(batch).stream())
              .toList();
      assertThat(nodes)
          .isEqualTo(
              Arrays.stream(stepsWhere(stream, step -> step.key() != null))
                  .mapToObj(served::get)
                  .toList());
    }
  }

  @Test
  void soDoThoseOfCommitsOfTenThousandEvents() {
    RandomStream stream = new RandomStream(3000).add(99, 12_000, NEVER);
    Map<Integer, Set<String>> served = served(stream, 61);
    checkLinks(
        stream, served, fed(stream.events(), graph -> feeder(graph, LINKS).commitSize(10_000)));
  }

  @ParameterizedTest
  @MethodSource("streams")
  void aNodesLabelSeesWhatTheNodesEventDidOrWithATimeWhatCameBeforeItself(int seed) {
    RandomStream stream = new RandomStream(25).add(seed, 120, NEVER);
    List<Event> events = new ArrayList<>();
    List<Set<String>> expected = new ArrayList<>();
    for (int at = 0; at < stream.steps.size(); at++) {
      Step step = stream.steps.get(at);
      events.add(step.event());
      String key = step.edge() == null ? "n0" : step.edge().destination;
      int arrival = stream.arrivalOf(key);
      if (arrival >= 0) {
        boolean isDated = at % 2 == 0;
        Event label = Event.label(key).with("fraud", 0);
        events.add(isDated ? label.with("time", step.time() + 5) : label);
        expected.add(
            isDated
                ? stream.past(List.of(key), at + 1, step.time() + 5)
                : stream.past(List.of(key), arrival, stream.steps.get(arrival).time()));
      }
    }
    for (int size : new int[] {3 + seed % 8, 10_000}) {
      assertThat(
              fed(events, graph -> feeder(graph, NODES).commitSize(size).labels(FRAUD)).stream()
                  .flatMap(batch -> shown(batch).stream()))
          .containsExactlyElementsOf(expected);
    }
  }

  @ParameterizedTest
  @MethodSource("streams")
  void aNegativeHadArrivedAndWasNotLinkedAtItsSeedsEvent(int seed) {
    RandomStream stream = new RandomStream(12).add(seed, 150, NEVER);
    int[] links = stepsWhere(stream, SeedsPastTest::isLink);
    Plan plan =
        LINKS.negatives(4).negativeMode(NegativeMode.TRIPLET).negativesByDegree(seed % 2 == 1);
    int valid = 0;
    for (Batch batch : fed(stream.events(), graph -> feeder(graph, plan))) {
      int[] negatives = batch.dstNegIndex().toIntArray();
      for (int slot = 0; slot < negatives.length; slot++) {
        int at = links[(int) batch.seeds().column("e_id").getLong(slot / 4)];
        Step step = stream.steps.get(at);
        String key = batch.nodes().column("key").getText(negatives[slot]);
        if (batch.seeds().column("negative_valid").getLong(slot / 4, slot % 4) == 1) {
          valid++;
          assertThat(stream.existed(key, at, step.time())).isTrue();
          assertThat(stream.edgesInto(key, at, step.time()))
              .noneMatch(
                  edge -> edge.relation.equals(PAYS) && edge.source.equals(step.edge().source));
        }
      }
    }
    assertThat(valid).isGreaterThan(2 * links.length);
  }

  @ParameterizedTest
  @MethodSource("streams")
  void noLaterEdgeOrUpdateChangesWhatASeedGets(int seed) {
    RandomStream shared = new RandomStream(20).add(seed, 100, NEVER);
    int[] links = stepsWhere(shared, SeedsPastTest::isLink);
    long changedFrom = shared.steps.get(links[links.length * 3 / 4]).time();
    Plan plan =
        Plan.links(PAYS)
            .time("time")
            .fanout(3, 2)
            .weight("w")
            .negatives(2)
            .negativesByDegree(seed % 2 == 1)
            .batchSize(links.length + 5);
    List<List<Set<String>>> runs = new ArrayList<>();
    for (int run = 0; run < 2; run++) {
      RandomStream stream = new RandomStream(20).add(seed, 100, run == 0 ? NEVER : changedFrom);
      stream.add(1000 + run, 80, NEVER);
      try (LiveGraph graph = open()) {

        Batch batch =
            copies(
                    feeder(graph, plan.columns("key", "x", "w", "time", "e_id"))
                        .batches(Flux.fromIterable(stream.events())))
                .get(0);
        List<Set<String>> shown = shown(batch);
        runs.add(
            IntStream.range(0, links.length)
                .filter(row -> shared.steps.get(links[row]).time() < changedFrom)
                .mapToObj(shown::get)
                .toList());
      }
    }
    assertThat(runs.get(0)).hasSizeGreaterThan(5).isEqualTo(runs.get(1));
  }
}
