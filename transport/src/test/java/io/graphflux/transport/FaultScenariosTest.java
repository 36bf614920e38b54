package io.graphflux.transport;

import static io.graphflux.transport.RealWorkers.BATCHES;
import static io.graphflux.transport.RealWorkers.TOKEN;
import static io.graphflux.transport.TwoWorkers.NEVER;
import static io.graphflux.transport.TwoWorkers.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.feed.Follower;
import io.graphflux.feed.Lag;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** Runs each row of {@code fault-scenarios.txt}, which the Python client must pass too. */
@Tag("slow")
class FaultScenariosTest {
  private static final Plan PLAN = Plan.nodes("all").fanout(3, 3).batchSize(3);
  private static final Flow FLOW = Flow.defaults().memory(8 << 20);
  private static final Map<String, List<String>> CALM = new HashMap<>();

  private static RealWorkers real;

  private final PrintStream err = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  /** An open client of any kind. Each subscription to {@code batches} asks for them again. */
  private record Client(Flux<Batch> batches, Runnable closer, LongSupplier heldBytes)
      implements AutoCloseable {
    static Client open(String kind, Workers workers) {
      if (kind.equals("loader")) {
        Loader loader = Loader.of(workers, PLAN, FLOW);
        // A loader gives the warnings of its opening to its caller.
        loader.notices().forEach(System.err::println);
        return new Client(loader.epoch(0), loader::close, loader::heldBytes);
      }
      if (kind.equals("demand")) {
        OnDemand sampler = OnDemand.of(workers, PLAN, FLOW);
        return new Client(
            Flux.range(0, BATCHES).concatMap(draw -> sampler.sample(Query.nodes("n1").draw(draw))),
            sampler::close,
            sampler::heldBytes);
      }
      Follower follower = Follower.of(workers, FLOW);
      return new Client(
          kind.equals("latest")
              ? follower.follow(0, Lag.latest()).take(1)
              : follower.replay(0, BATCHES),
          follower::close,
          () -> 0);
    }

    List<String> digests() {
      List<String> digests = new ArrayList<>();
      batches
          .doOnNext(
              batch -> {
                try (batch) {
                  digests.add(batch.number() + " " + batch.digest());
                }
              })
          .blockLast();
      return digests;
    }

    @Override
    public void close() {
      closer.run();
      soon().until(() -> heldBytes.getAsLong() == 0);
    }
  }

  @BeforeAll
  static void startWorkers(@TempDir Path folder) {
    real = new RealWorkers(folder);
    for (String kind : List.of("loader", "follower", "latest", "demand")) {
      try (Client client = Client.open(kind, Workers.at(real.right.address()).token(TOKEN))) {
        CALM.put(kind, client.digests());
      }
    }
  }

  @AfterAll
  static void stopWorkers() {
    real.close();
  }

  @BeforeEach
  void keepTheLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restoreTheLog() {
    System.setErr(err);
  }

  static Stream<Arguments> rows() throws IOException {
    try (InputStream table = FaultScenariosTest.class.getResourceAsStream("/fault-scenarios.txt")) {
      return new String(table.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .map(line -> line.split(" *\\| *", -1))
          .flatMap(
              row ->
                  Stream.of(row[1].replace("all", "loader, follower, demand").split(", ", -1))
                      .map(kind -> Arguments.of(row[0], kind, row[2], row[3])));
    }
  }

  @ParameterizedTest(name = "{0} ({1})")
  @MethodSource("rows")
  void aClientMeetsTheOutcomeAndLeavesNothingBehind(
      String faults, String kind, String limit, String outcome) throws IOException {
    try (FaultyWorkers faulty = new FaultyWorkers(real, faults)) {
      Workers workers =
          Workers.at(faulty.addresses())
              .token(TOKEN)
              .sharedMemory(false)
              .timeout(seconds("timeout", limit))
              .patience(seconds("patience", limit));
      if (outcome.startsWith("error")) {
        RuntimeException failure =
            catchRuntimeException(
                () -> {
                  try (Client client = Client.open(kind, workers)) {
                    client.digests();
                  }
                });
        assertThat(failure)
            .isInstanceOfAny(GraphFluxException.class, IllegalArgumentException.class);
        assertHasWords(failure.getMessage(), faulty.expand(outcome));
      } else {
        try (Client client = Client.open(kind, workers)) {
          // On a busy machine a second worker may serve a batch before the first is seen to fail.
          soon()
              .pollInSameThread()
              .untilAsserted(
                  () -> {
                    if (!client.digests().equals(CALM.get(kind))) {
                      throw new IllegalStateException("The batches are not those of a calm run.");
                    }
                    assertHasWords(log.toString(UTF_8), faulty.expand(outcome));
                  });
        }
      }
      soon().until(() -> !faulty.hasConnections() && real.right.blocksInUse() == 0);
    }
    assertThat(log.toString(UTF_8)).doesNotContain("onErrorDropped");
  }

  private static Duration seconds(String name, String limit) {
    return limit.startsWith(name)
        ? Duration.ofMillis(Math.round(1000 * Double.parseDouble(limit.substring(name.length()))))
        : NEVER;
  }

  private static void assertHasWords(String text, String outcome) {
    if (!outcome.equals("same")) {
      assertThat(text.toLowerCase(Locale.ROOT))
          .contains(outcome.toLowerCase(Locale.ROOT).split(": ", 2)[1].split("; ", -1));
    }
  }
}
