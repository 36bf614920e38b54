package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The wire as any other HTTP client and Arrow's own reader see it. */
class ProtocolTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Plan PLAN = Plan.nodeIds(5, 9, 5).fanout(3).batchSize(2);

  private final Graph graph = RandomGraphs.communities(100, 6, 4, 2, 1);
  private final Worker worker = Worker.start(graph, 0);

  @AfterEach
  void stopWorker() {
    worker.close();
  }

  private HttpResponse<byte[]> ask(String method, String path, String body) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + worker.address() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  private Json receipt() throws Exception {
    return Json.parse(ask("POST", "/v1/plans", PLAN.toJson()).body());
  }

  @Test
  void theWorkerListensOnLoopbackAndDescribesItsGraph() throws Exception {
    assertThat(worker.address()).startsWith("127.0.0.1:");
    assertThat(ask("GET", "/healthz", "").statusCode()).isEqualTo(200);
    assertThat(new String(ask("GET", "/v1/graph", "").body(), UTF_8).strip())
        .isEqualTo(graph.info().toJson());
  }

  @Test
  void arrowsOwnReaderReadsABatch() throws Exception {
    Json receipt = receipt();
    assertThat(receipt.get("batches").int64()).isEqualTo(2);
    HttpResponse<byte[]> response =
        ask(
            "GET",
            "/v1/plans/"
                + receipt.get("id").text()
                + "/epochs/4/batches/1?graph="
                + receipt.get("graph").text()
                + "&sampler="
                + receipt.get("sampler").int32(),
            "");
    assertThat(response.headers().firstValueAsLong("Content-Length"))
        .hasValue(response.body().length);
    try (BufferAllocator allocator = new RootAllocator();
        ArrowStreamReader reader =
            new ArrowStreamReader(new ByteArrayInputStream(response.body()), allocator);
        Loader loader = Loader.of(graph, PLAN)) {
      assertThat(reader.loadNextBatch()).isTrue();
      VectorSchemaRoot sample = reader.getVectorSchemaRoot();
      assertThat(sample.getVector("position/epoch").getObject(0)).isEqualTo(List.of(4L));
      assertThat(sample.getVector("nodes/node/n_id").getObject(0))
          .isEqualTo(
              loader
                  .map(
                      4,
                      batch ->
                          Arrays.stream(batch.nodes().column("n_id").toIntArray()).boxed().toList())
                  .blockLast());
      assertThat(reader.loadNextBatch()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET    | /v1/plans/ID/epochs/x/batches/0            |                   | 400 | epoch
          GET    | /v1/plans/ID/epochs/0/batches/-1           |                   | 400 | batch number
          GET    | /v1/plans/ID/epochs/0/batches/2            |                   | 400 | no batch 2
          GET    | /v1/plans/00/epochs/0/batches/0?sampler=x  |                   | 400 | sampler version
          GET    | /v1/plans/00/epochs/0/batches/0?graph=0-a  |                   | 404 | unknown
          GET    | /v1/plans/ID/epochs/0/batches/0?graph=0-a  |                   | 409 | graph version
          GET    | /v1/plans/ID/epochs/0/batches/0?sampler=99 |                   | 409 | sampler version
          POST   | /v1/plans?graph=0-a                        | {}                | 409 | graph version
          POST   | /v1/plans?graph=0-a                        | {                 | 400 | not valid JSON
          POST   | /v1/plans                                  |                   | 400 | must be an object
          POST   | /v1/plans                                  | {"fanuot": [1]}   | 400 | fanuot
          POST   | /v1/plans                                  | {"ids": [100]}    | 400 | from 0 to 99
          POST   | /v1/plans                                  | {"batch_size": 0} | 400 | batch size
          DELETE | /v1/graph                                  |                   | 405 | GET
          GET    | /v2/graph                                  |                   | 404 | no route
          GET    | /v1/shards10                               |                   | 404 | no route
          """)
  void anErrorIsJsonWithACause(String method, String path, String body, int status, String cause)
      throws Exception {
    HttpResponse<byte[]> response =
        ask(method, path.replace("ID", receipt().get("id").text()), body == null ? "" : body);
    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(Json.parse(response.body()).get("cause").text()).contains(cause);
  }

  @Test
  void aPlanPastTheLimitIsRefusedBeforeItsBodyIsSent() throws IOException {
    assertThat(Request.answer(worker, "POST /v1/plans", "", "Content-Length: 9999999999"))
        .contains(" 413 ");
  }
}
