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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

  @Test
  void aLengthPastAnySampleEndsTheStreamWithTheWorkersNameAndLeaksNothing() throws IOException {
    try (Relay relay = new Relay(worker.address())) {
      Loader loader =
          Loader.of(Workers.at(relay.address()).sharedMemory(false).patience(Duration.ZERO), PLAN);
      relay.edit = bytes -> bytes.replace("content-length: ", "content-length: 99999");
      assertThatThrownBy(() -> loader.forEach(0, Batch::digest))
          .isInstanceOf(GraphFluxException.class)
          .hasMessageStartingWith("Worker " + relay.address())
          .hasMessageContaining("at most 2 GiB");
      loader.close();
      await().until(() -> loader.heldBytes() == 0);
    }
    await().until(() -> worker.blocksInUse() == 0);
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
