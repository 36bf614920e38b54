package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.batch.Position;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Resume, ranks, tokens and draining, through the commands and in real processes. */
class StreamCommandsTest {
  private static final String TOKEN = "a-token-0123456789";
  private static final Plan PLAN =
      Plan.nodes("all").fanout(2).batchSize(16).columns("y").shuffle(3);
  private static final String FLAGS =
      "--format digest --fanout 2 --batch-size 16 --columns y --seed 3";

  @TempDir static Path folder;
  private static Path store;

  @BeforeAll
  static void saveGraph() {
    store = folder.resolve("store");
    Store.save(RandomGraphs.communities(1024, 10, 4096, 4, 1), store);
  }

  /** A trainer that resumes: its arguments are a position, and workers. */
  static final class Resumed {
    public static void main(String[] arguments) {
      try (Loader loader = Loader.of(Workers.at(arguments[1], arguments[2]), PLAN)) {
        loader.forEach(
            Position.fromJson(arguments[0]),
            1,
            batch -> System.out.println("0:" + batch.number() + " " + batch.digest()));
      }
    }
  }

  @Test
  void aPositionSavedWithBatchesPrefetchedResumesInANewProcessOnOtherWorkers() throws Exception {
    MeterRegistry before = new SimpleMeterRegistry();
    MeterRegistry after = new SimpleMeterRegistry();
    try (Graph graph = Store.open(store);
        Worker old = Worker.start(graph, 0);
        Worker a = Worker.start(graph, 0, Flow.defaults().metrics(after));
        Worker b = Worker.start(graph, 0, Flow.defaults().metrics(after));
        Loader loader =
            Loader.of(Workers.at(old.address()), PLAN, Flow.defaults().window(8).metrics(before))) {
      String saved =
          loader
              .map(
                  0,
                  batch -> {
                    if (batch.number() == 36) {
                      await()
                          .until(
                              () -> before.get("graphflux.loader.in.flight").gauge().value() == 0);
                    }
                    return batch.position().toJson();
                  })
              .take(38)
              .blockLast();
      ProcessBuilder trainer = Call.process();
      trainer.command().set(trainer.command().size() - 1, Resumed.class.getName());
      trainer.command().addAll(List.of(saved, a.address(), b.address()));

      assertThat(Call.run(trainer).out().lines())
          .isEqualTo(Call.output("sample", store, FLAGS).lines().skip(38).toList());
      assertThat(
              after.get("graphflux.worker.batches").counters().stream()
                  .mapToDouble(Counter::count)
                  .sum())
          .isLessThan(64);
    }
  }

  @Test
  void sampleGivesARankItsShareFromAPosition() {
    List<String> all = Call.output("sample", store, FLAGS, "--epochs 2").lines().toList();
    String share = " --from 0:58 --rank 3 --world-size 4";

    assertThat(Call.output("sample", store, FLAGS + share, "--epochs 2 --limit 3").lines())
        .containsExactly(
            all.get(61), all.get(1).replace("0:1 ", "0:65 ") + " filler", all.get(64 + 3));
    assertThat(Call.output("sample", store, FLAGS + share, "--no-filler").lines())
        .containsExactly(all.get(61));
    assertThat(Call.output("sample", store, FLAGS + share.replace("58", "63")).lines())
        .singleElement()
        .asString()
        .startsWith("0:66 ");
    assertThat(
            Call.json("sample", store, "--columns y --rank 1 --world-size 2").get("filler").bool())
        .isTrue();
    assertThat(Call.output("sample", store, FLAGS, "--epochs 2 --unordered").lines())
        .containsExactlyInAnyOrderElementsOf(all);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sample | --from 3                                | EPOCH:NUMBER
          sample | --from 0:2                              | no batch 0:2
          sample | --from 1:0                              | at least 2
          sample | --rank 1                                | --world-size
          sample | --unordered --world-size 2              | one rank
          bench  | --rank 1 --world-size 2 --no-filler     | --no-filler
          serve  | --tls-cert worker.pem                   | --tls-key
          serve  | --port 0 --drain -1                     | --drain
          """)
  @Timeout(20)
  void aWrongCallGetsOneLine(String command, String flags, String cause) {
    Call call = Call.of(command, store, flags);

    assertThat(call.err()).hasLineCount(1).contains(cause);
    assertThat(call.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sample | --columns none --fanout 9,9,9 --threads 1
          gather | --columns x --fanout 0 --threads 1
          memory | --columns x --fanout 0 --threads 8 --memory 17MiB
          """)
  void benchNamesTheBottleneck(String stage, String flags) {
    Json report = Call.json("bench", store, "--json --seconds 0.4 --warm-up 0.2", flags);

    assertThat(report.get("bottleneck").text()).isEqualTo(stage);
  }

  @Test
  void aWorkerProcessTakesItsTokenFromTheEnvironmentAndDrainsOnSigterm() throws Exception {
    Path log = folder.resolve("log");
    ProcessBuilder serve =
        Call.process("serve", store, "--port 0 --exit-with-stdin --drain 60")
            .redirectError(log.toFile());
    serve.environment().put("GRAPHFLUX_TOKEN", TOKEN);
    Process worker = serve.start();
    try {
      String address = worker.inputReader().readLine().substring(ListenOptions.READY.length());
      Path file = Files.writeString(folder.resolve("token"), TOKEN + "\n");
      assertThat(Call.output("sample --workers", address, FLAGS, "--limit 2 --token-file", file))
          .hasLineCount(2);
      assertThat(Call.of("sample --workers", address).err())
          .hasLineCount(1)
          .contains("needs its token");
      HttpURLConnection post = open(address, "/v1/plans");
      post.setDoOutput(true);
      post.getOutputStream().write("{}".getBytes(UTF_8));
      String plan = Json.parse(post.getInputStream().readAllBytes()).get("id").text();
      // Its 16 MiB are far more than the connection's buffers hold.
      HttpURLConnection batch = open(address, "/v1/plans/" + plan + "/epochs/0/batches/0");
      assertThat(batch.getResponseCode()).isEqualTo(200);

      // This also ends its standard input, as a parent that exits would.
      worker.destroy();

      await().until(() -> open(address, "/healthz").getResponseCode() == 503);
      assertThat(open(address, "/v1/graph").getHeaderField("Retry-After")).isEqualTo("1");
      assertThat(batch.getInputStream().readAllBytes().length).isEqualTo(batch.getContentLength());
      assertThat(worker.waitFor(20, TimeUnit.SECONDS)).isTrue();
      assertThat(log).content().doesNotContain(TOKEN, "Exception");
    } finally {
      worker.destroyForcibly();
    }
  }

  private static HttpURLConnection open(String address, String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Authorization", "Bearer " + TOKEN);
    return connection;
  }
}
