package io.graphflux.kafka;

import io.graphflux.GraphFluxException;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Reads a Kafka topic as the events of a live graph. The graph's log stores the offset of each
 * partition with the events, and reading resumes from there. So each event is applied exactly once,
 * and no consumer group is joined. Each method that sets an option changes this object and returns
 * it.
 *
 * <p>It needs {@code kafka-clients} 4.x, and brokers of Kafka 2.8 or later, which give topics ids.
 *
 * <p>It holds nothing open: each subscription has a consumer of its own, which is closed on
 * completion, error or cancel.
 */
public final class KafkaEvents {
  private static final int POLLS_AHEAD = 4;

  private final String topic;
  private final Map<String, Object> properties = new HashMap<>();
  private final ClassLoader classes = Thread.currentThread().getContextClassLoader();
  private @Nullable Deserializer<?> deserializer;
  private @Nullable String type;
  private boolean undirected;
  private boolean toEnd;
  private boolean skipLost;

  private KafkaEvents(String topic) {
    this.topic = topic;
  }

  /**
   * Takes a consumer's properties, which must have {@code bootstrap.servers}. A record's value is
   * an event as JSON, or what {@code value.deserializer} makes of it: an {@link Event}, a map or
   * Jackson tree with the JSON's keys, any object whose text is that JSON, or a list of these for a
   * group.
   *
   * @throws GraphFluxException if the version of Kafka's client is not supported
   */
  public static KafkaEvents of(String topic, Properties properties) {
    KafkaVersions.checkClient();
    KafkaEvents events = new KafkaEvents(topic);
    properties
        .stringPropertyNames()
        .forEach(name -> events.properties.put(name, properties.getProperty(name)));
    properties.forEach((name, value) -> events.properties.put(name.toString(), value));
    if (!events.properties.containsKey("bootstrap.servers")) {
      throw new IllegalArgumentException(
          "Kafka's properties lack bootstrap.servers. Set it to the brokers' HOST:PORT.");
    }
    return events;
  }

  /** In place of {@code value.deserializer}. The caller configures and closes it. */
  public KafkaEvents deserializer(Deserializer<?> ofValues) {
    deserializer = ofValues;
    return this;
  }

  /** The node type or relation of events that name none. */
  public KafkaEvents type(String name) {
    type = name;
    return this;
  }

  /** Whether each event about an edge goes {@link Event#bothWays}. */
  public KafkaEvents undirected(boolean bothWays) {
    undirected = bothWays;
    return this;
  }

  /** Whether to end at the records that the topic has at the start. By default it never ends. */
  public KafkaEvents toEnd(boolean end) {
    toEnd = end;
    return this;
  }

  /** Whether to continue, and not fail, if Kafka has lost records or the topic was recreated. */
  public KafkaEvents skipLost(boolean skip) {
    skipLost = skip;
    return this;
  }

  /**
   * The events that the graph's log does not have yet, polled on a thread of their own, which
   * pauses the partitions while there is no demand. A record that cannot be deserialised is passed
   * on for the feeder to reject, and an empty group carries an offset that no record has. The flux
   * fails with a {@link GraphFluxException} if the brokers do not answer, or have lost the offsets.
   */
  public Flux<Event> events(LiveGraph graph) {
    return events(graph, Mono.never());
  }

  /**
   * As {@link #events(LiveGraph)}, but at the first signal of {@code stop} it ends with what has
   * been polled.
   */
  public Flux<Event> events(LiveGraph graph, Publisher<?> stop) {
    return Flux.<List<Event>>create(
            sink -> {
              Thread thread =
                  new Thread(
                      new Polling(
                          new Polling.Settings(topic, Map.copyOf(properties), toEnd, skipLost),
                          graph.offsets(),
                          new Backlog(topic, graph),
                          () -> new RecordReader(properties, deserializer, type, undirected),
                          sink),
                      "graphflux-kafka");
              thread.setDaemon(true);
              thread.setContextClassLoader(classes);
              sink.onRequest(count -> LockSupport.unpark(thread));
              thread.start();
            })
        .takeUntilOther(stop)
        .flatMapIterable(Function.identity(), POLLS_AHEAD);
  }
}
