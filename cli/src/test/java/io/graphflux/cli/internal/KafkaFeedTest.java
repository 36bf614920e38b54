package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.kafka.KafkaEvents;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaFeedTest {
  @TempDir static Path brokerFolder;
  private static LoopbackBroker broker;
  private static Admin admin;
  private static KafkaProducer<String, String> producer;

  @TempDir Path folder;
  private Path store;

  /** A user's own format: three words. */
  public static final class Words implements Deserializer<Event> {
    static final AtomicInteger READ = new AtomicInteger();

    @Override
    public Event deserialize(String topic, byte[] bytes) {
      READ.incrementAndGet();
      String[] words = new String(bytes, UTF_8).split(" ");
      return Event.edge(words[0], words[1]).with("time", Long.parseLong(words[2]));
    }
  }

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new LoopbackBroker(brokerFolder);
    Map<String, Object> client = Map.of("bootstrap.servers", broker.address());
    admin = Admin.create(client);
    producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
  }

  @AfterAll
  static void stopBroker() {
    producer.close();
    admin.close();
    broker.close();
  }

  @BeforeEach
  void makeStore() {
    store = folder.resolve("store");
    Store.save(
        Graph.builder()
            .nodeColumn("key", Column.of(List.of()))
            .edges(new int[0], new int[0])
            .edgeColumn("time", Column.of(new long[0]))
            .build(),
        store);
  }

  private static void create(String topic, int partitions) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    // The answer may come before the partitions have their leader.
    await()
        .ignoreExceptions()
        .until(
            () ->
                admin
                        .listOffsets(
                            Map.of(new TopicPartition(topic, partitions - 1), OffsetSpec.latest()))
                        .all()
                        .get()
                    != null);
  }

  private static void send(String topic, int partitions, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      producer.send(new ProducerRecord<>(topic, i % partitions, null, values.get(i)));
    }
    producer.flush();
  }

  private static String edge(int time) {
    return "{\"src\":\"u" + time % 101 + "\",\"dst\":\"v" + time % 7 + "\",\"time\":" + time + "}";
  }

  private String flags(String topic) {
    return "--kafka " + topic + " --brokers " + broker.address();
  }

  @Test
  void noEventIsLostOrDoubledWhenTheFeedIsKilled() throws Exception {
    int count = 30_000;
    create("payments", 3);
    send(
        "payments",
        3,
        IntStream.range(0, count).mapToObj(i -> i % 100 == 99 ? "broken " + i : edge(i)).toList());
    long[] good = LongStream.range(0, count).filter(i -> i % 100 != 99).toArray();
    Random random = new Random(8);
    int fed = 0;
    for (int kill = 0; kill < 4; kill++) {
      int target = fed + 1 + random.nextInt(1500);
      Process feed =
          Call.process("feed", store, flags("payments"), "--commit-size", 3 + random.nextInt(9))
              .start();
      try {
        FeedCommandTest.awaitEdges(store, target, feed);
      } finally {
        feed.destroyForcibly().waitFor();
      }
      fed = FeedCommandTest.times(store).length;
      assertThat(fed).as("killed in mid-stream").isBetween(target, good.length - 1);
    }
    Call.output("feed", store, flags("payments"), "--to-end");
    assertThat(Arrays.stream(FeedCommandTest.times(store)).sorted().toArray()).isEqualTo(good);
    assertThat(Files.readAllLines(folder.resolve("store.rejects.jsonl")))
        .hasSize(count / 100)
        .doesNotHaveDuplicates();
  }

  @Test
  void aRecordThatTheUsersDeserialiserRefusesIsAReject() throws Exception {
    create("words", 1);
    send("words", 1, Arrays.asList("a b 1", "a b soon", null, "b c 2"));
    Path properties =
        Files.writeString(
            folder.resolve("consumer.properties"), "value.deserializer=" + Words.class.getName());
    Call.output("feed", store, flags("words"), "--to-end --kafka-properties", properties);
    assertThat(FeedCommandTest.times(store)).containsExactly(1, 2);
    assertThat(Files.readString(folder.resolve("store.rejects.jsonl")))
        .hasLineCount(2)
        .contains("\"place\":\"words-0, offset 1\"", "\"text\":\"a b soon\"");
  }

  @Test
  void partitionsArePausedWhileThereIsNoDemand() throws Exception {
    create("slow", 1);
    send("slow", 1, IntStream.range(0, 2000).mapToObj(i -> "a b " + i).toList());
    Properties properties = new Properties();
    properties.putAll(Map.of("bootstrap.servers", broker.address(), "max.poll.records", 10));
    Words.READ.set(0);
    try (LiveGraph graph = LiveGraph.open(store)) {
      Iterator<Event> events =
          KafkaEvents.of("slow", properties)
              .deserializer(new Words())
              .toEnd(true)
              .events(graph)
              .toIterable(1)
              .iterator();
      events.next();
      await().during(Duration.ofMillis(700)).until(() -> Words.READ.get() <= 50);
      List<Long> offsets = new ArrayList<>();
      events.forEachRemaining(event -> offsets.add(event.data().origin().offset()));
      assertThat(offsets).isEqualTo(LongStream.range(1, 2000).boxed().toList());
    }
  }

  @Test
  void recordsThatTheBrokerHasLostAreAnErrorUnlessSkipped() throws Exception {
    create("short", 1);
    send("short", 1, List.of(edge(0)));
    Call.output("feed", store, flags("short"), "--to-end");
    send("short", 1, List.of(edge(1), edge(2), edge(3)));
    admin
        .deleteRecords(Map.of(new TopicPartition("short", 0), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    Call failed = Call.of("feed", store, flags("short"), "--to-end");
    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.err()).contains("needs offset 1 of short-0", "before 3", "--skip-lost");
    Call.output("feed", store, flags("short"), "--to-end --skip-lost");
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 3);
  }

  @Test
  void aMissingTopicOrASilentBrokerIsAClearError() throws Exception {
    assertThat(Call.of("feed", store, flags("absent")).err()).contains("no topic \"absent\"");
    Path properties =
        Files.writeString(folder.resolve("consumer.properties"), "default.api.timeout.ms=500");
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Call failed =
          Call.of(
              "feed",
              store,
              "--kafka any --brokers 127.0.0.1:" + silent.getLocalPort(),
              "--kafka-properties",
              properties);
      assertThat(failed.status()).isEqualTo(1);
      assertThat(failed.err()).contains("does not answer").hasLineCount(1);
    }
  }
}
