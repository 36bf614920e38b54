package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.transport.Replica;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * SIGKILL of a live graph's writers at seeded points. After each, the store is a prefix of a calm
 * run that has all that was acknowledged. {@code -Dgraphflux.kills=N} sets how many in all.
 */
@Timeout(value = 2, unit = TimeUnit.HOURS)
@Tag("slow")
class KilledWriterTest {
  private static final int KILLS = Integer.getInteger("graphflux.kills", 3);
  private static final int KILLS_OF_A_STORE = 6;
  private static final int KILLED = 128 + 9;
  private static final int COMMITS = KILLS > 3 ? 400 : 150;
  private static final Duration HANG = Duration.ofSeconds(60);
  private static final Plan PLAN =
      Plan.links(Relation.DEFAULT).time("time").fanout(3, 3).negatives(1).batchSize(5);

  @TempDir static Path folder;
  private static Path events;
  private static Path plan;
  private static LiveGraph calm;
  private static List<String> digests;

  @BeforeAll
  static void runCalmly() throws IOException {
    Random random = new Random(1);
    StringBuilder lines = new StringBuilder("event,key,src,dst,time,x\n");
    for (int time = 10; time < 10 + 5 * COMMITS; time++) {
      String ends = "n" + random.nextInt(time) / 8 + ",n" + random.nextInt(time) / 8;
      lines.append("edge,," + ends + "," + (time - random.nextInt(4)) + ",\n");
      if (time % 5 == 1) {
        lines.append("remove,," + ends + ",,\n");
      } else if (time % 5 == 2) {
        lines.append("node,n" + random.nextInt(time) / 8 + ",,,," + time + "\n");
      }
    }
    events = Files.writeString(folder.resolve("events.csv"), lines);
    plan = Files.writeString(folder.resolve("plan.json"), PLAN.toJson());
    Path store = newStore("calm");
    Call.output(feed(store));
    calm = LiveGraph.read(store);
    digests = replayed(calm);
    assertThat(digests).hasSize(COMMITS);
  }

  @AfterAll
  static void close() {
    calm.close();
  }

