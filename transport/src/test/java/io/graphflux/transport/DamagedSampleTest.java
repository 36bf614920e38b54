package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.transport.internal.wire.ChecksumWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** A server that repeats a worker's answers, with the sample cut short or its header changed. */
class DamagedSampleTest {
  private static final Plan PLAN = Plan.nodeIds(1, 2, 3).fanout(2).columns("x");

  private byte[] whole;
  private int headerStart;
  private String digest;
  private DisposableServer server;
  private volatile byte[] served;
  private volatile int announced;

  @BeforeEach
  void recordAWorker() throws IOException {
    Graph graph = RandomGraphs.communities(20, 4, 3, 2, 1);
    try (Worker worker = Worker.start(graph, 0);
        Loader local = Loader.of(graph, PLAN);
        Request post = new Request(worker, "POST /v1/plans", PLAN.toJson())) {
      byte[] receipt = post.body();
      try (Request get = new Request(worker, "GET " + Request.firstBatch(worker, PLAN), "")) {
        whole = get.body();
      }
      headerStart = local.schema().message().length;
      digest = local.map(0, Batch::digest).blockLast();
      server =
          HttpServer.create()
              .host("127.0.0.1")
              .doOnChannelInit((observer, channel, peer) -> ChecksumWriter.addTo(channel))
              .route(
                  routes ->
                      routes
                          .get(
                              "/v1/graph",
                              (request, response) ->
                                  response.sendString(Mono.just(graph.info().toJson())))
                          .post(
                              "/v1/plans",
                              (request, response) ->
                                  request
                                      .receive()
                                      .then(response.sendByteArray(Mono.just(receipt)).then()))
                          .get(
                              "/v1/plans/{id}/epochs/0/batches/0",
                              (request, response) ->
                                  response
                                      .keepAlive(false)
                                      .header("Content-Length", "" + announced)
                                      .sendByteArray(Flux.just(served, new byte[0]))))
              .bindNow();
    }
  }

  @AfterEach
  void stop() {
    server.disposeNow();
  }

  /** Either it is refused in one line, or the batch is the right one. Nothing stays allocated. */
  private boolean isRefused(byte[] body, int length) {
    served = body;
    announced = length;
    Loader loader =
        Loader.of(Workers.at("127.0.0.1:" + server.port()).patience(Duration.ZERO), PLAN);
    try (loader) {
      loader.forEach(0, batch -> assertThat(batch.digest()).isEqualTo(digest));
      return false;
    } catch (GraphFluxException e) {
      assertThat(e.getMessage())
          .hasLineCount(1)
          .startsWith("Worker 127.0.0.1:")
          .doesNotContain("Exception", "null");
      return true;
    } finally {
      await().pollInterval(Duration.ofMillis(1)).until(() -> loader.heldBytes() == 0);
    }
  }

  @Test
  void aSampleThatIsCutAnywhereIsRefused() {
    assertThat(isRefused(whole, whole.length)).isFalse();
    for (int length = whole.length - 1; length >= 0; length -= length > headerStart ? 131 : 1500) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThat(isRefused(cut, whole.length)).as("the connection ends at %d", length).isTrue();
      assertThat(isRefused(cut, length)).as("the body ends at %d", length).isTrue();
      if (length >= 8) {
        System.arraycopy(whole, whole.length - 8, cut, length - 8, 8);
        assertThat(isRefused(cut, length)).as("the stream's end mark is at %d", length).isTrue();
      }
    }
  }

  @Test
  void noWrongLengthOrOffsetInTheHeaderGivesAWrongBatch() {
    int headerEnd =
        headerStart
            + 8
            + ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(headerStart + 4);
    int refused = 0;
    for (int at = headerStart; at < headerEnd; at += 8) {
      byte[] changed = whole.clone();
      ByteBuffer.wrap(changed)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putLong(at, new long[] {-8, whole.length, Long.MAX_VALUE}[at / 8 % 3]);
      refused += isRefused(changed, changed.length) ? 1 : 0;
    }
    assertThat(refused).isGreaterThan(40);
  }
}
