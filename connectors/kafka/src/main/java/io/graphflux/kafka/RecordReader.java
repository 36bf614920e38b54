package io.graphflux.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.Event;
import io.graphflux.live.internal.event.Cells;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.event.EventJson;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes an event of each record. It deserialises here, so that a failure spoils only its record.
 */
final class RecordReader implements AutoCloseable {
  private final Deserializer<?> deserializer;
  private final boolean owned;
  private final @Nullable String type;
  private final boolean undirected;

  RecordReader(
      Map<String, Object> properties,
      @Nullable Deserializer<?> given,
      @Nullable String type,
      boolean undirected) {
    this.type = type;
    this.undirected = undirected;
    owned = given == null;
    deserializer = given == null ? named(properties) : given;
  }

  private static Deserializer<?> named(Map<String, Object> properties) {
    Object name = properties.getOrDefault("value.deserializer", ByteArrayDeserializer.class);
    try {
      Deserializer<?> made =
          (name instanceof Class<?> known
                  ? known
                  : Class.forName(
                      name.toString().strip(),
                      true,
                      Thread.currentThread().getContextClassLoader()))
              .asSubclass(Deserializer.class)
              .getConstructor()
              .newInstance();
      made.configure(properties, false);
      return made;
    } catch (ClassNotFoundException e) {
      throw new SettingException(
          "The value.deserializer "
              + Messages.quote(name)
              + " was not found. Add its jar to "
              + Setting.KAFKA_JARS
              + ".",
          e);
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new IllegalArgumentException(
          "Cannot create the value.deserializer "
              + Messages.quote(name)
              + ": "
              + Messages.clause(e.getCause() == null ? e : e.getCause())
              + ". It must be a public Deserializer, with a public constructor of no arguments.",
          e);
    }
  }

  Event read(ConsumerRecord<byte[], byte[]> record, String source) {
    byte[] bytes = record.value();
    EventData.Origin origin =
        new EventData.Origin(source, record.offset(), () -> bytes == null ? "" : textOf(bytes));
    try {
      Object value = deserializer.deserialize(record.topic(), record.headers(), bytes);
      return new Event(EventJson.completed(eventOf(value), type, undirected, origin));
    } catch (RuntimeException e) {
      return new Event(EventData.malformed(Messages.reason(e), origin));
    }
  }

  /** A group of no events, which only moves its source's offset. */
  static Event nothing(String source, long offset) {
    EventData.Origin origin = new EventData.Origin(source, offset, null);
    return new Event(
        new EventData(
            EventData.Kind.GROUP,
            null,
            "",
            null,
            Cells.NONE,
            Cells.NONE,
            false,
            origin,
            List.of()));
  }

  private static EventData eventOf(@Nullable Object value) {
    if (value == null) {
      throw new IllegalArgumentException("The record has no value.");
    }
    if (value instanceof Event event) {
      return event.data();
    }
    if (value instanceof List<?> list) {
      return EventData.group(list.stream().map(RecordReader::eventOf).toList());
    }
    if (value instanceof Map || value instanceof JsonNode) {
      return EventJson.read(Json.tree(value));
    }
    return EventJson.read(
        EventJson.parse(value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8)));
  }

  /** Bytes that are not text are kept too. */
  private static String textOf(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.indexOf('\ufffd') < 0
        ? text
        : "base64:" + Base64.getEncoder().encodeToString(bytes);
  }

  @Override
  public void close() {
    if (owned) {
      deserializer.close();
    }
  }
}
