package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Front.Answer;
import io.graphflux.transport.Front.Way;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;

/** What a worker's failure costs a stream, beyond the rows of {@link FaultScenariosTest}. */
class FailoverTest extends TwoWorkers {
  static Stream<Arguments> faults() {
    return Stream.of(
        fault(
            "names a node that is not there",
            "wrong length, order or index",
            FailoverTest::sendWrongNode),
        // The length of the buffer of input_id: 100 seeds of 8 bytes.
        fault(
            "gives a buffer a wrong length",
            "do not hold 100 rows",
            answer ->
                answer.send(
                    answer.body().length(),
                    answer.body().replace(" \3\0\0\0\0\0\0", "\30\3\0\0\0\0\0\0"))));
  }

  private static Arguments fault(String name, String message, Way way) {
    return Arguments.of(name, message, way);
  }

  private static void sendWrongNode(Answer answer) throws IOException {
    int first = 100 * answer.number();
    answer.send(
        answer.body().length(),
        answer
            .body()
            .replace(ints(first + 97, first + 98, first + 99), ints(first + 97, first + 98, 3000)));
  }

  private static String ints(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(values);
    return new String(bytes.array(), StandardCharsets.ISO_8859_1);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void aWorkerThatFailsIsSetAsideAndNamedAndLaterLetBackIn(String name, String message, Way way) {
    Loader loader = open(both());
    a.onBatch = way;
    streamUntil(loader, () -> log().contains("set aside"));
    assertThat(log()).contains(a.address(), message).doesNotContain(b.address());

    a.onBatch = Answer::send;
    b.onBatch = Answer::hangUp;
    assertThat(epoch(loader)).isEqualTo(CALM);
  }

  @Test
  void aWorkerThatRestartsWithAnotherGraphIsSetAsideUntilItHasTheRightOne() {
    AtomicReference<Worker> restarting = new AtomicReference<>(Worker.start(GRAPH, 0));
    String address = restarting.get().address();
    Consumer<Graph> restart =
        graph -> {
          restarting.get().close();
          restarting.set(Worker.start(graph, Address.parse(address).port()));
        };
    try (Graph other = RandomGraphs.communities(3000, 8, 16, 4, 2)) {
      Loader alone = open(Workers.at(address).timeout(NEVER));
      assertThat(epoch(alone, 3, () -> restart.accept(GRAPH))).isEqualTo(CALM);

      Loader loader = open(Workers.at(address, b.address()).timeout(NEVER));
      assertThat(epoch(loader, 3, () -> restart.accept(other))).isEqualTo(CALM);
      streamUntil(
          loader,
          () -> log().contains(address + ": It has graph version " + other.info().version()));

      restart.accept(GRAPH);
      b.onBatch = Answer::hangUp;
      assertThat(epoch(loader)).isEqualTo(CALM);
    } finally {
      restarting.get().close();
    }
  }

  @Test
  void aWorkerThatKeepsFailingIsTriedEverMoreRarely() {
    Loader loader = open(both());
    a.onBatch = Answer::hangUp;
    a.onOther = answer -> answer.refuse(500, "{\"cause\":\"Not yet.\"}");
    assertThat(epoch(loader)).isEqualTo(CALM);
    int asked = a.asked.size();
    streamUntil(loader, () -> a.plans.size() >= 5);

    // A wait is at least half its nominal length, however busy the machine.
    for (int plan = 2; plan < 5; plan++) {
      assertThat(Duration.ofNanos(a.plans.get(plan) - a.plans.get(plan - 1)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(25L << plan));
    }
    assertThat(a.asked).hasSize(asked);
    assertThat(log()).containsOnlyOnce("set aside");
  }

  @ParameterizedTest
  @ValueSource(strings = {"head", "body", "plan"})
  void cancellingEndsTheRequestsThatAWorkerSitsOn(String where) {
    Loader loader = open(Workers.at(a.address()).timeout(NEVER), Flow.defaults().window(1));
    AtomicInteger sitting = new AtomicInteger();
    Way sit =
        answer -> {
          if (where.equals("body")) {
            answer.sendHalf();
          }
          sitting.incrementAndGet();
          try {
            answer.stall();
          } finally {
            sitting.decrementAndGet();
          }
        };
    a.onOther = sit;
    a.onBatch =
        where.equals("plan") ? answer -> answer.refuse(404, "{\"cause\":\"No plan.\"}") : sit;
    Disposable stream = loader.map(0, Batch::number).subscribe();
    soon().until(() -> sitting.get() == 1);
    stream.dispose();
    soon().until(() -> sitting.get() == 0);
  }

  @Test
  void closingEndsAStreamThatWaitsForWorkers() {
    Loader loader = open(both().patience(NEVER));
    a.onBatch = Answer::stall;
    b.onBatch = Answer::hangUp;
    b.onOther = Answer::stall;
    CompletableFuture<List<String>> stream = CompletableFuture.supplyAsync(() -> epoch(loader));
    soon().until(() -> b.plans.size() == 2 && !a.asked.isEmpty());
    loader.close();
    assertThatThrownBy(stream::join).hasMessageContaining("The loader is closed.");
  }
}
