package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.internal.Disk;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes the example from Kafka to a score, through a new column, an erasure, a restore and a kill.
 */
@Tag("slow")
class FraudServiceTest {
  private static final String TOPIC = "payments";
  private static final String ANN = "ann-lovelace";
  private static final int ROUND = 320;

  @TempDir Path folder;
  private final Random random = new Random(1);

  private LoopbackBroker broker;
  private Process service;
  private String address;
  private int payments;

  private Path store() {
    return folder.resolve("own/store");
  }

  private Path model() {
    return folder.resolve("own/model");
  }

  private void start() throws IOException {
    List<String> command =
        WorkerProcess.command(store().toString(), broker.address(), TOPIC, model().toString(), "0");
    command.set(
        command.indexOf(Main.class.getName()),
        Call.CHECKOUT
            .resolve("examples/src/main/java/io/graphflux/examples/FraudService.java")
            .toString());
    command.addAll(
        1,
        List.of(
            "-DOPT_OUT_TRACKING=true",
            "-Dai.djl.offline=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"));
    service = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    address = service.inputReader(UTF_8).readLine().replace("Scoring at ", "");
  }

  /**
   * Each payment is a group with its user's features, and its label comes after the round. Large
   * ones are fraud.
   */
  private void pay(String user, String moreOfUser) {
    List<String> records = new ArrayList<>();
    List<String> labels = new ArrayList<>();
    for (int i = 0; i < ROUND; i++) {
      String key = i % 100 == 50 ? user : "user" + random.nextInt(200);
      String ends = "'type': 'pays', 'src': '" + key + "', 'dst': 'shop" + random.nextInt(40) + "'";
      double amount = random.nextInt(60) / 10.0 - 3;
      int time = ++payments;
      records.add(
          "[{'type': 'user', 'key': '%s', 'x': [1, 0]%s}, {%s, 'time': %d, 'edge_attr': [%s], 'both_ways': true}]"
              .formatted(key, moreOfUser, ends, time, amount));
      labels.add(
          "{'event': 'label', %s, 'where': {'time': %d}, 'fraud': %d}"
              .formatted(ends, time, amount > 1 ? 1 : 0));
    }
    records.addAll(labels);
    records.replaceAll(record -> record.replace('\'', '"'));
    broker.send(TOPIC, 1, records);
  }

  /** Until every label has its batch, each once. */
  private void awaitFed() {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(50))
        .until(
            () -> {
              try (LiveGraph graph = LiveGraph.read(store())) {
                return graph.history().latest().seeds() == payments;
              }
            });
  }

  private Json train() {
    return Call.json(
        "train",
        store(),
        "--follow --to-end --json --lr 0.03 --score-window 200 --checkpoint",
        folder.resolve("own/run"),
        "--save",
        model());
  }

  private HttpResponse<String> ask(String user, double amount) throws Exception {
    URI uri = URI.create(address + "?user=" + user + "&shop=shop1&time=9999&amount=" + amount);
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
  }

  private double score(String user, double amount) throws Exception {
    return Double.parseDouble(ask(user, amount).body());
  }

  private List<Path> filesWith(String key) throws IOException {
    try (Stream<Path> all = Files.walk(folder.resolve("own"))) {
      List<Path> found = new ArrayList<>();
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(key)) {
          found.add(file);
        }
      }
      return found;
    }
  }

  @Test
  void theServiceScoresThroughANewColumnAnErasureARestoreAndAKill() throws Exception {
    Path backup = folder.resolve("own/backup");
    try (BrokerSecurity security =
            new BrokerSecurity(Files.createDirectory(folder.resolve("kafka")));
        LoopbackBroker started = new LoopbackBroker(folder.resolve("kafka/logs"), security)) {
      broker = started;
      broker.create(TOPIC, 1);
      start();
      assertThat(ask("user1", 1).statusCode()).as("before any model").isEqualTo(503);
      pay(ANN, "");
      pay("bob", "");
      awaitFed();
      assertThat(train().get("auc").float64()).isGreaterThan(0.9);
      assertThat(score("user1", 2.8)).isGreaterThan(0.5);
      assertThat(score("a-newcomer", -2)).isLessThan(0.5);

      Call.output("alter", store(), "--add-column user=country:text");
      pay("bob", ", 'country': 'fi'");
      awaitFed();
      assertThat(
              Call.output(
                  "sample", store(), "--node-type user --keys bob --columns country --fanout 1"))
          .contains("\"fi\"");
      Call.output("backup", store(), backup);

      assertThat(score(ANN, 1)).isNotEqualTo(score("a-newcomer", 1));
      for (Path each : List.of(store(), backup)) {
        Call.output("erase", each, "--keys", ANN);
      }
      assertThat(filesWith(ANN)).isEmpty();
      assertThat(score(ANN, 1)).isEqualTo(score("a-newcomer", 1));

      pay("bob", "");
      service.destroyForcibly().waitFor();
      start();
      awaitFed();
      double before = score("user1", 0.7);
      String graph = contents();

      service.destroyForcibly().waitFor();
      Disk.deleteAll(store());
      Files.move(backup, store());
      start();
      awaitFed();
      assertThat(contents()).isEqualTo(graph);
      assertThat(score("user1", 0.7)).isEqualTo(before);
      assertThat(filesWith(ANN)).isEmpty();
      assertThat(train().get("auc").float64()).isGreaterThan(0.9);
      assertThat(score("user1", 0.7)).as("with the newer model").isNotEqualTo(before);
    } finally {
      if (service != null) {
        service.destroyForcibly();
      }
    }
  }

  /** The hash of the latest version's nodes and edges, wherever its commits fell. */
  private String contents() {
    try (LiveGraph live = LiveGraph.read(store());
        Graph graph = live.toGraph(live.latest())) {
      assertThat(graph.info().edgeCount())
          .as("each payment both ways, but for Ann's three")
          .isEqualTo(2 * (payments - 3));
      return graph.info().version();
    }
  }
}
