package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** On a real Spark with two executor processes, of three task slots each. */
@Tag("slow")
class SparkWorkersTest {
  private static final Graph GRAPH = RandomGraphs.communities(600, 8, 4, 3, 1);
  private static final Plan PLAN = Plan.nodes("all").fanout(4, 4).batchSize(20).shuffle(5);
  private static final String TOKEN = "a-token-that-no-log-may-show";
  private static final Path HOME = Path.of(System.getenv().getOrDefault("SPARK_HOME", ""));

  @TempDir static Path folder;

  private static SparkSession spark;
  private static String store;

  @BeforeAll
  static void startCluster() throws IOException {
    assumeTrue(HOME.endsWith("spark-home"), "It needs the environment that Maven gives it.");
    Files.createDirectories(HOME.resolve("jars"));
    Files.writeString(HOME.resolve("RELEASE"), "");
    spark =
        SparkSession.builder()
            .master("local-cluster[2,3,512]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.task.maxFailures", 2)
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.compress", false)
            .config("spark.eventLog.dir", Files.createDirectory(folder.resolve("log")).toString())
            .config("spark.executor.memory", "512m")
            .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
            .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .getOrCreate();
    // In the session and not the context, where credentials are often set too.
    spark.conf().set("fs.flaky.impl", FlakyFileSystem.class.getName());
    ShardedStore.save(GRAPH, folder.resolve("store"), 2);
    store = folder.resolve("store").toUri().toString();
  }

  @AfterAll
  static void stopCluster() throws IOException {
    if (spark == null) {
      return;
    }
    Path executorLogs = HOME.resolve("work").resolve(spark.sparkContext().applicationId());
    spark.stop();
    List<Path> logs = find(folder.resolve("log"), "events_");
    assertThat(logs).isNotEmpty();
    for (Path log : Stream.concat(logs.stream(), find(executorLogs, "std").stream()).toList()) {
      assertThat(Files.readString(log, StandardCharsets.ISO_8859_1).contains(TOKEN))
          .as("%s shows the token", log)
          .isFalse();
    }
  }

