package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class WorkerFaultTest {
  private static final Plan PLAN = Plan.nodes("all").fanout(5, 5).batchSize(100);

  private final Graph graph = RandomGraphs.communities(3000, 8, 64, 4, 1);
  private final Worker worker = Worker.start(graph, 0);

  @AfterEach
  void stopWorker() {
    worker.close();
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        fault("the connection was lost", relay -> relay.cutAfter = relay.relayed.get() + 700_000),
        fault("it was silent for 1.5 s", relay -> relay.silent = true),
        fault(
            "damaged on the way",
            relay -> relay.edit = bytes -> bytes.replace("graphflux.dtype", "graphflux.dtyp3")),
        fault(
            "at most 2 GiB",
            relay ->
                relay.edit = bytes -> bytes.replace("content-length: ", "content-length: 99999")),
        // The length of the buffer of input_id: 100 seeds of 8 bytes.
        fault(
            "damaged on the way",
            relay -> relay.edit = bytes -> bytes.replace(" \3\0\0\0\0\0\0", "\30\3\0\0\0\0\0\0")));
  }

  private static Arguments fault(String message, Consumer<Relay> start) {
    return Arguments.of(message, start);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void aFaultEndsTheStreamWithTheWorkersNameAndLeaksNothing(String message, Consumer<Relay> start)
      throws IOException {
    try (Relay relay = new Relay(worker.address())) {
      Loader loader =
          Loader.of(
              Workers.at(relay.address())
                  .sharedMemory(false)
                  .timeout(Duration.ofMillis(1500))
                  .patience(Duration.ZERO),
              PLAN);
      start.accept(relay);
      assertThatThrownBy(() -> loader.forEach(0, Batch::digest))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageStartingWith("Worker " + relay.address())
          .hasMessageContaining(message);
      loader.close();
      await().until(() -> loader.heldBytes() == 0);
    }
    await().until(() -> worker.blocksInUse() == 0);
  }

  @Test
  void aWorkerThatStopsEndsTheStream() {
    try (Loader loader =
        Loader.of(
            Workers.at(worker.address()).sharedMemory(false).patience(Duration.ofMillis(200)),
            PLAN)) {
      assertThatThrownBy(() -> loader.forEach(0, batch -> worker.close()))
          .hasMessageStartingWith("Worker " + worker.address());
    }
  }

  @Test
  void aWorkerThatCannotBeReachedIsNamed() {
    Worker stopped = Worker.start(graph, 0);
    stopped.close();
    try (Loader loader = Loader.of(Workers.at(worker.address(), stopped.address()), PLAN)) {
      assertThat(loader.notices()).singleElement().asString().contains(stopped.address());
    }
    assertThatThrownBy(() -> Loader.of(Workers.at(stopped.address()).sharedMemory(false), PLAN))
        .hasMessageStartingWith("Worker " + stopped.address() + ": it cannot be reached");
  }

  @Test
  void aWorkerWithAnotherGraphIsSetAsideAndNamed() {
    try (Worker other = Worker.start(RandomGraphs.typed(1), 0);
        Loader loader = Loader.of(Workers.at(worker.address(), other.address()), PLAN)) {
      assertThat(loader.notices())
          .singleElement()
          .asString()
          .contains(other.address(), graph.info().version(), "set aside");
    }
  }

  @Test
  void aPlanThatDoesNotFitIsTheSameErrorAsItIsLocally() {
    assertThatThrownBy(
            () -> Loader.of(Workers.at(worker.address()).sharedMemory(false), PLAN.columns("z")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("columns: There is no column \"z\". There are: e_id, x, y.");
  }

  @Test
  void aWorkersRefusalKeepsANameThatLooksLikeAFlag() {
    assertThatThrownBy(() -> Loader.of(Workers.at(worker.address()), PLAN.columns("--fanout")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("columns: There is no column \"--fanout\".");
  }

  @Test
  void waitingOnAnEventLoopIsRefusedRatherThanLeftToHang() {
    assertThatThrownBy(
            () ->
                Mono.fromCallable(
                        () -> Loader.of(Workers.at(worker.address()).sharedMemory(false), PLAN))
                    .subscribeOn(Schedulers.parallel())
                    .block())
        .hasMessageContaining("boundedElastic");
  }

  @Test
  void closingAWorkerEndsItsIdleConnections() throws IOException {
    try (Socket socket = new Socket("127.0.0.1", Address.parse(worker.address()).port())) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().read()).isEqualTo('H');
      worker.close();
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8)).contains("ok");
    }
  }

  @Test
  void aPortInUseIsNamed() {
    assertThatThrownBy(() -> Worker.start(graph, Address.parse(worker.address()).port()))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining("the port is in use");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "host", "host:", ":7070", "host:0", "host:70000", "http://host:1", "a b:1"})
  void aMalformedAddressIsRefused(String address) {
    assertThatThrownBy(() -> Workers.at(address))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("HOST:PORT");
  }
}
