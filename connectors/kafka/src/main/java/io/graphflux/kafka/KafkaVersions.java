package io.graphflux.kafka;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Refuses a Kafka client or broker that lacks what is needed to detect lost records. */
final class KafkaVersions {
  static final String BROKERS = "GraphFlux supports brokers of Kafka 2.8 and later.";

  private KafkaVersions() {}

  /** A client that was repackaged without the file of its version is accepted. */
  static void checkClient() {
    try (InputStream in =
        KafkaVersions.class.getResourceAsStream("/kafka/kafka-version.properties")) {
      if (in != null) {
        Properties properties = new Properties();
        properties.load(in);
        checkClient(properties.getProperty("version", "").strip());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Confluent's builds of 4.x have numbers such as {@code 8.0.0-ccs}. */
  static void checkClient(String found) {
    if (!found.matches("4\\..*|8\\..*-(ccs|ce)")) {
      throw new GraphFluxException(
          "The class path has kafka-clients "
              + found
              + ", and GraphFlux supports 4.x. Depend on org.apache.kafka:kafka-clients 4.0 or a"
              + " later 4.x.");
    }
  }

  /** A broker does not tell its version, but before 2.8 it gives a topic no id. */
  static void checkBroker(String topic, @Nullable Uuid id) {
    if (id == null || id.equals(Uuid.ZERO_UUID)) {
      throw new GraphFluxException(
          "The brokers give the topic "
              + Messages.quote(topic)
              + " no id, so their version or their inter.broker.protocol.version is older than 2.8."
              + " "
              + BROKERS);
    }
  }
}