  private static List<Path> find(Path root, String prefix) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(file -> file.getFileName().toString().startsWith(prefix))
          .sorted()
          .toList();
    }
  }

  private static List<String> stream(SampleSource source, Plan plan, long epoch) {
    try (Loader loader = Loader.of(source, plan)) {
      return loader.map(epoch, SparkWorkersTest::describe).collectList().block();
    }
  }

  private static String describe(Batch batch) {
    return batch.number() + " " + batch.digest() + " " + batch.position().toJson();
  }

  private static List<String> whole(Plan plan, long epoch) {
    return stream(SampleSource.of(GRAPH), plan, epoch);
  }

  /** The executors, all of them children of this process, each with its copies of shards. */
  private static Map<ProcessHandle, List<Path>> copies() throws IOException {
    Map<ProcessHandle, List<Path>> copies = new HashMap<>();
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      Path maps = Path.of("/proc/" + child.pid() + "/maps");
      copies.put(
          child,
          Pattern.compile("/\\S*/graphflux-shard-[0-9-]+")
              .matcher(Files.readString(maps))
              .results()
              .map(match -> Path.of(match.group()))
              .distinct()
              .toList());
    }
    return copies;
  }

  private static void killTheHolderOfShardZero() {
    try {
      ProcessHandle executor =
          copies().entrySet().stream()
              .filter(entry -> entry.getValue().toString().contains("graphflux-shard-0-"))
              .findFirst()
              .orElseThrow()
              .getKey();
      assertThat(executor.destroyForcibly()).isTrue();
      executor.onExit().join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int[] activeJobs() {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .statusTracker()
        .getActiveJobIds();
  }

  private static void awaitBothExecutors() {
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> spark.sparkContext().defaultParallelism() == 6);
  }

  /** Spark retries the task after the first loss, and gives its job up after the second. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void theTrainerGetsEveryBatchOnceThoughExecutorsAreKilledInMidEpoch() throws IOException {
    awaitBothExecutors();
    List<String> seen = new ArrayList<>();
    List<Path> copies;
    try (SparkWorkers workers = SparkWorkers.builder(spark, store).start();
        Loader loader = Loader.of(workers.source(), PLAN, Flow.defaults().window(2))) {
      List<String> before = workers.addresses();
      int firstJob = activeJobs()[0];
      assertThat(before).hasSize(2).allMatch(address -> address.startsWith("127.0.0.1:"));
      assertThat(ProcessHandle.current().children()).hasSize(2);
      loader.forEach(
          0,
          batch -> {
            seen.add(describe(batch));
            if (batch.number() == 8 || batch.number() == 20) {
              killTheHolderOfShardZero();
            }
          });
      assertThat(workers.addresses()).hasSize(2).doesNotContain(before.get(0));
      assertThat(activeJobs()).hasSize(1).doesNotContain(firstJob);
      copies = copies().values().stream().flatMap(List::stream).filter(Files::exists).toList();
      assertThat(copies).hasSizeGreaterThanOrEqualTo(2);
      assertThat(copies).as("in Spark's scratch space").noneMatch(copy -> copy.startsWith(HOME));
    }
    assertThat(seen).hasSize(30).isEqualTo(whole(PLAN, 0));
    assertThat(copies).noneMatch(Files::exists);
    await().until(() -> activeJobs().length == 0);
  }

  @Test
  void replicasServePlainAddressesWithATokenAndTls() throws Exception {
    Path certificate = folder.resolve("worker.pem");
    Path key = folder.resolve("worker.key");
    makeCertificate(certificate, key);
    SparkWorkers.Builder builder = SparkWorkers.builder(spark, store).replicas(2).beyondLoopback();
    assertThatIllegalArgumentException().isThrownBy(builder::start).withMessageContaining("token");
    // These executors' own address is 127.0.0.1.
    try (SparkWorkers workers = builder.token(TOKEN).tls(certificate, key, certificate).start()) {
      assertThat(workers.addresses()).hasSize(4);
      Workers plain = Workers.at(workers.addresses()).tls(certificate);
      assertThat(stream(plain.token(TOKEN), PLAN, 0)).isEqualTo(whole(PLAN, 0));
      assertThat(workers.source().info().version()).isEqualTo(GRAPH.info().version());
      assertThatThrownBy(plain::info).hasMessageContaining("token");
    }
  }

  private static void makeCertificate(Path certificate, Path key) throws Exception {
    Path keys = folder.resolve("worker.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        List.of("-genkeypair", "-alias", "worker", "-keyalg", "EC", "-dname", "CN=worker"));
    command.addAll(
        List.of(
            "-ext", "san=ip:127.0.0.1", "-storepass", "password", "-keystore", keys.toString()));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    KeyStore made = KeyStore.getInstance(keys.toFile(), "password".toCharArray());
    writePem(certificate, "CERTIFICATE", made.getCertificate("worker").getEncoded());
    writePem(key, "PRIVATE KEY", made.getKey("worker", "password".toCharArray()).getEncoded());
  }

  private static void writePem(Path file, String kind, byte[] bytes) throws IOException {
    Files.writeString(
        file,
        "-----BEGIN %1$s-----%n%2$s%n-----END %1$s-----%n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes)));
  }

  @Test
  void theClusterWritesAnEpochAndRetriedTasksLeaveNoTrace() throws IOException {
    awaitBothExecutors();
    Path samples = folder.resolve("samples");
    Path flaky = folder.resolve("flaky");
    try (SparkWorkers workers =
        SparkWorkers.builder(spark, store).replicas(2).token(TOKEN).start()) {
      workers.writeEpoch(PLAN, 3, samples.toString());
      workers.writeEpoch(PLAN, 3, "flaky:" + flaky);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> workers.writeEpoch(PLAN.seed(6), 4, samples.toString()))
          .withMessageContaining("another plan");
    }
    assertThat(folder.resolve("failed")).exists();
    assertThat(find(flaky, "").stream().map(file -> flaky.relativize(file).toString()))
        .containsExactly(
            "",
            "epoch-3",
            "epoch-3/part-00000.arrow",
            "epoch-3/part-00001.arrow",
            "epoch-3/samples.json");
    for (Path file : find(flaky.resolve("epoch-3"), "part")) {
      assertThat(file).hasSameBinaryContentAs(samples.resolve(flaky.relativize(file)));
    }
    assertThat(stream(SampleSource.ofFiles(flaky), PLAN, 3)).hasSize(30).isEqualTo(whole(PLAN, 3));
  }

  @Test
  void aSeedTableReachesTheWriters() {
    Graph keyed = RandomGraphs.typed(1);
    Plan plan =
        Plan.nodes()
            .nodeType("t0")
            .seedTable(Frame.of(2, Map.of("key", Column.of(List.of("k0", "k0")))));
    Path samples = folder.resolve("seeded");
    ShardedStore.save(keyed, folder.resolve("keyed"), 1);
    try (SparkWorkers workers = SparkWorkers.builder(spark, folder + "/keyed").start()) {
      workers.writeEpoch(plan, 0, samples.toString());
    }
    assertThat(stream(SampleSource.ofFiles(samples), plan, 0))
        .hasSize(1)
        .isEqualTo(stream(SampleSource.of(keyed), plan, 0));
  }

  @Test
  void aDriverPortThatIsTakenIsNamed() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(SparkWorkers.builder(spark, store).driverPort(taken.getLocalPort())::start)
          .hasMessageContainingAll(":" + taken.getLocalPort(), "driverPort()");
    }
  }

  @Test
  void tooFewTaskSlotsAreNamed() {
    awaitBothExecutors();
    SparkWorkers.Builder builder =
        SparkWorkers.builder(spark, store).slotTimeout(Duration.ofSeconds(3));
    assertThatThrownBy(builder.replicas(4)::start)
        .hasMessageContaining("need 8 task slots")
        .hasMessageContaining("The cluster has 6");
    await().until(() -> activeJobs().length == 0);
  }

  @Test
  void aWriteFailsWhenAnotherJobHoldsTheSpareSlots() {
    awaitBothExecutors();
    try (SparkWorkers others = SparkWorkers.builder(spark, store).replicas(2).start();
        SparkWorkers workers =
            SparkWorkers.builder(spark, store).slotTimeout(Duration.ofSeconds(6)).start()) {
      assertThat(others.addresses()).hasSize(4);
      assertThatThrownBy(() -> workers.writeEpoch(PLAN, 0, folder + "/crowded"))
          .hasMessageContaining("none is free. The cluster has 6.");
    }
    assertThat(folder.resolve("crowded")).isEmptyDirectory();
    await().until(() -> activeJobs().length == 0);
  }

  @Test
  void aStoreThatCannotBeServedIsNamed() throws IOException {
    assertThatThrownBy(SparkWorkers.builder(spark, folder + "/none")::start)
        .hasMessageStartingWith("Cannot read the store file:" + folder + "/none");
    Store.save(GRAPH, folder.resolve("whole"));
    assertThatThrownBy(SparkWorkers.builder(spark, folder + "/whole")::start)
        .hasMessageContaining("is not sharded");
    Path damaged = folder.resolve("damaged");
    ShardedStore.save(GRAPH, damaged, 2);
    Files.writeString(find(find(damaged, "shard-1.").get(0), "nodes.").get(0), "rubbish");
    assertThatThrownBy(SparkWorkers.builder(spark, damaged.toString())::start)
        .hasMessageStartingWith("The workers cannot start. The copy of shard 1 of file:" + damaged);
  }
}
