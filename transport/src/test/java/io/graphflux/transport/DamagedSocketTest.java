package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.feed.Feeder;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Mix;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/**
 * Whatever happens to the bytes on a socket, a client has the right ones or says that it has none.
 */
@Tag("slow")
class DamagedSocketTest {
  private static final int DAMAGES = Integer.getInteger("graphflux.damages", 200);

  /** They mostly wait, for a worker that was set aside or for bytes that were cut. */
  private static final int CLIENTS = DAMAGES > 1000 ? 48 : 8;

  private static final Graph GRAPH = RandomGraphs.communities(400, 4, 16, 4, 1);
  private static final Plan PLAN = Plan.nodes("all").fanout(2, 2).batchSize(40).shuffle(12_345);

  @TempDir Path folder;

  private static List<Object> read(SampleSource source) {
    List<Object> seen = new ArrayList<>();
    try (Loader loader = Loader.of(source, PLAN);
        GraphFeatures features = source.features()) {
      loader.forEach(0, batch -> seen.add(batch.digest()));
      seen.add(features.read("node", "x", 3, 200, 77).buffer());
    }
    return seen;
  }

  private static String flip(String bytes, int at, int bit) {
    return bytes.substring(0, at) + (char) (bytes.charAt(at) ^ 1 << bit) + bytes.substring(at + 1);
  }

  /**
   * Flips, zeroes or cuts one piece in so many, half the time within its first bytes, where the
   * head is.
   */
  private static UnaryOperator<String> damaging(Random random, int oneIn, AtomicInteger damages) {
    return bytes -> {
      if (random.nextInt(oneIn) > 0) {
        return bytes;
      }
      damages.incrementAndGet();
      int at =
          random.nextInt(random.nextBoolean() ? bytes.length() : Math.min(bytes.length(), 300));
      int end = Math.min(bytes.length(), at + 1 + random.nextInt(64));
      return switch (random.nextInt(4)) {
        case 0 -> bytes.substring(0, at) + "\0".repeat(end - at) + bytes.substring(end);
        case 1 -> bytes.substring(0, at) + bytes.substring(end);
        default -> flip(bytes, at, random.nextInt(8));
      };
    };
  }

  @Test
  @org.junit.jupiter.api.Timeout(value = 1, unit = TimeUnit.HOURS)
  void damageInEitherDirectionGivesTheRightBatchesOrARefusal() throws Exception {
    List<Object> calm = read(SampleSource.of(GRAPH));
    AtomicInteger damages = new AtomicInteger();
    AtomicInteger whole = new AtomicInteger();
    AtomicInteger refused = new AtomicInteger();
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    try (Worker worker = Worker.start(GRAPH, 0)) {
      List<Future<?>> clients = new ArrayList<>();
      for (int client = 0; client < CLIENTS; client++) {
        Random random = new Random(Mix.at(Long.getLong("graphflux.seed", 1), client));
        clients.add(
            threads.submit(
                () -> {
                  while (damages.get() < DAMAGES) {
                    try (Relay relay = new Relay(worker.address())) {
                      relay.edit = damaging(random, 6, damages);
                      relay.editRequest = damaging(random, 16, damages);
                      assertThat(
                              read(
                                  Workers.at(relay.address())
                                      .sharedMemory(false)
                                      .timeout(Duration.ofMillis(500))))
                          .isEqualTo(calm);
                      whole.incrementAndGet();
                    } catch (GraphFluxException | IllegalArgumentException e) {
                      assertThat(e.getMessage()).hasLineCount(1).doesNotContain("Exception");
                      refused.incrementAndGet();
                    }
                  }
                  return null;
                }));
      }
      for (Future<?> client : clients) {
        client.get();
      }
    } finally {
      threads.shutdownNow();
    }
    System.out.printf(
        "%s damages on the socket: %s right streams, %s refused%n", damages, whole, refused);
    assertThat(whole).hasPositiveValue();
  }

  @Test
  void aPlanThatWasChangedOnItsWayIsNotTakenForOurs() throws IOException {
    try (Worker worker = Worker.start(GRAPH, 0);
        Relay relay = new Relay(worker.address())) {
      relay.editRequest = request -> request.replace("12345", "12344");
      assertThatThrownBy(() -> Loader.of(Workers.at(relay.address()), PLAN))
          .hasMessageContaining("damaged on the way");
    }
  }

  /** The first answer of each file, and of the log. */
  @Test
  void aReplicaStoresNoDamagedFileOrCommit() throws IOException {
    Store.save(GRAPH, folder.resolve("writer"));
    Set<String> damaged = ConcurrentHashMap.newKeySet();
    try (LiveGraph graph = LiveGraph.open(folder.resolve("writer"));
        Worker writer = Worker.start(graph, 0);
        Front front = new Front(writer)) {
      front.onOther =
          answer -> {
            String route = answer.request().split("[ ?]", -1)[1];
            boolean isData =
                route.equals("/v1/log")
                    || (route.startsWith("/v1/files/") && answer.body().length() > 400 * 16 * 4);
            if (isData && answer.head().contains(" 200 ") && damaged.add(route)) {
              answer.sendFlipped();
            } else {
              answer.send();
            }
          };
      try (Replica replica = Replica.start(Workers.at(front.address()), folder.resolve("copy"))) {
        Feeder.of(graph)
            .plan(Plan.links(Relation.DEFAULT).batchSize(5))
            .record(Flux.range(0, 5).map(i -> Event.edge("" + i, "7")))
            .block();
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> replica.graph().latest() == graph.latest());

        assertThat(damaged).hasSizeGreaterThan(1).contains("/v1/log");
        assertThat(read(SampleSource.of(replica.graph()))).isEqualTo(read(SampleSource.of(graph)));
        assertThat(replica.graph().history().record(graph.latest()))
            .isEqualTo(graph.history().record(graph.latest()));
      }
    }
  }
}
