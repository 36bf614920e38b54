package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Preload;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.internal.wire.Address;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Tokens, TLS and limits, all on loopback. */
@Timeout(60)
class AccessTest {
  private static final String TOKEN = "the-right-token-0123456789";
  private static final String WRONG = "the-wrong-token-0123456789";
  private static final Graph GRAPH = RandomGraphs.communities(600, 6, 1024, 2, 1);
  private static final Plan PLAN =
      Plan.nodes("all")
          .fanout(3)
          .batchSize(200)
          .seedTable(Frame.of(400, Map.of("key", Column.of(IntStream.range(0, 400).toArray()))));

  @TempDir static Path folder;

  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  @BeforeAll
  static void makeCertificates() throws Exception {
    Map<String, Process> tools = new HashMap<>();
    for (String name : List.of("ip:127.0.0.1", "dns:localhost")) {
      String file = name.substring(0, name.indexOf(':'));
      tools.put(
          file,
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-genkeypair",
                  "-alias",
                  "worker",
                  "-keyalg",
                  "EC",
                  "-dname",
                  "CN=" + file,
                  "-ext",
                  "san=" + name,
                  "-storepass",
                  "password",
                  "-keystore",
                  folder.resolve(file).toString())
              .start());
    }
    for (String file : tools.keySet()) {
      assertThat(tools.get(file).waitFor()).isZero();
      KeyStore keys = KeyStore.getInstance(folder.resolve(file).toFile(), "password".toCharArray());
      writePem(file + ".pem", "CERTIFICATE", keys.getCertificate("worker").getEncoded());
      writePem(
          file + ".key",
          "PRIVATE KEY",
          keys.getKey("worker", "password".toCharArray()).getEncoded());
    }
  }

  private static void writePem(String file, String kind, byte[] bytes) throws IOException {
    Files.writeString(
        folder.resolve(file),
        "-----BEGIN "
            + kind
            + "-----\n"
            + Base64.getMimeEncoder().encodeToString(bytes)
            + "\n-----END "
            + kind
            + "-----\n");
  }

  @BeforeEach
  void captureTheLog() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void noLogShowsAToken() {
    System.setErr(standardError);
    assertNoToken(log.toString(UTF_8));
  }

  private static void assertNoToken(String text) {
    assertThat(text)
        .doesNotContain("-token-0", HexFormat.of().formatHex("-token-0".getBytes(UTF_8)));
  }

  private static Worker start(Access access) {
    return Worker.start(
        GRAPH, new InetSocketAddress("127.0.0.1", 0), Flow.defaults().threads(2), access);
  }

  private static Access withTls(String name) {
    return Access.defaults()
        .token(TOKEN)
        .tls(folder.resolve(name + ".pem"), folder.resolve(name + ".key"));
  }

  private static Workers client(Worker worker) {
    return Workers.at(worker.address()).token(TOKEN).tls(folder.resolve("ip.pem"));
  }

  private static List<String> digests(SampleSource source) {
    try (Loader loader = Loader.of(source, PLAN)) {
      return loader.map(0, Batch::digest).collectList().block();
    }
  }

  private static void assertRefused(Worker worker, UnaryOperator<Workers> client, String... words) {
    assertThatThrownBy(() -> digests(client.apply(Workers.at(worker.address()))))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageStartingWith("Worker " + worker.address() + ": ")
        .hasMessageContainingAll(words)
        .satisfies(
            failure -> {
              assertThat(failure.getMessage()).hasLineCount(1);
              StringWriter trace = new StringWriter();
              failure.printStackTrace(new PrintWriter(trace));
              assertNoToken(trace.toString());
            });
  }

  @Test
  void aKeyOfAnotherCertificateIsRefused() {
    assertThatThrownBy(() -> withTls("ip").tls(folder.resolve("ip.pem"), folder.resolve("dns.key")))
        .hasMessageContaining("dns.key is not the key");
  }

  @Test
  void theRightTokenGivesTheLocalBatchesWithTlsOrWithout() {
    try (Worker plain = start(Access.defaults().token(TOKEN));
        Worker secure = start(withTls("ip"))) {
      assertThat(digests(SampleSource.of(GRAPH)))
          .hasSize(2)
          .isEqualTo(digests(Workers.at(plain.address()).token(TOKEN)))
          .isEqualTo(
              digests(Workers.at(secure.address()).token(TOKEN).tls(folder.resolve("ip.pem"))));
    }
  }

  @Test
  void followersAndQueriesUseTheTokenAndTls() {
    try (LiveGraph graph = Growing.create(folder.resolve("live"), Retention.defaults());
        Worker writer = Growing.serve(graph, 0, withTls("ip"));
        Replica replica = Replica.start(client(writer), folder.resolve("copy"));
        OnDemand sampler = OnDemand.of(client(writer), Growing.ALL)) {
      Growing.grow(graph, 1);
      await().until(() -> replica.graph().latest() == 1);
      sampler.get(Query.nodes("n1")).close();
    }
  }

  @Test
  void soDoWorkersThatAskEachOthersShards() {
    InetSocketAddress any = new InetSocketAddress("127.0.0.1", 0);
    ShardedStore.save(GRAPH, folder.resolve("shards"), 2);
    try (ShardedStore first = ShardedStore.open(folder.resolve("shards"), Set.of(0), Preload.NO);
        ShardedStore second = ShardedStore.open(folder.resolve("shards"), Set.of(1), Preload.NO);
        Worker peer =
            Worker.start(second, Workers.at(Flux.never()), any, Flow.defaults(), withTls("ip"));
        Worker asked = Worker.start(first, client(peer), any, Flow.defaults(), withTls("ip"))) {
      assertThat(digests(client(asked))).isEqualTo(digests(SampleSource.of(GRAPH)));
    }
  }

  @Test
  void aCertificateMayNameTheHostThatClientsGive() throws IOException {
    InetSocketAddress local = new InetSocketAddress(InetAddress.getByName("localhost"), 0);
    try (Worker worker = Worker.start(GRAPH, local, Flow.defaults(), withTls("dns"))) {
      Workers named = Workers.at("localhost:" + Address.parse(worker.address()).port());

      assertThat(digests(named.token(TOKEN).tls(folder.resolve("dns.pem")))).hasSize(2);
    }
  }

  @Test
  void aMissingOrWrongTokenIsNamedAsSuch() {
    try (Worker worker = start(withTls("ip"))) {
      UnaryOperator<Workers> secure = workers -> workers.tls(folder.resolve("ip.pem"));
      assertRefused(worker, secure, "needs its token", "token");
      assertRefused(
          worker, workers -> secure.apply(workers).token(WRONG), "token is wrong", "token");
    }
  }

  @Test
  void everyRouteButHealthNeedsTheWholeToken() throws IOException {
    try (Worker worker = start(Access.defaults().token(TOKEN))) {
      for (String line :
          List.of(
              "GET /v1/graph",
              "POST /v1/plans",
              "PUT /v1/tables/0",
              "GET /v1/plans/0/epochs/0/batches/0",
              "POST /v1/shards/0",
              "GET /metrics",
              "GET /other",
              "GET /metrics?/healthz")) {
        for (String given :
            List.of(
                "",
                "Bearer",
                TOKEN,
                "Basic " + TOKEN,
                "Bearer " + WRONG,
                "Bearer " + TOKEN + "0",
                "Bearer " + TOKEN.substring(0, 20))) {
          String answer = Request.answer(worker, line, "", "Authorization: " + given);
          assertThat(answer)
              .as("%s with %s", line, given)
              .contains(" 401 ", "www-authenticate: bearer");
          assertNoToken(answer);
        }
      }
      assertThat(Request.answer(worker, "GET /healthz", "")).contains(" 200 ");
      digests(Workers.at(worker.address()).token(TOKEN));
      String metrics = Request.answer(worker, "GET /metrics", "", "Authorization: bearer " + TOKEN);
      assertThat(metrics).contains(" 200 ", "graphflux_worker_batches");
      assertNoToken(metrics);
    }
  }

  @Test
  void aCertificateThatIsNotTrustedOrOfAnotherNameIsRefused() {
    try (Worker worker = start(withTls("dns"))) {
      assertRefused(
          worker,
          workers -> workers.token(TOKEN).tls(folder.resolve("dns.pem")),
          "TLS failed",
          "names matching",
          "127.0.0.1");
      assertRefused(
          worker,
          workers -> workers.token(TOKEN).tls(folder.resolve("ip.pem")),
          "TLS failed",
          "tls(trusted)");
      assertRefused(worker, workers -> workers.token(TOKEN).tls(), "TLS failed", "tls(trusted)");
    }
  }

  @Test
  void tlsOnOnlyOneSideIsNamed() {
    try (Worker plain = start(Access.defaults().token(TOKEN));
        Worker secure = start(withTls("ip"))) {
      assertRefused(secure, workers -> workers.token(TOKEN), "needs Workers.tls");
      assertRefused(
          plain,
          workers -> workers.token(TOKEN).tls(folder.resolve("ip.pem")),
          "does not speak TLS");
    }
  }

  @Test
  void filesThatAreNotACertificateAndItsKeyAreNamed() {
    Path certificate = folder.resolve("ip.pem");
    Path key = folder.resolve("ip.key");

    assertThatThrownBy(() -> Access.defaults().tls(key, certificate))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContainingAll("ip.key", "PEM");
    assertThatThrownBy(() -> Access.defaults().tls(certificate, certificate))
        .hasMessageContaining("PKCS #8");
    assertThatThrownBy(() -> Access.defaults().tls(certificate, folder.resolve("absent")))
        .hasMessageContaining("absent");
    assertThatThrownBy(() -> Workers.at("127.0.0.1:1").tls(key))
        .hasMessageContaining("ip.key is not a PEM certificate");
  }

  @Test
  void aTokenOfTheWrongFormIsRefusedWithoutBeingShown() {
    for (String secret :
        List.of("a-token-0", TOKEN + " 1", TOKEN + "\r\nA: b", TOKEN + "é", TOKEN.repeat(40))) {
      assertThatThrownBy(() -> Access.defaults().token(secret))
          .hasMessageContaining("16 to 1,024")
          .satisfies(failure -> assertNoToken(failure.getMessage()));
    }
  }

  /** Only the check runs, so nothing is bound even if it lets an address pass. */
  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
  void anAddressBeyondLoopbackNeedsATokenOrTheFlag(String host) {
    InetSocketAddress address = new InetSocketAddress(host, 0);
    for (Access open :
        List.of(
            Access.defaults(),
            Access.defaults().tls(folder.resolve("ip.pem"), folder.resolve("ip.key")))) {
      assertThatThrownBy(() -> open.check(address))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("token", "Access.insecure");
      open.token(TOKEN).check(address);
      open.insecure().check(address);
    }
  }

  @Test
  void requestsPastTheDocumentedLimitsAreRefused() throws IOException {
    String bearer = "Authorization: Bearer " + TOKEN;
    try (Worker worker = start(Access.defaults().token(TOKEN))) {
      assertThat(
              Request.answer(
                  worker, "GET /healthz?" + "a".repeat(4000), "", bearer, "A: " + "a".repeat(8000)))
          .contains(" 200 ");
      assertThat(Request.answer(worker, "GET /healthz?" + "a".repeat(4096), "", bearer))
          .contains(" 414 ");
      assertThat(Request.answer(worker, "GET /healthz", "", bearer, "A: " + "a".repeat(8192)))
          .contains(" 431 ");
      assertThat(
              Request.answer(
                  worker, "POST /v1/plans", "", bearer, "Content-Length: " + ((64 << 20) + 1)))
          .contains(" 413 ", "64");
      assertThat(
              Request.answer(
                  worker, "PUT /v1/tables/0", "", bearer, "Content-Length: " + ((256 << 20) + 1)))
          .contains(" 413 ", "256");
      IntFunction<String> hops = count -> "{\"fanout\":" + Collections.nCopies(count, 1) + "}";
      assertThat(Request.answer(worker, "POST /v1/plans", hops.apply(64), bearer))
          .contains(" 200 ");
      assertThat(Request.answer(worker, "POST /v1/plans", hops.apply(65), bearer))
          .contains(" 400 ", "64");
      assertThat(
              Request.answer(
                  worker, "POST /v1/plans", "{\"batch_size\":" + ((1 << 27) + 1) + "}", bearer))
          .contains(" 400 ", "batch size");
      assertThat(
              Request.answer(
                  worker,
                  "POST /v1/plans",
                  "{\"ids\":" + "[".repeat(32) + "]".repeat(32) + "}",
                  bearer))
          .contains(" 400 ", "not valid JSON");
    }
  }

  @Test
  void uploadsPastTheirSharedLimitAreRefusedUntilOneLeaves() throws IOException {
    String largest = "Content-Length: " + (256 << 20);
    try (Worker worker = start(Access.defaults());
        Request first = new Request(worker, "PUT /v1/tables/0", "", largest);
        Request second = new Request(worker, "PUT /v1/tables/1", "", largest)) {
      await()
          .untilAsserted(
              () ->
                  assertThat(Request.answer(worker, "POST /v1/plans", "{}"))
                      .contains(" 503 ", "retry_after_ms"));
      first.close();
      second.close();
      await()
          .untilAsserted(
              () -> assertThat(Request.answer(worker, "POST /v1/plans", "{}")).contains(" 200 "));
    }
  }
}
