package io.graphflux.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphBuilder;
import io.graphflux.graph.Relation;
import io.graphflux.kafka.KafkaEvents;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.Predictor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A fraud service: it feeds payments and their late labels from Kafka to a live graph, and scores a
 * payment over HTTP with the model that {@code graphflux train STORE --follow --save MODEL} keeps
 * replacing.
 *
 * <p>Usage: {@code FraudService STORE BROKERS TOPIC MODEL PORT}. Ask with {@code GET
 * /score?user=ann&shop=tea&amount=3.5&time=1700000000}.
 */
public final class FraudService {
  private static final Relation PAYS = Relation.parse("user:pays:shop");
  private static final Relation PAID = Relation.parse("shop:rev_pays:user");

  /** A label's seed sees the five latest payments around each end, from before its own payment. */
  private static final Plan PLAN =
      Plan.links(PAYS)
          .time("time")
          .mostRecent(true)
          .fanout(5, 5)
          .batchSize(32)
          .columns("x", "edge_attr");

  private final SampleSource graph;
  private final Path modelFile;
  private Optional<Scoring> scoring = Optional.empty();

  private record Scoring(Predictor model, OnDemand sampler) {}

  private FraudService(SampleSource graph, Path modelFile) {
    this.graph = graph;
    this.modelFile = modelFile;
  }

  public static void main(String[] arguments) throws IOException {
    Path store = Path.of(arguments[0]);
    if (!Files.exists(store)) {
      create(store);
    }
    Properties kafka = new Properties();
    kafka.setProperty("bootstrap.servers", arguments[1]);
    HttpServer http =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[4])),
            0);
    try (LiveGraph graph = LiveGraph.open(store)) {
      http.createContext(
          "/score", new FraudService(SampleSource.of(graph), Path.of(arguments[3]))::answer);
      http.start();
      System.out.println("Scoring at http://127.0.0.1:" + http.getAddress().getPort() + "/score");
      // The offsets are in the graph's commits, so after a kill or a restore it goes on where they
      // say.
      Feeder.of(graph)
          .plan(PLAN)
          .labels(Map.of("fraud", ColumnType.of(ElementType.INT64)))
          // Not the reject's text or reason, which could keep a key where no erasure finds it.
          .onReject(
              reject ->
                  System.err.println("Rejected: " + reject.source() + " at " + reject.offset()))
          .record(KafkaEvents.of(arguments[2], kafka).events(graph))
          .block();
    } finally {
      http.stop(0);
    }
  }

  /** Users and shops have two features each, and a payment has its time and its amount. */
  private static void create(Path store) {
    GraphBuilder builder = Graph.builder();
    for (Relation relation : List.of(PAYS, PAID)) {
      builder
          .nodeColumn(relation.source(), "key", Column.of(List.of()))
          .nodeColumn(relation.source(), "x", Column.of(new float[0], 2))
          .edges(relation, new int[0], new int[0])
          .edgeColumn(relation, "time", Column.of(new long[0]))
          .edgeColumn(relation, "edge_attr", Column.of(new float[0], 1));
    }
    try (Graph empty = builder.build()) {
      Store.save(empty, store);
    }
  }

  private void answer(HttpExchange call) throws IOException {
    int status = 200;
    String text;
    try {
      text = Double.toString(score(parameters(call.getRequestURI().getRawQuery())));
    } catch (IllegalArgumentException | GraphFluxException e) {
      status = e instanceof GraphFluxException ? 503 : 400;
      text = e.getMessage();
    }
    byte[] body = (text + "\n").getBytes(UTF_8);
    call.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
    call.sendResponseHeaders(status, body.length);
    try (call) {
      call.getResponseBody().write(body);
    }
  }

  /** The chance that a payment is fraud. A user or a shop that is new has no history. */
  private double score(Map<String, String> payment) {
    if (!payment.keySet().containsAll(List.of("user", "shop", "amount", "time"))) {
      throw new IllegalArgumentException("Give user, shop, amount and time.");
    }
    Scoring now = latestModel();
    Query query =
        Query.link(payment.getOrDefault("user", ""), payment.getOrDefault("shop", ""))
            .time(Long.parseLong(payment.getOrDefault("time", "")))
            .isolateUnknown();
    float[] amount = {Float.parseFloat(payment.getOrDefault("amount", ""))};
    try (Batch batch = now.sampler().get(query)) {
      Frame own = Frame.of(1, Map.of("edge_attr", Column.of(amount, 1)));
      return now.model().score(batch, own).column("scores").getDouble(0, 1);
    }
  }

  /** It fails until the trainer has saved its first model. */
  private synchronized Scoring latestModel() {
    if (scoring.isEmpty()) {
      Predictor model = Predictor.open(modelFile, graph);
      scoring = Optional.of(new Scoring(model, OnDemand.of(graph, model.plan())));
    }
    scoring.orElseThrow().model().reload();
    return scoring.orElseThrow();
  }

  private static Map<String, String> parameters(String query) {
    return Stream.ofNullable(query)
        .flatMap(text -> Arrays.stream(text.split("&")))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(
            Collectors.toMap(
                pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8), (first, last) -> last));
  }
}
