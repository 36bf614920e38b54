package io.graphflux.cli.internal;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real Kafka broker in this JVM, which listens only on loopback, and what tests do to it. */
final class LoopbackBroker implements AutoCloseable {
  private final Path folder;
  private final String address = freeAddress();
  private final String secureAddress = freeAddress();
  private final Properties settings = new Properties();
  private final Admin admin;
  private KafkaRaftServer server;

  LoopbackBroker(Path folder, BrokerSecurity security) throws Exception {
    this.folder = folder;
    String controller = freeAddress();
    settings.putAll(security.brokerSettings());
    settings.putAll(
        Map.of(
            "process.roles",
            "broker,controller",
            "node.id",
            "1",
            "listeners",
            "PLAINTEXT://%s,SASL_SSL://%s,CONTROLLER://%s"
                .formatted(address, secureAddress, controller),
            "listener.security.protocol.map",
            "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "controller.listener.names",
            "CONTROLLER",
            "controller.quorum.voters",
            "1@" + controller,
            "log.dirs",
            folder.toString(),
            "log.cleaner.enable",
            "false"));
    settings.putAll(
        Map.of(
            "auto.create.topics.enable", "false",
            "broker.heartbeat.interval.ms", "200",
            "transaction.state.log.num.partitions", "1",
            "transaction.state.log.replication.factor", "1",
            "transaction.state.log.min.isr", "1"));
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.latestProduction())
        .run();
    start();
    admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  private void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
    server.startup();
  }

  private void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static String freeAddress() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      return "127.0.0.1:" + free.getLocalPort();
    }
  }

  String address() {
    return address;
  }

  String secureAddress() {
    return secureAddress;
  }

  void create(String topic, int partitions) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    // The answer may come before the partitions have their leader.
    awaitEnd(new TopicPartition(topic, partitions - 1), 0);
  }

  void awaitEnd(TopicPartition partition, long end) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .ignoreExceptions()
        .until(
            () ->
                admin
                        .listOffsets(Map.of(partition, OffsetSpec.latest()))
                        .partitionResult(partition)
                        .get()
                        .offset()
                    == end);
  }

  void makeAnew(String topic) throws Exception {
    admin.deleteTopics(List.of(topic)).all().get();
    create(topic, 1);
  }

  KafkaProducer<String, String> producer(Map<String, Object> more) {
    Map<String, Object> all = new HashMap<>(more);
    all.put("bootstrap.servers", address);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  void send(String topic, int partitions, List<String> values) {
    try (KafkaProducer<String, String> producer = producer(Map.of())) {
      for (int i = 0; i < values.size(); i++) {
        producer.send(new ProducerRecord<>(topic, i % partitions, null, values.get(i)));
      }
    }
  }

  void deleteBefore(String topic, long offset) throws Exception {
    TopicPartition partition = new TopicPartition(topic, 0);
    admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset))).all().get();
  }

  long size(String topic) throws IOException {
    return Files.size(segment(topic));
  }

  /** Restarts with only so many bytes of a topic's first partition, as after a power cut. */
  void loseAllBut(String topic, long bytes) throws IOException {
    stop();
    try (FileChannel log = FileChannel.open(segment(topic), StandardOpenOption.WRITE)) {
      log.truncate(bytes);
    }
    Files.delete(folder.resolve(".kafka_cleanshutdown"));
    Files.delete(folder.resolve("recovery-point-offset-checkpoint"));
    start();
  }

  private Path segment(String topic) {
    return folder.resolve(topic + "-0").resolve("0".repeat(20) + ".log");
  }

  @Override
  public void close() {
    admin.close();
    stop();
  }
}
