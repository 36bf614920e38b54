package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.kafka.KafkaEvents;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import java.io.IOException;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KafkaFeedTest {
  @TempDir static Path brokerFolder;
  private static LoopbackBroker broker;
  private static BrokerSecurity security;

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

  /** Gives a list of maps. */
  public static final class Lists implements Deserializer<Object> {
    @Override
    public Object deserialize(String topic, byte[] bytes) {
      return new ObjectMapper().convertValue(Json.parse(bytes).node(), List.class);
    }
  }

  @BeforeAll
  static void startBroker() throws Exception {
    security = new BrokerSecurity(brokerFolder);
    broker = new LoopbackBroker(brokerFolder.resolve("logs"), security);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
    security.close();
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

  /** Sends the edges with the times from one to before another. */
  private static void sendEdges(String topic, int from, int to) {
    broker.send(topic, 1, IntStream.range(from, to).mapToObj(KafkaFeedTest::edge).toList());
  }

  private Call feed(String topic, String more) {
    return Call.of("feed", store, flags(topic), "--to-end", more);
  }

  private void assertFails(Call call, String... words) {
    assertThat(call.err()).contains(words).hasLineCount(1);
    assertThat(call.status()).isEqualTo(1);
  }

  private Path properties(String text) throws IOException {
    return Files.writeString(folder.resolve("consumer.properties"), text);
  }

  private static String edge(int time) {
    return "{\"src\":\"u" + time % 101 + "\",\"dst\":\"v" + time % 7 + "\",\"time\":" + time + "}";
  }

  private String flags(String topic) {
    return "--kafka " + topic + " --brokers " + broker.address();
  }

  @Test
  void theLagIsTheRecordsThatTheLogLacks() throws Exception {
    broker.create("lagging", 2);
    broker.send("lagging", 2, IntStream.range(0, 10).mapToObj(KafkaFeedTest::edge).toList());
    Properties properties = new Properties();
    properties.put("bootstrap.servers", broker.address());
    try (LiveGraph graph = LiveGraph.open(store)) {
      List<Event> all =
          KafkaEvents.of("lagging", properties).toEnd(true).events(graph).collectList().block();
      LongSupplier lag = graph.history().activity().sourceLag().orElseThrow().amount();
      assertThat(lag.getAsLong()).isEqualTo(10);
      graph.commit(all.subList(0, all.size() - 3));
      assertThat(lag.getAsLong()).isEqualTo(3);
    }
  }

  @Test
  void noEventIsLostOrDoubledWhenTheFeedIsKilled() throws Exception {
    int count = 30_000;
    broker.create("payments", 3);
    broker.send(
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
    feed("payments", "--max-rejects " + count / 100).out();
    assertThat(Arrays.stream(FeedCommandTest.times(store)).sorted().toArray()).isEqualTo(good);
    assertThat(Files.readAllLines(folder.resolve("store.rejects.jsonl")))
        .hasSize(count / 100)
        .doesNotHaveDuplicates();
  }

  @Test
  void aRecordThatTheUsersDeserialiserRefusesIsAReject() throws Exception {
    broker.create("words", 1);
    broker.send("words", 1, Arrays.asList("a b 1", "a b soon", null, "b c 2"));
    Path properties = properties("value.deserializer=" + Words.class.getName());
    feed("words", "--max-rejects 2 --kafka-properties " + properties).out();
    assertThat(FeedCommandTest.times(store)).containsExactly(1, 2);
    assertThat(Files.readString(folder.resolve("store.rejects.jsonl")))
        .hasLineCount(2)
        .contains("\"place\":\"words-0, offset 1\"", "\"text\":\"a b soon\"");
  }

  @Test
  void partitionsArePausedWhileThereIsNoDemand() throws Exception {
    broker.create("slow", 1);
    broker.send("slow", 1, IntStream.range(0, 2000).mapToObj(i -> "a b " + i).toList());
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
      assertThat(events.next().data().size()).as("only the starting offset").isZero();
      await().during(Duration.ofMillis(700)).until(() -> Words.READ.get() <= 50);
      List<Long> offsets = new ArrayList<>();
      events.forEachRemaining(event -> offsets.add(event.data().origin().offset()));
      assertThat(offsets).isEqualTo(LongStream.range(0, 2000).boxed().toList());
    }
  }

  @Test
  void recordsThatTheBrokerHasLostAreAnErrorUnlessSkipped() throws Exception {
    broker.create("short", 1);
    sendEdges("short", 0, 1);
    feed("short", "").out();
    sendEdges("short", 1, 4);
    broker.deleteBefore("short", 3);
    assertFails(feed("short", ""), "needs offset 1 of short-0", "before 3", "--skip-lost");
    feed("short", "--skip-lost").out();
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 3);
  }

  @Test
  void recordsOfAPartitionThatWasEmptyAreNotLostInSilence() throws Exception {
    broker.create("late", 1);
    assertThat(feed("late", "--json").out()).contains("\"events\":0");
    sendEdges("late", 0, 2);
    broker.deleteBefore("late", 2);
    assertFails(feed("late", ""), "needs offset 0 of late-0");
    feed("late", "--skip-lost").out();
    assertThat(feed("late", "--json").out()).contains("\"commits\":0");
  }

  @Test
  void offsetsBelongToATopicsId() throws Exception {
    broker.create("anew", 1);
    sendEdges("anew", 0, 3);
    feed("anew", "").out();
    broker.makeAnew("anew");
    sendEdges("anew", 3, 11);
    assertFails(feed("anew", ""), "deleted and made again", "--skip-lost");
    feed("anew", "--skip-lost").out();
    feed("anew", "").out();
    assertThat(FeedCommandTest.times(store)).isEqualTo(LongStream.range(0, 11).toArray());

    sendEdges("anew", 11, 12);
    CompletableFuture<Call> running =
        CompletableFuture.supplyAsync(() -> Call.of("feed", store, flags("anew")));
    await().until(() -> FeedCommandTest.times(store).length == 12);
    broker.makeAnew("anew");
    sendEdges("anew", 12, 30);
    assertThat(running.get().err()).containsPattern("made again|no topic");
    assertThat(FeedCommandTest.times(store)).hasSize(12);
  }

  @Test
  void aTransactionsMarkersAndAbortedRecordsAreNoLoss() throws Exception {
    broker.create("marked", 1);
    try (KafkaProducer<String, String> producer =
        broker.producer(Map.of("transactional.id", "t"))) {
      producer.initTransactions();
      for (int time = 0; time < 3; time++) {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("marked", edge(time))).get();
        if (time == 1) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
        broker.awaitEnd(new TopicPartition("marked", 0), 2L * time + 2);
        feed("marked", "--links edge --fanout 1").out();
        broker.deleteBefore("marked", 2L * time + 2);
      }
    }
    feed("marked", "").out();
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 2);
  }

  @Test
  void aTruncatedPartitionIsNoticedThoughItHasGrownAgainAndDoublesNothing() throws Exception {
    broker.create("cut", 1);
    sendEdges("cut", 0, 2);
    long kept = broker.size("cut");
    sendEdges("cut", 2, 5);
    feed("cut", "").out();
    broker.loseAllBut("cut", kept);
    broker.awaitEnd(new TopicPartition("cut", 0), 2);
    assertFails(feed("cut", ""), "up to offset 4", "from 2 on");
    sendEdges("cut", 5, 10);
    assertFails(feed("cut", ""), "up to offset 4", "from 2 on");
    feed("cut", "--skip-lost").out();
    feed("cut", "").out();
    assertThat(FeedCommandTest.times(store)).isEqualTo(LongStream.range(0, 10).toArray());
  }

  /** The first release fed this store the edges 0, 1 and 2, from the topic "released". */
  @Test
  void offsetsThatNameNoIdStillCount() throws Exception {
    store = folder.resolve("released");
    FileUtils.copyDirectory(
        Call.CHECKOUT.resolve("cli/src/test/resources/stores/v3/kafka").toFile(), store.toFile());
    broker.create("released", 1);
    sendEdges("released", 0, 2);
    assertFails(feed("released", ""), "up to offset 2", "from 2 on");
    sendEdges("released", 2, 5);
    feed("released", "").out();
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 1, 2, 3, 4);
    broker.makeAnew("released");
    sendEdges("released", 5, 13);
    assertFails(feed("released", ""), "made again");
    feed("released", "--skip-lost").out();
    assertThat(FeedCommandTest.times(store)).isEqualTo(LongStream.range(0, 13).toArray());
  }

  @Test
  void anArrayOrADeserialisersListIsTakenWholeOrNotAtAll() throws Exception {
    for (String topic : List.of("arrays", "lists")) {
      broker.create(topic, 1);
      String bad = "{\"src\":1,\"dst\":2,\"time\":\"soon\"}";
      broker.send(
          topic,
          1,
          List.of(List.of(edge(0), edge(1)).toString(), List.of(edge(2), bad).toString()));
    }
    feed("arrays", "--max-rejects 1").out();
    Path lists = properties("value.deserializer=" + Lists.class.getName());
    feed("lists", "--max-rejects 1 --kafka-properties " + lists).out();
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 1, 0, 1);
  }

  @Test
  void theCommandLogsInWithOAuth() throws Exception {
    broker.create("guarded", 1);
    sendEdges("guarded", 0, 2);
    Path properties = properties(security.trust("password") + security.oauth());
    String flags = "--kafka guarded --to-end --brokers " + broker.secureAddress();
    Call.run(Call.process("feed", store, flags, "--kafka-properties", properties)).out();
    assertThat(FeedCommandTest.times(store)).containsExactly(0, 1);
  }

  @Test
  void aWrongPasswordOrCertificateIsNamed() throws Exception {
    Map<String, String> causes =
        Map.of(
            security.trust("password") + security.password("wrong"),
            "Invalid username or password",
            security.password("right"),
            "unable to find valid certification path",
            security.trust("wrong") + security.password("right"),
            "password was incorrect");
    for (Map.Entry<String, String> cause : causes.entrySet()) {
      String flags = "--kafka any --brokers " + broker.secureAddress() + " --kafka-properties";
      assertFails(Call.of("feed", store, flags, properties(cause.getKey())), cause.getValue());
    }
  }

  @Test
  void aMissingTopicOrASilentBrokerIsAClearError() throws Exception {
    assertThat(Call.of("feed", store, flags("absent")).err()).contains("no topic \"absent\"");
    Path properties = properties("default.api.timeout.ms=500");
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