  private static Path newStore(String name) {
    Path store = folder.resolve(name);
    try (Graph graph =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("n0")))
            .nodeColumn("x", Column.of(new long[1]))
            .edges(new int[0], new int[0])
            .edgeColumn("time", Column.of(new long[0]))
            .build()) {
      Store.save(graph, store);
    }
    return store;
  }

  private static Object[] feed(Path store) {
    return new Object[] {"feed", store, events, "--plan", plan, "--linger 3600 --format digest"};
  }

  private static List<String> replayed(LiveGraph graph) {
    try (Follower follower = Follower.of(graph)) {
      return Replays.digests(follower, HANG);
    }
  }

  /** Opens the store as its next writer would. Commit c records batch c - 1. */
  private static void assertIsCalmUpTo(Path store, long acknowledged) {
    try (LiveGraph graph = LiveGraph.open(store);
        Graph got = graph.toGraph(graph.latest());
        Graph expected = calm.toGraph(graph.latest())) {
      assertThat(graph.latest()).isGreaterThanOrEqualTo(acknowledged);
      assertThat(graph.info().version()).isEqualTo(calm.info(graph.latest()).version());
      assertThat(got.info().version()).isEqualTo(expected.info().version());
      assertThat(replayed(graph))
          .isEqualTo(digests.subList((int) graph.oldest(), (int) graph.latest()));
    }
    Store.verify(store);
  }

  /** Gives whether the process was still running. */
  private static boolean kill(Process process, Random random, int mostMicros)
      throws InterruptedException {
    LockSupport.parkNanos(1000L * random.nextInt(mostMicros));
    // Through its handle, which leaves what it printed to be read.
    process.toHandle().destroyForcibly();
    assertThat(process.waitFor()).isIn(0, KILLED);
    return process.exitValue() == KILLED;
  }

  /**
   * Kills a feed some time after it has printed a few lines, each of which acknowledges a commit.
   */
  private static void killFeeds(
      String name,
      int kills,
      int mostMicros,
      Function<Path, ProcessBuilder> start,
      ToLongFunction<String> commitOf)
      throws Exception {
    Random random = new Random(name.hashCode());
    for (int done = 0, round = 0; done < kills; round++) {
      assertThat(round).as("runs that ended before their kill").isLessThan(kills + 20);
      Path store = newStore(name + round);
      for (int last = Math.min(kills, done + KILLS_OF_A_STORE); done < last; done++) {
        Process process = start.apply(store).redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
          List<String> lines =
              new ArrayList<>(output.lines().limit(1 + random.nextInt(20)).toList());
          boolean wasRunning = kill(process, random, mostMicros);
          output.lines().forEach(lines::add);
          assertIsCalmUpTo(store, lines.stream().mapToLong(commitOf).max().orElse(0));
          if (!wasRunning) {
            break;
          }
        } finally {
          process.destroyForcibly();
        }
      }
      Call.output(feed(store));
      assertIsCalmUpTo(store, COMMITS);
    }
    System.out.println(kills + " kills of a " + name + ", and nothing lost");
  }

  @Test
  void aKilledFeederLosesNoBatchThatItGaveAndEndsAsACalmOne() throws Exception {
    killFeeds(
        "feeder",
        (KILLS + 2) / 3,
        20_000,
        store -> Call.process(feed(store)),
        line -> {
          int number = Integer.parseInt(line.split("[: ]", -1)[1]);
          assertThat(line).isEqualTo("0:" + number + " " + digests.get(number));
          return number + 1;
        });
  }

  @Test
  void soDoesOneThatIsKilledWhileItCompacts() throws Exception {
    killFeeds(
        "compaction",
        (KILLS + 1) / 3,
        300_000,
        store -> {
          List<String> command =
              SharedClasses.command(store.toString(), events.toString(), PLAN.toJson());
          command.set(command.indexOf(Main.class.getName()), CompactingFeeder.class.getName());
          return new ProcessBuilder(command);
        },
        Long::parseLong);
  }

  @Test
  void aKilledReplicaLosesNoCommitThatItShowedAndCatchesUp() throws Exception {
    Random random = new Random(3);
    int kills = KILLS / 3;
    for (int done = 0; done < kills; ) {
      Path copy = folder.resolve("replica" + done);
      try (LiveGraph writer = LiveGraph.open(newStore("writer" + done));
          Worker worker = Worker.start(writer, 0)) {
        for (int last = Math.min(kills, done + KILLS_OF_A_STORE); done < last; done++) {
          Process replica =
              Call.process(
                      "serve", copy, "--port 0 --exit-with-stdin --replica-of", worker.address())
                  .redirectError(ProcessBuilder.Redirect.DISCARD)
                  .start();
          try {
            long shown =
                kills > 1 && random.nextBoolean() && !Files.exists(copy)
                    ? killAsItCopies(replica, copy, random)
                    : killAsItFollows(replica, copy, writer, random);
            if (shown > 0 || Files.exists(copy.resolve("graph.json"))) {
              assertIsCalmUpTo(copy, shown);
            }
          } finally {
            replica.destroyForcibly();
          }
        }
        grow(writer, COMMITS);
        try (Replica replica = Replica.start(Workers.at(worker.address()), copy)) {
          await().atMost(HANG).until(() -> replica.graph().latest() == COMMITS);
        }
        assertIsCalmUpTo(copy, COMMITS);
      }
    }
    System.out.println(kills + " kills of a replica, and nothing lost");
  }

  private static ConditionFactory soon() {
    return await().atMost(HANG).pollInterval(Duration.ofMillis(1));
  }

  /** This and the next give the last commit that the replica had shown to a reader. */
  private static long killAsItCopies(Process replica, Path copy, Random random) throws Exception {
    soon().until(() -> Files.exists(copy));
    assertThat(kill(replica, random, 200_000)).isTrue();
    return 0;
  }

  private static long killAsItFollows(Process replica, Path copy, LiveGraph writer, Random random)
      throws Exception {
    soon().until(() -> Files.exists(copy.resolve("graph.json")));
    try (LiveGraph reader = LiveGraph.read(copy)) {
      long wanted = reader.latest() + 1 + random.nextInt(10);
      CompletableFuture<Void> growth =
          CompletableFuture.runAsync(
              () -> grow(writer, writer.latest() + COMMITS / KILLS_OF_A_STORE));
      soon().until(() -> reader.latest() >= wanted);
      assertThat(kill(replica, random, 2000)).isTrue();
      growth.join();
      return reader.latest();
    }
  }

  private static void grow(LiveGraph writer, long upTo) {
    LongStream.rangeClosed(writer.latest() + 1, upTo)
        .forEach(commit -> writer.history().append(calm.history().record(commit)));
  }
}
