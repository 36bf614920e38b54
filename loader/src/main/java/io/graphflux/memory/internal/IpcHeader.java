package io.graphflux.memory.internal;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;

/**
 * The header of an Arrow record batch with no nulls and no compression: the length of each array,
 * depth first, and where each buffer lies in the body.
 */
public final class IpcHeader {
  private final long rows;
  private final LongList arrayLengths = new LongList();
  private final LongList bufferOffsets = new LongList();
  private final LongList bufferLengths = new LongList();
  private long bodyLength;

  public IpcHeader(long rows) {
    this.rows = rows;
  }

  /**
   * Reads the header at the start of a whole message, and checks that its buffers lie inside it.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public static IpcHeader parse(Region message) {
    try {
      ByteBuffer flatbuffer = IpcFraming.unframe(message.buffer());
      long bodyLength = message.size() - IpcFraming.PREFIX - flatbuffer.remaining();
      Message envelope = Message.getRootAsMessage(flatbuffer);
      if (envelope.headerType() != MessageHeader.RecordBatch
          || envelope.bodyLength() != bodyLength) {
        throw new IllegalArgumentException("it is not one whole record batch");
      }
      RecordBatch batch = (RecordBatch) envelope.header(new RecordBatch());
      if (batch == null || batch.compression() != null) {
        throw new IllegalArgumentException("it is not an uncompressed record batch");
      }
      return read(batch, bodyLength);
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a record batch's header points outside the message", e);
    }
  }

  private static IpcHeader read(RecordBatch batch, long bodyLength) {
    IpcHeader header = new IpcHeader(batch.length());
    header.bodyLength = bodyLength;
    for (int i = 0; i < batch.nodesLength(); i++) {
      header.arrayLengths.add(batch.nodes(i).length());
    }
    for (int i = 0; i < batch.buffersLength(); i++) {
      Buffer buffer = batch.buffers(i);
      header.bufferOffsets.add(
          Objects.checkFromIndexSize(buffer.offset(), buffer.length(), bodyLength));
      header.bufferLengths.add(buffer.length());
    }
    return header;
  }

  /** Adds an array, and the empty validity buffer that comes before its other buffers. */
  public void addArray(long length) {
    arrayLengths.add(length);
    addBuffer(0);
  }

  /** Adds a buffer at the next aligned place. */
  public void addBuffer(long length) {
    bufferOffsets.add(bodyLength);
    bufferLengths.add(length);
    bodyLength += IpcFraming.align(length);
  }

  public long rows() {
    return rows;
  }

  public int arrayCount() {
    return arrayLengths.size();
  }

  public long arrayLength(int array) {
    return arrayLengths.get(array);
  }

  public int bufferCount() {
    return bufferOffsets.size();
  }

  public long bodyLength() {
    return bodyLength;
  }

  /** One buffer of the message that this header starts. */
  public Region buffer(Region message, int buffer) {
    return message.slice(start(message, buffer), bufferLengths.get(buffer));
  }

  /** Clears the bytes between the buffers of the message that this header starts. */
  public void zeroPadding(Region message) {
    for (int i = 0; i < bufferCount(); i++) {
      long length = bufferLengths.get(i);
      message.zero(start(message, i) + length, IpcFraming.align(length) - length);
    }
  }

  /** The framed header, for a 64-byte aligned position. */
  public byte[] toBytes() {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    RecordBatch.startNodesVector(builder, arrayCount());
    for (int i = arrayCount() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, arrayLengths.get(i), 0);
    }
    int nodes = builder.endVector();
    RecordBatch.startBuffersVector(builder, bufferCount());
    for (int i = bufferCount() - 1; i >= 0; i--) {
      Buffer.createBuffer(builder, bufferOffsets.get(i), bufferLengths.get(i));
    }
    int buffers = builder.endVector();
    RecordBatch.startRecordBatch(builder);
    RecordBatch.addLength(builder, rows);
    RecordBatch.addNodes(builder, nodes);
    RecordBatch.addBuffers(builder, buffers);
    return IpcFraming.frame(
        builder, MessageHeader.RecordBatch, RecordBatch.endRecordBatch(builder), bodyLength, 0);
  }

  private long start(Region message, int buffer) {
    return message.size() - bodyLength + bufferOffsets.get(buffer);
  }
}
