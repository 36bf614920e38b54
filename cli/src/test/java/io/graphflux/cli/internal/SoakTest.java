package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.event.EventJson;
import io.graphflux.store.Store;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/**
 * Feeds payments, updates and deletes from Kafka to a feeder with a replica, and kills either at
 * random. The graphs must end as one that is built from the same events at once.
 *
 * <p>With {@code -Dgraphflux.soak=SECONDS} it runs for that long, kills only in the first two
 * thirds, and prints the live heap and the disk of both as it goes.
 */
@Tag("slow")
class SoakTest {
  private static final int SECONDS = Integer.getInteger("graphflux.soak", 9);
  private static final int EVENTS_A_SECOND = 3000;
  private static final int USERS = 5000;
  private static final int LOOKS = 120;
  private static final String TOPIC = "soak";

  @TempDir Path folder;
  private final Map<String, Process> processes = new LinkedHashMap<>();
  private String brokers;
  private int port;

  /** An endless stream in which deletes keep the graph at about 150,000 edges. */
  private static Stream<String> events() {
    Random random = new Random(7);
    BitSet present = new BitSet();
    return LongStream.iterate(1, time -> time + 1)
        .mapToObj(
            time -> {
              int user = random.nextInt(USERS);
              int other = random.nextInt(USERS);
              int kind = random.nextInt(100);
              if (kind == 0 && present.get(user)) {
                present.clear(user);
                return "{'event': 'delete', 'key': 'u%d'}".formatted(user);
              }
              present.set(user);
              String update = "{'key': 'u%d', 'x': [%d, 1]}".formatted(user, time % 1000);
              if (kind < 40) {
                return update;
              }
              present.set(other);
              String edge = "{'src': 'u%d', 'dst': 'u%d', 'time': %d}".formatted(user, other, time);
              return kind < 50 ? "[" + update + ", " + edge + "]" : edge;
            })
        .map(text -> text.replace('\'', '"'));
  }

  private Path emptyStore(String name) {
    try (Graph graph =
        Graph.builder()
            .nodeColumn("key", Column.of(List.of()))
            .nodeColumn("x", Column.of(new float[0], 2))
            .edges(new int[0], new int[0])
            .edgeColumn("time", Column.of(new long[0]))
            .build()) {
      Store.save(graph, folder.resolve(name));
    }
    return folder.resolve(name);
  }

  private void start(String name) throws IOException {
    ProcessBuilder builder =
        name.equals("feeder")
            ? Call.process(
                "feed",
                folder.resolve(name),
                "--kafka",
                TOPIC,
                "--brokers",
                brokers,
                "--port",
                port,
                "--retain",
                Math.max(2, SECONDS / 60) + "s",
                "--links edge --time time --fanout 5 --batch-size 500")
            : Call.process(
                "serve", folder.resolve(name), "--port 0 --replica-of 127.0.0.1:" + port);
    builder.command().add(builder.command().indexOf("-cp"), "-Xmx256m");
    processes.put(
        name,
        builder
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve(name + ".log").toFile()))
            .start());
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void aFeederAndItsReplicaEndWithTheGraphOfTheirEvents() throws Exception {
    long count = (long) SECONDS * EVENTS_A_SECOND;
    try (BrokerSecurity security = new BrokerSecurity(folder);
        LoopbackBroker broker = new LoopbackBroker(folder.resolve("kafka"), security);
        ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      brokers = broker.address();
      port = free.getLocalPort();
      free.close();
      broker.create(TOPIC, 1);
      emptyStore("feeder");
      start("feeder");
      start("replica");
      CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> send(broker, count));
      int kills = disturb();
      sending.join();

      String expected = builtAtOnce(count);
      for (String name : processes.keySet()) {
        assertThat(finalGraph(name, count))
            .as("%s, which said: %s", name, Files.readString(folder.resolve(name + ".log")))
            .isEqualTo(expected);
      }
      assertThat(kills).isPositive();
      System.out.println(
          "soak: " + count + " records, " + kills + " kills, and all three graphs are " + expected);
    } finally {
      processes.values().forEach(process -> process.destroyForcibly().onExit().join());
    }
  }

  private static void send(LoopbackBroker broker, long count) {
    long start = System.nanoTime();
    try (KafkaProducer<String, String> producer = broker.producer(Map.of("linger.ms", 50))) {
      Iterator<String> events = events().iterator();
      for (long sent = 0; sent < count; sent++) {
        if (sent % 100 == 0) {
          LockSupport.parkNanos(
              start + sent * 1_000_000_000L / EVENTS_A_SECOND - System.nanoTime());
        }
        producer.send(new ProducerRecord<>(TOPIC, events.next()));
      }
    }
  }

  /** Gives the number of kills. */
  private int disturb() throws Exception {
    Random random = new Random(3);
    int looks = Math.min(LOOKS, SECONDS / 3);
    long start = System.nanoTime();
    int kills = 0;
    for (int look = 1; look <= looks; look++) {
      TimeUnit.NANOSECONDS.sleep(
          start + look * (SECONDS * 1_000_000_000L / looks) - System.nanoTime());
      for (String name : List.copyOf(processes.keySet())) {
        assertThat(processes.get(name).isAlive())
            .as(Files.readString(folder.resolve(name + ".log")))
            .isTrue();
        if (looks == LOOKS) {
          System.out.printf(
              "soak: %d s, %s: heap %.1f MB, disk %.1f MB%n",
              look * SECONDS / looks, name, liveHeap(name) / 1e6, disk(name) / 1e6);
        }
      }
      if (3 * look <= 2 * looks && (look <= 2 || random.nextInt(3) == 0)) {
        if (random.nextInt(3) == 0) {
          // It rewrites the log and the store, which the replica is then killed in.
          Call.output("erase", folder.resolve("feeder"), "--keys nobody --missing-ok");
        }
        TimeUnit.MILLISECONDS.sleep(random.nextInt(500));
        String name = kills++ % 2 == 0 ? "feeder" : "replica";
        processes.get(name).destroyForcibly().waitFor();
        start(name);
      }
    }
    return kills;
  }

  /** The last line of a histogram has the bytes that are left after a full collection. */
  private long liveHeap(String name) throws Exception {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    String histogram =
        Call.run(
                new ProcessBuilder(
                    jcmd.toString(), "" + processes.get(name).pid(), "GC.class_histogram"))
            .out()
            .strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }

  private long disk(String name) {
    return FileUtils.listFiles(folder.resolve(name).toFile(), null, true).stream()
        .mapToLong(File::length)
        .sum();
  }

  private String builtAtOnce(long count) {
    try (LiveGraph live = LiveGraph.open(emptyStore("at once"), Retention.defaults().commits(1))) {
      Feeder.of(live)
          .record(
              Flux.fromStream(events().limit(count))
                  .map(text -> new Event(EventJson.read(EventJson.parse(text.getBytes(UTF_8))))))
          .block();
      return contents(live);
    }
  }

  private String finalGraph(String name, long count) {
    AtomicReference<String> graph = new AtomicReference<>();
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(
            () -> {
              try (LiveGraph live = LiveGraph.read(folder.resolve(name))) {
                graph.set(live.offsets().containsValue(count - 1) ? contents(live) : null);
                return graph.get() != null;
              }
            });
    return graph.get();
  }

  private static String contents(LiveGraph live) {
    try (Graph graph = live.toGraph(live.latest())) {
      return graph.info().version() + " with " + graph.info().edgeCount() + " edges";
    }
  }
}
