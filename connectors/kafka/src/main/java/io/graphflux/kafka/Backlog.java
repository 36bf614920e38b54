package io.graphflux.kafka;

import io.graphflux.live.LiveGraph;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Reports the consumer lag to a graph's metrics: the records that its log does not have yet. */
final class Backlog {
  private final String topic;
  private final LiveGraph graph;
  private final Map<TopicPartition, Long> starts = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();

  Backlog(String topic, LiveGraph graph) {
    this.topic = topic;
    this.graph = graph;
  }

  /** Where a partition is read from, which holds until the log has an offset of it. */
  void noteStart(TopicPartition partition, long offset) {
    starts.put(partition, offset);
  }

  void noteEnds(String topicId, Map<TopicPartition, Long> latest) {
    ends.putAll(latest);
    graph.history().activity().setSourceLag("records", () -> records(topicId));
  }

  private long records(String topicId) {
    FedOffsets fed = new FedOffsets(topic, topicId, graph.offsets());
    long records = 0;
    for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
      long next =
          fed.next(end.getKey())
              .map(OffsetAndMetadata::offset)
              .orElse(starts.getOrDefault(end.getKey(), 0L));
      records += Math.max(0, end.getValue() - next);
    }
    return records;
  }
}
