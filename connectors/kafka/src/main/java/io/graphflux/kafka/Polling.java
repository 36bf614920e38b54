package io.graphflux.kafka;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.live.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.FluxSink;

/** The loop of the one thread that owns the consumer. */
final class Polling implements Runnable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final long CHECK_NANOS = Duration.ofSeconds(2).toNanos();

  private final Settings settings;
  private final Map<String, Long> offsets;
  private final Supplier<RecordReader> readers;
  private final FluxSink<List<Event>> sink;

  /** Each assigned partition's end, when it was first seen. */
  private final Map<TopicPartition, Long> ends = new HashMap<>();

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
      // The log alone says where to go on.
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
      Supplier<RecordReader> readers,
      FluxSink<List<Event>> sink) {
    this.settings = settings;
    this.offsets = offsets;
    this.readers = readers;
    this.sink = sink;
  }

  @Override
  public void run() {
    try (RecordReader reader = readers.get();
        KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(settings.forConsumer())) {
      poll(consumer, reader);
      sink.complete();
    } catch (RuntimeException | Error e) {
      if (!sink.isCancelled()) {
        sink.error(e instanceof KafkaException || e instanceof Error ? explain(e) : e);
      }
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
    Throwable cause = failure.getCause();
    return new GraphFluxException(
        "Cannot read the topic "
            + Messages.quote(settings.topic())
            + ": "
            + Messages.clause(failure)
            + (cause == null ? "." : ": " + Messages.clause(cause) + "."),
        failure);
  }

  private void poll(KafkaConsumer<byte[], byte[]> consumer, RecordReader reader) {
    assignNewPartitions(consumer);
    long checked = System.nanoTime();
    while (!sink.isCancelled() && !(settings.toEnd() && isAtEnd(consumer))) {
      boolean wanted = sink.requestedFromDownstream() > 0;
      if (wanted) {
        consumer.resume(ends.keySet());
      } else {
        consumer.pause(ends.keySet());
        LockSupport.parkNanos(POLL.toNanos());
      }
      ConsumerRecords<byte[], byte[]> records = fetch(consumer, wanted ? POLL : Duration.ZERO);
      if (!records.isEmpty()) {
        sink.next(eventsOf(records, reader));
      }
      if (System.nanoTime() - checked > CHECK_NANOS) {
        if (records.isEmpty()) {
          // A poll cannot tell a quiet topic from brokers that are gone.
          consumer.endOffsets(ends.keySet());
        }
        assignNewPartitions(consumer);
        checked = System.nanoTime();
      }
    }
  }

  private static List<Event> eventsOf(
      ConsumerRecords<byte[], byte[]> records, RecordReader reader) {
    List<Event> events = new ArrayList<>(records.count());
    for (TopicPartition partition : records.partitions()) {
      String source = partition.toString();
      records.records(partition).forEach(record -> events.add(reader.read(record, source)));
    }
    return events;
  }

  private ConsumerRecords<byte[], byte[]> fetch(
      KafkaConsumer<byte[], byte[]> consumer, Duration wait) {
    try {
      return consumer.poll(wait);
    } catch (OffsetOutOfRangeException e) {
      Map<TopicPartition, Long> firsts = consumer.beginningOffsets(e.partitions());
      e.offsetOutOfRangePartitions()
          .forEach(
              (partition, next) ->
                  lost(consumer, partition, next, requireNonNull(firsts.get(partition))));
      return ConsumerRecords.empty();
    }
  }

  private boolean isAtEnd(KafkaConsumer<byte[], byte[]> consumer) {
    return ends.entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  private void assignNewPartitions(KafkaConsumer<byte[], byte[]> consumer) {
    List<TopicPartition> all =
        consumer.partitionsFor(settings.topic()).stream()
            .map(each -> new TopicPartition(each.topic(), each.partition()))
            .toList();
    if (all.isEmpty()) {
      throw new GraphFluxException(
          "Kafka has no topic "
              + Messages.quote(settings.topic())
              + ". Check its name, or create it.");
    }
    List<TopicPartition> added = all.stream().filter(each -> !ends.containsKey(each)).toList();
    if (added.isEmpty()) {
      return;
    }
    consumer.assign(all);
    ends.putAll(consumer.endOffsets(added));
    consumer
        .beginningOffsets(added)
        .forEach(
            (partition, first) -> {
              Long last = offsets.get(partition.toString());
              long next = last == null ? first : last + 1;
              consumer.seek(partition, next);
              if (next < first || next > requireNonNull(ends.get(partition))) {
                lost(consumer, partition, next, first);
              }
            });
  }

  private void lost(
      KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long next, long first) {
    String loss =
        "The graph needs offset "
            + next
            + " of "
            + partition
            + (next < first
                ? ", and Kafka has deleted the records before " + first + "."
                : ", which ends before that, as when a topic is made anew.");
    if (!settings.skipLost()) {
      throw new GraphFluxException(
          loss + " Pass " + Setting.SKIP_LOST + " to go on at its first record.");
    }
    LoggerFactory.getLogger(KafkaEvents.class).warn("{} Going on at its first record.", loss);
    consumer.seek(partition, first);
  }
}
