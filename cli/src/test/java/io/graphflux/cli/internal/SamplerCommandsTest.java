package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.AdjacencyFormat;
import io.graphflux.graph.Graph;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.sample.Sampler;
import io.graphflux.shard.ShardedStore;
import io.graphflux.split.NodeSplit;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Samplers through the command, and the example's jar in processes that have nothing else of it.
 */
@Tag("slow")
class SamplerCommandsTest {
  private static final Path EXAMPLE =
      Call.CHECKOUT.resolve("examples/src/main/java/io/graphflux/examples/ForestFire.java");
  private static final String PLAN = "--seeds all --batch-size 40 --epochs 2 --format digest";

  @TempDir static Path folder;
  private static Path store;
  private static Path shards;
  private static Path jar;

  @BeforeAll
  static void save() throws IOException {
    store = folder.resolve("store");
    shards = folder.resolve("shards");
    try (Graph graph =
        NodeSplit.byRatio(0.6, 0.2).applyTo(RandomGraphs.communities(300, 8, 8, 3, 0))) {
      Store.save(graph, store);
      ShardedStore.save(graph, shards, 2, AdjacencyFormat.CSC, AdjacencyFormat.CSR);
    }
    jar = pack("fire", Files.readString(EXAMPLE));
  }

  private static Path pack(String name, String source) throws IOException {
    Path classes =
        Files.createDirectories(folder.resolve(name).resolve("META-INF/services"))
            .getParent()
            .getParent();
    Files.writeString(
        classes.resolve("META-INF/services/" + Sampler.class.getName()),
        "io.graphflux.examples.ForestFire");
    Path file = Files.writeString(classes.resolve("ForestFire.java"), source);
    Path packed = folder.resolve(name + ".jar");
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        classes.toString(),
        file.toString());
    tool("jar", "--create", "--file", packed.toString(), "-C", classes.toString(), ".");
    return packed;
  }

  private static void tool(String name, String... arguments) {
    assertThat(
            java.util.spi.ToolProvider.findFirst(name)
                .orElseThrow()
                .run(System.out, System.err, arguments))
        .isZero();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Test
  void theExampleIsShortAndUsesOnlyPublicTypes() throws IOException {
    assertThat(Files.readAllLines(EXAMPLE))
        .hasSizeLessThan(100)
        .noneMatch(line -> line.contains("internal"));
  }

  @Test
  void everySamplerGivesEqualDigestsInProcessOnTwoWorkersAndOnShards() throws IOException {
    Flow flow = Flow.defaults().samplers(loaded(jar));
    InetSocketAddress[] addresses = {
      new InetSocketAddress("127.0.0.1", freePort()), new InetSocketAddress("127.0.0.1", freePort())
    };
    List<String> peers =
        Arrays.stream(addresses).map(address -> "127.0.0.1:" + address.getPort()).toList();
    try (WorkerProcess first = new WorkerProcess(store, "--sampler-jars", jar.toString());
        WorkerProcess second = new WorkerProcess(store, "--sampler-jars", jar.toString());
        ShardedStore low = ShardedStore.open(shards, Set.of(0), Preload.NO);
        ShardedStore high = ShardedStore.open(shards, Set.of(1), Preload.NO);
        Worker lowWorker =
            Worker.start(low, Workers.at(peers), addresses[0], flow, Access.defaults());
        Worker highWorker =
            Worker.start(high, Workers.at(peers), addresses[1], flow, Access.defaults())) {
      String whole = first.awaitAddress() + "," + second.awaitAddress();
      Set<String> all = new HashSet<>();
      for (String sampler :
          List.of(
              "fire",
              "fire --sampler-option spread=0.5",
              "saint --sampler-option presamples=20",
              "shadow --fanout 3,3",
              "shadow --sampler-option by=ppr --sampler-option epsilon=0.01",
              "hgt --sampler-option budget=20,20",
              "parts --sampler-option column=y",
              "walk --sampler-option q=2 --sampler-option walk_length=4",
              "neighbor --balance y",
              "neighbor --seed-weight y")) {
        String flags = PLAN + " --sampler " + sampler;
        String here = Call.output("sample", store, "--sampler-jars", jar, flags);
        assertThat(all.add(here)).as(sampler).isTrue();
        assertThat(Call.output("sample --workers", whole, flags)).as(sampler).isEqualTo(here);
        assertThat(
                Call.output(
                    "sample --workers", lowWorker.address() + "," + highWorker.address(), flags))
            .as(sampler)
            .isEqualTo(here);
      }
    }
  }

  private static List<Sampler> loaded(Path packed) {
    SamplerJars jars = new SamplerJars();
    jars.jars.add(packed);
    return jars.applyTo(Flow.defaults()).samplers();
  }

  @Test
  void aWorkerThatLacksTheSamplerOrHasAnotherVersionRefusesItByName() throws IOException {
    Path newer =
        pack(
            "newer",
            Files.readString(EXAMPLE)
                .replace(
                    "public String name() {",
                    "public int version() { return 2; } public String name() {"));
    String flags = PLAN + " --patience 0 --sampler fire";
    Flow fire = Flow.defaults().samplers(loaded(jar));
    try (Graph graph = Store.open(store);
        Worker one = Worker.start(graph, 0, fire);
        Worker two = Worker.start(graph, 0, fire);
        Worker other = Worker.start(graph, 0, Flow.defaults().samplers(loaded(newer)));
        Worker without = Worker.start(graph, 0)) {
      assertThat(Call.of("sample --workers", without.address(), flags).err())
          .contains("no sampler \"fire\"", "--sampler-jars");
      assertThat(Call.of("sample --workers", other.address(), "--sampler-jars", jar, flags).err())
          .contains("needs version 1 of the sampler fire", "has version 2");
      List<String> all = Stream.of(other, without, one, two).map(Worker::address).toList();
      Call mixed = Call.of("sample --workers", String.join(",", all), flags);
      assertThat(mixed.out()).isEqualTo(Call.output("sample --workers", one.address(), flags));
      assertThat(mixed.err())
          .contains(
              other.address(),
              "version 2 of the sampler fire",
              without.address(),
              "no sampler \"fire\"");
    }
    assertThat(
            Call.of("sample", store, "--sampler-jars", jar + "," + newer, "--sampler fire").err())
        .contains("ForestFire", "more than one");
  }

  @Test
  void aBadJarOrOptionSaysWhatToDo() throws IOException {
    Path empty = folder.resolve("empty.jar");
    tool(
        "jar",
        "--create",
        "--file",
        empty.toString(),
        "-C",
        folder.resolve("fire").toString(),
        "io");
    assertThat(Call.of("sample", store, "--sampler-jars", empty).err())
        .contains("META-INF/services");
    assertThat(Call.of("sample", store, "--sampler-jars", EXAMPLE).err()).contains("as a jar");
    assertThat(Call.of("sample", store, "--sampler saint --sampler-option walklength=3").err())
        .contains("--sampler-option", "It takes: presamples, walk_length");
    assertThat(Call.of("train", store, "--sampler hgt --eval-fanout 5,5").err())
        .contains("Leave out --eval-fanout");
    assertThat(Call.of("train", store, "--sampler walk").err()).contains("no edges");
    assertThat(Call.of("train", store, "--sampler saint --layers 3").err())
        .contains("--eval-fanout");
  }

  @Test
  void theJsonOfABatchHasTheSamplersFields() {
    assertThat(Call.output("sample", store, "--sampler saint --format jsonl --limit 1"))
        .contains("node_norm", "edge_norm");
    assertThat(Call.output("sample", store, "--sampler walk --format jsonl --limit 1"))
        .contains("pos_rw", "neg_rw");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "saint --batch-size 20",
        "shadow --fanout 3,3",
        "hgt",
        "parts --sampler-option parts=3",
        "neighbor --balance y"
      })
  void aModelLearnsFromEachSamplerAndPredictsEachSeedOnce(String sampler) throws IOException {
    Path model = folder.resolve("model");
    assertThat(
            Call.json("train", store, "--epochs 8 --json --sampler " + sampler, "--save", model)
                .get("test_accuracy")
                .float64())
        .isGreaterThan(0.7);
    Path out = folder.resolve("scores.csv");
    Call.output("predict", store, "--seeds all --model", model, "--out", out);
    assertThat(Files.readAllLines(out).stream().map(line -> line.split(",", 2)[0]))
        .hasSize(301)
        .doesNotHaveDuplicates();
    assertThat(Call.of("predict", store, "--sampler parts --model", model, "--out", out).err())
        .contains("Leave out --sampler");
    assertThat(Call.of("predict", store, "--keys 1 --model", model, "--out", out).err())
        .contains("(--keys)");
  }
}
