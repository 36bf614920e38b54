package io.graphflux.files.internal.columnar;

import com.google.flatbuffers.Table;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.SeekableReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Arrow's readers, made to take decimals of 32 and 64 bits, for which its Java refuses a whole
 * file. Such a type is disguised while the schema is parsed, and then read as its integers.
 */
final class SmallDecimals {
  /** In the metadata of a field of integers that are a decimal's. */
  static final String SCALE = "graphflux.scale";

  private SmallDecimals() {}

  static ArrowReader fileReader(FileChannel file, BufferAllocator allocator) {
    SeekableReadChannel channel =
        new SeekableReadChannel(file) {
          private int reads;

          /** The reader asks for the footer's length, and then for the footer. */
          @Override
          public int readFully(ByteBuffer buffer) throws IOException {
            int count = super.readFully(buffer);
            if (++reads == 2) {
              disguise(Footer.getRootAsFooter(buffer.duplicate().flip()).schema());
            }
            return count;
          }
        };
    return new ArrowFileReader(channel, allocator, CommonsCompressionFactory.INSTANCE) {
      @Override
      protected Schema readSchema() throws IOException {
        return asIntegers(super.readSchema());
      }
    };
  }

  static ArrowReader streamReader(FileChannel file, BufferAllocator allocator) {
    MessageChannelReader messages =
        new MessageChannelReader(new ReadChannel(file), allocator) {
          @Override
          public @Nullable MessageResult readNext() throws IOException {
            MessageResult next = super.readNext();
            if (next != null && next.getMessage().headerType() == MessageHeader.Schema) {
              disguise(
                  (org.apache.arrow.flatbuf.Schema)
                      next.getMessage().header(new org.apache.arrow.flatbuf.Schema()));
            }
            return next;
          }
        };
    return new ArrowStreamReader(messages, allocator, CommonsCompressionFactory.INSTANCE) {
      @Override
      protected Schema readSchema() throws IOException {
        return asIntegers(super.readSchema());
      }
    };
  }

  private static void disguise(org.apache.arrow.flatbuf.Schema schema) {
    IntStream.range(0, schema.fieldsLength()).forEach(i -> disguise(schema.fields(i)));
  }

  private static void disguise(org.apache.arrow.flatbuf.Field field) {
    if (field.typeType() == Type.Decimal) {
      ((DecimalType) field.type(new DecimalType())).disguise();
    }
    IntStream.range(0, field.childrenLength()).forEach(i -> disguise(field.children(i)));
  }

  private static Schema asIntegers(Schema schema) {
    return new Schema(
        schema.getFields().stream().map(SmallDecimals::asIntegers).toList(),
        schema.getCustomMetadata());
  }

  private static Field asIntegers(Field field) {
    FieldType type =
        field.getType() instanceof ArrowType.Decimal decimal && decimal.getPrecision() < 0
            ? new FieldType(
                field.isNullable(),
                new ArrowType.Int(-decimal.getPrecision(), true),
                field.getDictionary(),
                Map.of(SCALE, Integer.toString(decimal.getScale())))
            : field.getFieldType();
    return new Field(
        field.getName(),
        type,
        field.getChildren().stream().map(SmallDecimals::asIntegers).toList());
  }

  /** The table {@code Decimal} of Arrow's Schema.fbs. */
  private static final class DecimalType extends Table {
    private static final int PRECISION = 4;
    private static final int BIT_WIDTH = 8;

    /** Says 128 bits, and keeps the true width as a negative precision. */
    void disguise() {
      int bits = __offset(BIT_WIDTH) == 0 ? 128 : bb.getInt(bb_pos + __offset(BIT_WIDTH));
      if (bits <= Long.SIZE && __offset(PRECISION) != 0) {
        bb.putInt(bb_pos + __offset(BIT_WIDTH), 128).putInt(bb_pos + __offset(PRECISION), -bits);
      }
    }
  }
}
