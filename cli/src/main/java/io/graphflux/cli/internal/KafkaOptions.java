package io.graphflux.cli.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.kafka.KafkaEvents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a Kafka topic, and say how to read it. */
final class KafkaOptions {
  @Option(
      names = "--kafka",
      paramLabel = "TOPIC",
      description = "Read events from this topic instead of FILE.")
  @Nullable String topic;

  @Option(
      names = "--brokers",
      paramLabel = "HOST:PORT,...",
      description = "Kafka's bootstrap.servers.")
  @Nullable String brokers;

  @Option(
      names = "--kafka-properties",
      paramLabel = "FILE",
      description = "A file of Kafka consumer properties.")
  @Nullable Path propertyFile;

  @Option(
      names = "--kafka-jars",
      split = ",",
      paramLabel = "JAR",
      description = "Jars with classes that those properties name, such as value.deserializer.")
  List<Path> jars = new ArrayList<>();

  @Option(names = "--to-end", description = "Stop after the records that the topic already has.")
  boolean toEnd;

  @Option(
      names = "--skip-lost",
      description = "Continue if Kafka has lost records, or the topic was recreated.")
  boolean skipLost;

  boolean isGiven() {
    return topic != null
        || brokers != null
        || propertyFile != null
        || !jars.isEmpty()
        || toEnd
        || skipLost;
  }

  KafkaEvents events() {
    String name = topic;
    if (name == null) {
      throw new IllegalArgumentException("Flags for Kafka need a topic. Name it with --kafka.");
    }
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    if (own.getResource("org/apache/kafka/clients/consumer/KafkaConsumer.class") == null) {
      throw new GraphFluxException(
          "The wheel has no Kafka client. Use the graphflux command of the slim or the full"
              + " archive.");
    }
    Properties properties = properties();
    allow(properties, "urls", "token.endpoint.url");
    allow(
        properties,
        "files",
        "assertion.file",
        "assertion.private.key.file",
        "assertion.template.file");
    return UserJars.with(
        jars, () -> KafkaEvents.of(name, properties).toEnd(toEnd).skipLost(skipLost));
  }

  private Properties properties() {
    Properties properties = new Properties();
    if (propertyFile != null) {
      try (InputStream in = Files.newInputStream(propertyFile)) {
        properties.load(in);
      } catch (IOException e) {
        throw Messages.cannot("read", propertyFile, e);
      }
    }
    if (brokers != null) {
      properties.setProperty("bootstrap.servers", brokers);
    }
    if (!properties.containsKey("bootstrap.servers")) {
      throw new IllegalArgumentException(
          "Name Kafka's brokers, with --brokers HOST:PORT or the property bootstrap.servers.");
    }
    return properties;
  }

  /**
   * Kafka opens only the OAuth addresses and files that a system property lists, since a server may
   * run other people's settings. Here they are the user's own, unless the user has set that list.
   */
  private static void allow(Properties properties, String list, String... keys) {
    String named =
        Stream.of(keys)
            .map(key -> properties.getProperty("sasl.oauthbearer." + key, "").strip())
            .filter(value -> !value.isEmpty())
            .collect(Collectors.joining(","));
    if (!named.isEmpty()) {
      System.getProperties()
          .putIfAbsent("org.apache.kafka.sasl.oauthbearer.allowed." + list, named);
    }
  }
}
