package io.graphflux.kafka;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.live.Event;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.security.auth.login.LoginException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import reactor.core.publisher.FluxSink;

/**
 * The thread that owns the Kafka consumer: it polls while there is demand, and explains failures.
 */
final class Polling implements Runnable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long CHECK_NANOS = Duration.ofSeconds(2).toNanos();

  private final Settings settings;
  private final Map<String, Long> offsets;
  private final Backlog backlog;
  private final Supplier<RecordReader> readers;
  private final FluxSink<List<Event>> sink;

  record Settings(String topic, Map<String, Object> properties, boolean toEnd, boolean skipLost) {
    Map<String, Object> forConsumer() {
      Map<String, Object> all =
          new HashMap<>(
              Map.of(
                  "isolation.level", "read_committed",
                  "default.api.timeout.ms", "15000",
                  "metadata.max.age.ms", "30000",
                  "max.poll.records", "2048",
                  "allow.auto.create.topics", "false"));
      all.putAll(properties);
      // Offsets are kept in the graph's log, and not in Kafka.
      all.put("enable.auto.commit", "false");
      all.put("auto.offset.reset", "none");
      all.put("key.deserializer", ByteArrayDeserializer.class);
      all.put("value.deserializer", ByteArrayDeserializer.class);
      return all;
    }
  }

  Polling(
      Settings settings,
      Map<String, Long> offsets,
      Backlog backlog,
      Supplier<RecordReader> readers,
      FluxSink<List<Event>> sink) {
    this.settings = settings;
    this.offsets = offsets;
    this.backlog = backlog;
    this.readers = readers;
    this.sink = sink;
  }

  @Override
  public void run() {
    Map<String, Object> properties = settings.forConsumer();
    try (RecordReader reader = readers.get();
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(properties);
        Topic topic = new Topic(settings.topic(), properties)) {
      poll(new Partitions(consumer, topic, reader, offsets, settings.skipLost(), backlog));
      sink.complete();
    } catch (RuntimeException | Error e) {
      if (!sink.isCancelled()) {
        sink.error(e instanceof KafkaException || e instanceof Error ? explain(e) : e);
      }
    }
  }

  private void poll(Partitions partitions) {
    long checked = System.nanoTime();
    while (!sink.isCancelled() && !(settings.toEnd() && partitions.areAtEnd())) {
      boolean wanted = sink.requestedFromDownstream() > 0;
      if (wanted) {
        partitions.resume();
      } else {
        partitions.pause();
        LockSupport.parkNanos(POLL.toNanos());
      }
      partitions.poll(wanted ? POLL : Duration.ZERO);
      pass(partitions.take());
      if (System.nanoTime() - checked > CHECK_NANOS) {
        partitions.check();
        checked = System.nanoTime();
      }
    }
    pass(partitions.take());
  }

  private void pass(List<Event> events) {
    if (!events.isEmpty()) {
      sink.next(events);
    }
  }

  private GraphFluxException explain(Throwable failure) {
    if (failure instanceof TimeoutException) {
      return new GraphFluxException(
          "Kafka at "
              + Messages.quote(requireNonNull(settings.properties().get("bootstrap.servers")))
              + " does not answer. Check the address and security.protocol, or raise"
              + " default.api.timeout.ms.",
          failure);
    }
    // Kafka wraps the cause several times, and some wrappers repeat it.
    StringBuilder message =
        new StringBuilder("Cannot read the topic " + Messages.quote(settings.topic()));
    String advice = "";
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String clause = Messages.printable(Messages.clause(cause));
      if (message.indexOf(clause) < 0) {
        message.append(": ").append(clause);
      }
      advice = advice.isEmpty() ? adviceFor(cause) : advice;
    }
    return new GraphFluxException(message + "." + advice, failure);
  }

  private static String adviceFor(Throwable cause) {
    if (cause instanceof UnsupportedVersionException) {
      return " " + KafkaVersions.BROKERS;
    }
    if (cause instanceof SslAuthenticationException) {
      return " Check ssl.truststore.location, the client's own key, and the broker's host name.";
    }
    if (cause instanceof AuthenticationException || cause instanceof LoginException) {
      return " Check sasl.mechanism and the credentials.";
    }
    return cause instanceof AuthorizationException ? " Grant this user Read on the topic." : "";
  }
}
