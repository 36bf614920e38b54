package io.graphflux.kafka;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The last offset that was fed from each partition, as the graph's log stores it.
 *
 * <p>The log names a partition {@code TOPIC-PARTITION#ID@EPOCH}, with the topic's id and the
 * record's leader epoch. With that epoch a broker can tell whether its log was truncated. Older
 * stores name it {@code TOPIC-PARTITION}, and those offsets belong to the first topic id that is
 * fed afterwards.
 */
final class FedOffsets {
  private static final int NO_EPOCH = -1;

  private final String id;
  private final Map<TopicPartition, Position> positions = new HashMap<>();
  private final Map<TopicPartition, Long> withoutId = new HashMap<>();
  private boolean hasOtherId;

  private record Position(String source, int epoch, long last) {}

  FedOffsets(String topic, String id, Map<String, Long> offsets) {
    this.id = id;
    Pattern names =
        Pattern.compile(Pattern.quote(topic) + "-([0-9]{1,9})(?:#([^@]+)@(-1|[0-9]{1,9}))?");
    offsets.forEach(
        (source, last) -> {
          Matcher name = names.matcher(source);
          if (!name.matches()) {
            return;
          }
          TopicPartition partition = new TopicPartition(topic, Integer.parseInt(name.group(1)));
          if (name.group(2) == null) {
            withoutId.put(partition, last);
          } else if (name.group(2).equals(id)) {
            positions.merge(
                partition,
                new Position(source, Integer.parseInt(name.group(3)), last),
                BinaryOperator.maxBy(Comparator.comparingInt(Position::epoch)));
          } else {
            hasOtherId = true;
          }
        });
  }

  String id() {
    return id;
  }

  /** Whether the graph was fed from a topic of this name, but never from this one. */
  boolean areOfAnotherTopic() {
    return hasOtherId && positions.isEmpty();
  }

  boolean hasId(TopicPartition partition) {
    return positions.containsKey(partition);
  }

  Optional<OffsetAndMetadata> next(TopicPartition partition) {
    Position known = positions.get(partition);
    if (known != null) {
      return Optional.of(new OffsetAndMetadata(known.last() + 1, Optional.of(known.epoch()), ""));
    }
    return Optional.ofNullable(hasOtherId ? null : withoutId.get(partition))
        .map(last -> new OffsetAndMetadata(last + 1));
  }

  /** Notes an offset, and gives the name under which the log stores it, with the latest epoch. */
  String move(TopicPartition partition, long last, Optional<Integer> leaderEpoch) {
    Position known = positions.get(partition);
    int epoch = leaderEpoch.orElse(NO_EPOCH);
    Position moved =
        known != null && known.epoch() >= epoch
            ? new Position(known.source(), known.epoch(), last)
            : new Position(partition + "#" + id + "@" + epoch, epoch, last);
    positions.put(partition, moved);
    return moved.source();
  }
}
