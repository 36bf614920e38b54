package io.graphflux.transport.internal.server;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.Messages;
import io.graphflux.transport.internal.wire.SeedTableIpc;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the schema of a client's table. Arrow Java builds whatever a flatbuffer describes, and a
 * small one can name the same field or text any number of times, so it is measured first.
 */
final class UploadedSchema {
  private static final int LARGEST = 4 << 20;
  private static final int DEEPEST = 16;
  private static final int ENTRY_BYTES = 64;

  private long size;

  private UploadedSchema() {}

  static List<UploadedColumn> columns(Message message) {
    if (message.headerType() != MessageHeader.Schema) {
      throw new IllegalArgumentException("it does not start with a schema");
    }
    Schema schema = (Schema) message.header(new Schema());
    if (schema == null
        || schema.fieldsLength() < 1
        || schema.fieldsLength() > SeedTableIpc.MOST_COLUMNS) {
      throw new IllegalArgumentException(
          "it does not have 1 to " + Messages.count(SeedTableIpc.MOST_COLUMNS) + " columns");
    }
    UploadedSchema measure = new UploadedSchema();
    measure.addMetadata(schema.customMetadataLength(), schema::customMetadata);
    IntStream.range(0, schema.fieldsLength()).forEach(i -> measure.addField(schema.fields(i), 0));
    return MessageSerializer.deserializeSchema(message).getFields().stream()
        .map(UploadedColumn::new)
        .toList();
  }

  private void addField(Field field, int depth) {
    addText(field.nameAsByteBuffer());
    addMetadata(field.customMetadataLength(), field::customMetadata);
    int children = field.typeType() == Type.FixedSizeList ? 1 : 0;
    if (field.childrenLength() != children
        || field.typeType() == Type.Union
        || field.dictionary() != null
        || depth > DEEPEST) {
      throw new IllegalArgumentException(
          "column "
              + Messages.quote(String.valueOf(field.name()))
              + " is nested or has a dictionary. Send numbers, text, times or fixed-size lists of"
              + " numbers");
    }
    if (field.typeType() == Type.Timestamp) {
      addText(((Timestamp) requireNonNull(field.type(new Timestamp()))).timezoneAsByteBuffer());
    }
    if (children == 1) {
      addField(field.children(0), depth + 1);
    }
  }

  private void addMetadata(int count, IntFunction<KeyValue> entries) {
    for (int i = 0; i < count; i++) {
      addText(entries.apply(i).keyAsByteBuffer());
      addText(entries.apply(i).valueAsByteBuffer());
    }
  }

  private void addText(@Nullable ByteBuffer text) {
    size += ENTRY_BYTES + (text == null ? 0 : text.remaining());
    if (size > LARGEST) {
      throw new IllegalArgumentException("its schema takes more than " + Messages.bytes(LARGEST));
    }
  }
}
