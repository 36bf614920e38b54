package io.graphflux.transport.internal.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.stream.internal.window.Meters;
import io.graphflux.transport.internal.wire.Refusal;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** The order of a worker's turns, with work that ends only when the test says. */
class TurnsTest {
  private final List<Job> started = new CopyOnWriteArrayList<>();
  private final List<Throwable> refusals = new CopyOnWriteArrayList<>();
  private Turns turns;

  private final class Job {
    final String client;
    final Disposable request;
    Turns.Turn turn;

    /** All samples of a size are of one plan. */
    Job(String client, int bytes) {
      this.client = client;
      request =
          turns
              .take(
                  client,
                  String.valueOf(bytes).intern(),
                  own -> {
                    turn = own;
                    started.add(this);
                    return own.reserve(bytes) == null
                        ? Mono.error(new IllegalStateException("no block"))
                        : Mono.never();
                  })
              .subscribe(null, refusals::add);
    }
  }

  private void open(int threads, long budget) {
    turns = new Turns(threads, budget, new Meters(new SimpleMeterRegistry(), "test", Tags.empty()));
  }

  @AfterEach
  void close() {
    turns.close();
  }

  private void ask(String client, int requests, int bytes) {
    IntStream.range(0, requests).forEach(nth -> new Job(client, bytes));
  }

  private String finishAll() {
    for (int nth = 0; nth < started.size(); nth++) {
      started.get(nth).request.dispose();
    }
    assertThat(turns.blocksInUse()).isZero();
    return started.stream().map(job -> job.client).collect(joining());
  }

  @Test
  void clientsTakeTurnsHoweverManyRequestsEachHasMade() {
    open(1, 1 << 20);
    ask("a", 7, 64);
    ask("b", 2, 64);
    ask("c", 4, 64);

    assertThat(finishAll()).isEqualTo("aabcabcacacaa");
    assertThat(refusals).isEmpty();
  }

  @Test
  void smallSamplesDoNotStarveALargeOne() {
    open(4, 1000);
    new Job("L", 1000).request.dispose();
    ask("s", 2, 100);
    ask("L", 1, 1000);
    ask("t", 3, 100);

    assertThat(finishAll()).isEqualTo("LssLttt");
    assertThat(refusals).isEmpty();
  }

  @Test
  void aClientThatHoldsItsShareOfTheMemoryLetsTheOthersGoFirst() {
    open(16, 1000);
    ask("b", 1, 100);
    ask("a", 9, 100);
    assertThat(started).hasSize(1 + 5);

    ask("b", 2, 100);
    assertThat(started).hasSize(1 + 5 + 2);
    assertThat(finishAll()).hasSize(12);
  }

  @Test
  void aFullQueueRefusesAtOnceWithAHint() {
    open(1, 1 << 20);
    ask("a", 1 + 4096, 64);
    assertThat(refusals).isEmpty();

    ask("b", 1, 64);
    assertThat(refusals).singleElement().satisfies(TurnsTest::assertOverloaded);
  }

  @Test
  void aClientWithSecondsOfWorkQueuedIsRefusedAndANewOneIsNot() throws InterruptedException {
    open(1, 1 << 20);
    Job slow = new Job("a", 64);
    Thread.sleep(100);
    slow.turn.made();
    ask("a", 200, 64);
    int refused = refusals.size();
    ask("b", 1, 64);

    assertThat(refusals)
        .hasSize(refused)
        .hasSizeBetween(30, 198)
        .allSatisfy(TurnsTest::assertOverloaded);
  }

  private static void assertOverloaded(Throwable refusal) {
    assertThat(Refusal.has(HttpResponseStatus.SERVICE_UNAVAILABLE, refusal)).isTrue();
    assertThat(((Refusal) refusal).toJson()).contains("overloaded", "retry_after_ms");
  }
}
