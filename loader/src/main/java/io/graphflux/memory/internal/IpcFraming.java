package io.graphflux.memory.internal;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The envelope of an Arrow IPC message, padded so that the body after it is 64-byte aligned.
 *
 * <pre>
 * | 0xFFFFFFFF | int32 length | flatbuffer, then zeros: length bytes | body ...
 * </pre>
 */
public final class IpcFraming {
  public static final int ALIGNMENT = 64;
  public static final int PREFIX = 8;

  private static final int CONTINUATION = -1;

  private IpcFraming() {}

  public static long align(long size) {
    return (size + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** The message that ends a stream. */
  public static byte[] endOfStream() {
    return envelope(PREFIX).array();
  }

  /** A schema message that will be written after {@code position} bytes. */
  public static byte[] schemaMessage(Schema schema, int position) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    return frame(builder, MessageHeader.Schema, schema.getSchema(builder), 0, position);
  }

  /**
   * Reads what {@link #schemaMessage} gave.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static Schema parseSchema(byte[] message) {
    try {
      Message envelope = Message.getRootAsMessage(unframe(ByteBuffer.wrap(message)));
      return MessageSerializer.deserializeSchema(envelope);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      // Arrow Java verifies no flatbuffer: it follows offsets in circles, and allocates any length.
      throw new IllegalArgumentException("its schema is not valid Arrow", e);
    }
  }

  static byte[] frame(
      FlatBufferBuilder builder, byte headerType, int header, long bodyLength, int position) {
    Message.startMessage(builder);
    Message.addVersion(builder, MetadataVersion.V5);
    Message.addHeaderType(builder, headerType);
    Message.addHeader(builder, header);
    Message.addBodyLength(builder, bodyLength);
    builder.finish(Message.endMessage(builder));
    ByteBuffer flatbuffer = builder.dataBuffer();
    return envelope((int) align((long) position + PREFIX + flatbuffer.remaining()) - position)
        .put(flatbuffer)
        .array();
  }

  /** The flatbuffer of the message that starts {@code bytes}, with its padding. */
  static ByteBuffer unframe(ByteBuffer bytes) {
    ByteBuffer message = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
    if (message.getInt(0) != CONTINUATION) {
      throw new IllegalArgumentException("it does not start with an Arrow message");
    }
    return message.slice(PREFIX, message.getInt(Integer.BYTES));
  }

  private static ByteBuffer envelope(int size) {
    return ByteBuffer.allocate(size)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(CONTINUATION)
        .putInt(size - PREFIX);
  }
}
