package io.graphflux.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Gets a topic's id and the offsets of its partitions through Kafka's admin client. */
final class Topic implements AutoCloseable {
  private final String name;
  private final Admin admin;

  /** A topic that is deleted and made again has the same name, and another id. */
  record Description(String id, List<TopicPartition> partitions) {}

  /** Takes a consumer's properties. */
  Topic(String name, Map<String, Object> properties) {
    this.name = name;
    // Unlike a consumer, this client refuses a request's timeout that is longer than a call's.
    AdminClientConfig given = new AdminClientConfig(properties);
    Map<String, Object> own = new HashMap<>(properties);
    own.put(
        "request.timeout.ms",
        Math.min(given.getInt("request.timeout.ms"), given.getInt("default.api.timeout.ms")));
    admin = Admin.create(own);
  }

  String name() {
    return name;
  }

  Description describe() {
    TopicDescription topic =
        requireNonNull(await(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
    KafkaVersions.checkBroker(name, topic.topicId());
    return new Description(
        String.valueOf(topic.topicId()),
        topic.partitions().stream()
            .map(each -> new TopicPartition(name, each.partition()))
            .toList());
  }

  /** Unlike the ends that a consumer is told, the latest are not held back by open transactions. */
  Map<TopicPartition, ListOffsetsResultInfo> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which) {
    return await(
        admin.listOffsets(partitions.stream().collect(toMap(identity(), each -> which))).all());
  }

  private <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        throw new GraphFluxException(
            "Kafka has no topic " + Messages.quote(name) + ". Check its name, or create it.", e);
      }
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
