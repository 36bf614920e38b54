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
import java.util.Optional;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Reads each partition from the graph's stored offset, and detects records that Kafka has lost. */
final class Partitions {
  private final Consumer<byte[], byte[]> consumer;
  private final Topic topic;
  private final RecordReader reader;
  private final boolean skipLost;
  private final FedOffsets fed;
  private final Backlog backlog;

  /** Each assigned partition's end, when it was first seen. */
  private final Map<TopicPartition, Long> ends = new HashMap<>();

  private List<Event> events = new ArrayList<>();

  Partitions(
      Consumer<byte[], byte[]> consumer,
      Topic topic,
      RecordReader reader,
      Map<String, Long> offsets,
      boolean skipLost,
      Backlog backlog) {
    this.backlog = backlog;
    this.consumer = consumer;
    this.topic = topic;
    this.reader = reader;
    this.skipLost = skipLost;
    Topic.Description first = topic.describe();
    fed = new FedOffsets(topic.name(), first.id(), offsets);
    if (fed.areOfAnotherTopic()) {
      lose(madeAnew("since the graph was fed from it"), "at its first records");
    }
    assign(first.partitions());
  }

  /** The events that have been read since the last call. */
  List<Event> take() {
    List<Event> taken = events;
    events = new ArrayList<>();
    return taken;
  }

  void pause() {
    consumer.pause(ends.keySet());
  }

  void resume() {
    consumer.resume(ends.keySet());
  }

  void poll(Duration wait) {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(wait);
    } catch (OffsetOutOfRangeException e) {
      recover(e);
      return;
    }
    if (records.isEmpty() && records.nextOffsets().isEmpty()) {
      return;
    }
    // A consumer goes on at its old offset in a topic that was made anew.
    refresh();
    for (TopicPartition partition : records.partitions()) {
      for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
        events.add(reader.read(record, fed.move(partition, record.offset(), record.leaderEpoch())));
      }
    }
    // A transaction's markers and aborted records take offsets too, and Kafka deletes them in time.
    records
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              if (fed.next(partition).orElseThrow().offset() < next.offset()) {
                passOver(partition, next.offset(), next.leaderEpoch());
              }
            });
  }

  /** A poll cannot tell a quiet topic from one that is deleted, or whose brokers are gone. */
  void check() {
    refresh();
    backlog.noteEnds(fed.id(), consumer.endOffsets(ends.keySet()));
  }

  /** Whether all that the topic had at the start has been read. */
  boolean areAtEnd() {
    try {
      if (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        return false;
      }
    } catch (OffsetOutOfRangeException e) {
      recover(e);
      return false;
    }
    // Only a fetch would have shown that a position lies beyond its partition's end.
    topic
        .offsets(ends.keySet(), OffsetSpec.latest())
        .forEach(
            (partition, end) -> {
              if (consumer.position(partition) > end.offset()) {
                truncated(partition, consumer.position(partition), end.offset());
              }
            });
    return true;
  }

  /** Adds an empty event, so that the log stores an offset at which there is no record. */
  private void passOver(TopicPartition partition, long next, Optional<Integer> epoch) {
    events.add(RecordReader.nothing(fed.move(partition, next - 1, epoch), next - 1));
  }

  private void refresh() {
    Topic.Description now = topic.describe();
    if (!now.id().equals(fed.id())) {
      throw new GraphFluxException(
          madeAnew("during this feed")
              + " Feed again with "
              + Setting.SKIP_LOST
              + " to continue at its first records.");
    }
    assign(now.partitions());
  }

  private String madeAnew(String when) {
    return "The topic "
        + Messages.quote(topic.name())
        + " has changed its id "
        + when
        + ": it was deleted and made again, or is on another cluster.";
  }

  private void assign(List<TopicPartition> all) {
    List<TopicPartition> added = all.stream().filter(each -> !ends.containsKey(each)).toList();
    if (added.isEmpty()) {
      return;
    }
    Map<TopicPartition, Long> addedEnds = consumer.endOffsets(added);
    ends.putAll(addedEnds);
    consumer.assign(ends.keySet());
    consumer
        .beginningOffsets(added)
        .forEach(
            (partition, first) -> {
              OffsetAndMetadata next = fed.next(partition).orElse(new OffsetAndMetadata(first));
              // Given an epoch, the consumer first asks the leader whether its log has diverged.
              consumer.seek(partition, next);
              backlog.noteStart(partition, next.offset());
              if (!fed.hasId(partition)) {
                passOver(partition, next.offset(), Optional.empty());
              }
            });
    backlog.noteEnds(fed.id(), addedEnds);
  }

  private void recover(OffsetOutOfRangeException failure) {
    refresh();
    Map<TopicPartition, OffsetAndMetadata> diverged =
        failure instanceof LogTruncationException cut ? cut.divergentOffsets() : Map.of();
    failure
        .offsetOutOfRangePartitions()
        .forEach(
            (partition, next) -> {
              ListOffsetsResultInfo first = offset(partition, OffsetSpec.earliest());
              if (next < first.offset()) {
                deleted(partition, next, first);
                return;
              }
              long end = offset(partition, OffsetSpec.latest()).offset();
              ends.merge(partition, end, Math::min);
              OffsetAndMetadata last = new OffsetAndMetadata(Math.min(next, end));
              truncated(partition, next, diverged.getOrDefault(partition, last).offset());
            });
  }

  private ListOffsetsResultInfo offset(TopicPartition partition, OffsetSpec which) {
    return requireNonNull(topic.offsets(List.of(partition), which).get(partition));
  }

  private void deleted(TopicPartition partition, long next, ListOffsetsResultInfo first) {
    lose(
        String.format(
            "The graph needs offset %s of %s, and Kafka has deleted the records before %s.",
            next, partition, first.offset()),
        "at its first record");
    consumer.seek(partition, first.offset());
    passOver(partition, first.offset(), first.leaderEpoch());
  }

  /** The records before the cut have been fed, so they are not read again. */
  private void truncated(TopicPartition partition, long next, long cut) {
    lose(
        String.format(
            "The graph has %s up to offset %s, and Kafka has lost those from %s on.",
            partition, next - 1, cut),
        "at offset " + cut);
    consumer.seek(partition, cut);
    passOver(partition, cut, Optional.empty());
  }

  private void lose(String loss, String where) {
    if (!skipLost) {
      throw new GraphFluxException(
          loss + " To accept the loss and continue " + where + ", set " + Setting.SKIP_LOST + ".");
    }
    LoggerFactory.getLogger(KafkaEvents.class).warn("{} Continuing {}.", loss, where);
  }
}
