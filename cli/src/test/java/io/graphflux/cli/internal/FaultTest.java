package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Batch;
import io.graphflux.cli.internal.FaultyWorker.Fault;
import io.graphflux.cli.internal.FaultyWorker.Kind;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;

/**
 * One stream from three worker processes, through seeded faults. Each strikes in the middle of a
 * batch that is on its way. {@code -Dgraphflux.faults=N} sets how many.
 */
@Tag("slow")
class FaultTest {
  private static final int FAULTS = Integer.getInteger("graphflux.faults", 50);
  private static final Plan PLAN = Plan.nodes("all").fanout(5, 5).batchSize(32).shuffle(6);

  /** Its one batch takes all of a worker's budget, and so is served only if no block is in use. */
  private static final Plan WHOLE_BUDGET = Plan.nodes("all").fanout(5, 5).batchSize(20_000);

  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final Duration HANG = Duration.ofSeconds(60);

  private final Graph graph = RandomGraphs.communities(20_000, 10, 16, 4, 1);
  private final AtomicReference<Fault> armed = new AtomicReference<>();
  private final List<FaultyWorker> workers = new ArrayList<>();
  private final List<String> digests = Collections.synchronizedList(new ArrayList<>());

  @AfterEach
  void stopWorkers() throws IOException {
    for (FaultyWorker worker : workers) {
      worker.close();
    }
    graph.close();
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void aStreamThroughFaultsHasTheDigestsOfACalmRunAndLeavesNothingHeld(@TempDir Path folder)
      throws Exception {
    startWorkers(folder.resolve("store"));
    Workers all = Workers.at(workers.stream().map(FaultyWorker::address).toList());
    Loader loader = Loader.of(all.timeout(TIMEOUT), PLAN, Flow.defaults().memory(1 << 20));
    Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    try (loader) {
      CompletableFuture<Void> broken = new CompletableFuture<>();
      Disposable stream =
          loader.epochs(0, Long.MAX_VALUE).subscribe(this::train, broken::completeExceptionally);
      Random random = new Random(6);
      for (Kind kind : kinds(random)) {
        inject(kind, random, broken);
        counts.merge(kind, 1, Integer::sum);
        awaitBatches(1 + random.nextInt(8), broken);
      }
      awaitBatches(100, broken);
      stream.dispose();
      assertThat(loader.peakBytes()).isLessThanOrEqualTo(1 << 20);
    }
    await().until(() -> loader.heldBytes() == 0);
    for (FaultyWorker worker : workers) {
      worker.startIfDead();
      worker.awaitReady();
      assertServes(worker, WHOLE_BUDGET);
    }
    List<String> got = List.copyOf(digests);
    try (Loader calm = Loader.of(graph, PLAN)) {
      assertThat(got)
          .isEqualTo(
              calm.epochs(0, Long.MAX_VALUE)
                  .map(FaultTest::digest)
                  .take(got.size())
                  .collectList()
                  .block());
    }
    System.out.println(
        FAULTS
            + " faults "
            + counts.toString().toLowerCase(Locale.ROOT)
            + ": "
            + got.size()
            + " batches as in a calm run, and nothing held");
  }

  private void startWorkers(Path store) throws Exception {
    Store.save(graph, store);
    try (Loader whole = Loader.of(graph, WHOLE_BUDGET)) {
      long memory = whole.map(0, Batch::byteSize).blockLast();
      for (int i = 0; i < 3; i++) {
        workers.add(new FaultyWorker(store, memory, armed));
      }
    }
    for (FaultyWorker worker : workers) {
      worker.awaitReady();
      // A new JVM may need longer for its first plan than the stream's timeout.
      assertServes(worker, PLAN);
    }
  }

  private static void assertServes(FaultyWorker worker, Plan plan) {
    try (Loader loader = Loader.of(Workers.at(worker.address()), plan)) {
      assertThat(loader.map(0, Batch::number).blockFirst(HANG)).isZero();
    }
  }

  /** Kills and restarts cost a JVM's start each, and so are 1 in 100 each. */
  private static List<Kind> kinds(Random random) {
    List<Kind> kinds = new ArrayList<>();
    for (int i = 0; i < FAULTS; i++) {
      kinds.add(Kind.values()[i % 100 < 2 ? i % 100 : 2 + i % 4]);
    }
    Collections.shuffle(kinds, random);
    return kinds;
  }

  /**
   * A killed worker stays dead until the next kill or restart. Some pauses and delays outlast the
   * timeout.
   */
  private void inject(Kind kind, Random random, CompletableFuture<Void> broken) throws Exception {
    if (kind == Kind.KILL || kind == Kind.RESTART) {
      for (FaultyWorker worker : workers) {
        worker.awaitReady();
      }
      for (FaultyWorker worker : workers) {
        worker.startIfDead();
      }
    }
    int millis =
        random.nextInt(40) == 0 ? (int) TIMEOUT.toMillis() + 200 : 10 + random.nextInt(100);
    Fault fault = new Fault(kind, random.nextDouble(), millis, new CompletableFuture<>());
    armed.set(fault);
    CompletableFuture.anyOf(fault.struck(), broken).get(HANG.toSeconds(), TimeUnit.SECONDS);
    if (kind == Kind.RESTART) {
      fault.struck().join().startIfDead();
    }
  }

  private void awaitBatches(int more, CompletableFuture<Void> broken) {
    int wanted = digests.size() + more;
    await()
        .pollInterval(Duration.ofMillis(1))
        .atMost(HANG)
        .until(() -> digests.size() >= wanted || broken.isDone());
    broken.getNow(null);
  }

  /** A slow step leaves the workers some of the processor. */
  private void train(Batch batch) {
    digests.add(digest(batch));
    LockSupport.parkNanos(3_000_000);
  }

  private static String digest(Batch batch) {
    try (batch) {
      return batch.epoch() + ":" + batch.number() + " " + batch.digest();
    }
  }
}
