package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Two fronts of one worker, and the checks that follow any stream from them. */
abstract class TwoWorkers {
  static final Graph GRAPH = RandomGraphs.communities(3000, 8, 16, 4, 1);
  static final Plan PLAN = Plan.nodes("all").fanout(3, 3).batchSize(100).noShuffle();
  static final List<String> CALM = calm();

  /** Longer than a test may take, so that what passes with it needed no timeout. */
  static final Duration NEVER = Duration.ofHours(1);

  final Worker worker = Worker.start(GRAPH, 0, Flow.defaults().threads(2));
  final Front a = new Front(worker);
  final Front b = new Front(worker);
  final MeterRegistry meters = new SimpleMeterRegistry();

  private final List<Loader> loaders = new ArrayList<>();
  private final PrintStream err = System.err;
  private final ByteArrayOutputStream logged = new ByteArrayOutputStream();

  private static List<String> calm() {
    try (Loader loader = Loader.of(GRAPH, PLAN)) {
      return epoch(loader);
    }
  }

  static List<String> epoch(Loader loader) {
    return epoch(loader, -1, () -> {});
  }

  /** The digests of an epoch, in which something happens after one batch. */
  static List<String> epoch(Loader loader, int number, Runnable event) {
    List<String> digests = new ArrayList<>();
    loader.forEach(
        0,
        batch -> {
          digests.add(batch.digest());
          if (batch.number() == number) {
            event.run();
          }
        });
    return digests;
  }

  static ConditionFactory soon() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(20));
  }

  /** Streams whole epochs, each as in a calm run, until something is so. */
  static void streamUntil(Loader loader, BooleanSupplier done) {
    soon()
        .pollInSameThread()
        .until(
            () -> {
              assertThat(epoch(loader)).isEqualTo(CALM);
              return done.getAsBoolean();
            });
  }

  Workers both() {
    return Workers.at(a.address(), b.address()).timeout(NEVER);
  }

  Loader open(Workers workers) {
    return open(workers, Flow.defaults().memory(8 << 20));
  }

  Loader open(Workers workers, Flow flow) {
    Loader loader = Loader.of(workers, PLAN, flow.metrics(meters));
    loaders.add(loader);
    return loader;
  }

  double retries(String cause) {
    return meters.find("graphflux.loader.retries").tag("cause", cause).counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  String log() {
    return logged.toString(UTF_8);
  }

  @BeforeEach
  void keepTheLog() {
    System.setErr(new PrintStream(logged, true, UTF_8));
  }

  @AfterEach
  void closingLeavesNoBytesThreadsOrConnections() throws IOException {
    try (worker;
        a;
        b) {
      loaders.forEach(Loader::close);
      soon()
          .untilAsserted(
              () -> {
                assertThat(loaders).allMatch(loader -> loader.heldBytes() == 0);
                assertThat(worker.blocksInUse()).isZero();
                assertThat(a.connections).isEmpty();
                assertThat(b.connections).isEmpty();
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(
                        thread -> thread.getName().matches("graphflux-(worker-pool|trainer).*"));
              });
      assertThat(log()).doesNotContain("onErrorDropped");
    } finally {
      System.setErr(err);
    }
  }
}
