package io.graphflux.sample.internal.block;

import io.graphflux.draw.internal.Content;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.util.List;

/**
 * Where each field lies in a sample's block. The block is one Arrow IPC record batch of one row,
 * and each of its columns is a list. Buffers are 64-byte aligned, and padding is zero.
 *
 * <pre>
 * | header | field 0: list offsets {0, rows} | values | field 1: list offsets | text offsets | bytes | ...
 * </pre>
 */
final class SampleLayout {
  private static final int LIST_OFFSET_BYTES = 2 * Integer.BYTES;

  private final List<SampleField> fields;
  private final IpcHeader header;

  /** The header as it is written; empty for one that was read. */
  private final byte[] framed;

  /** For each field, and for one past the last, the index of its first array and first buffer. */
  private final int[] firstArray;

  private final int[] firstBuffer;

  private SampleLayout(SampleSchema schema, IpcHeader header, byte[] framed) {
    this.framed = framed;
    this.header = header;
    fields = schema.fields();
    firstArray = new int[fields.size() + 1];
    firstBuffer = new int[fields.size() + 1];
    for (int i = 0; i < fields.size(); i++) {
      firstArray[i + 1] = firstArray[i] + 1 + ArrowFields.arrayCount(fields.get(i).type());
      firstBuffer[i + 1] = firstBuffer[i] + 2 + ArrowFields.bufferCount(fields.get(i).type());
    }
  }

  /**
   * Lays out a sample with a content for each field.
   *
   * @throws PlanLimitException if the batch is too large, the rows that it leaves out included
   */
  static SampleLayout of(SampleSchema schema, List<Content> contents) {
    IpcHeader header = new IpcHeader(1);
    long leftOut = 0;
    long nodes = 0;
    for (int i = 0; i < contents.size(); i++) {
      SampleField field = schema.fields().get(i);
      Content content = contents.get(i);
      header.addArray(1);
      header.addBuffer(LIST_OFFSET_BYTES);
      ArrowFields.describe(header, field.type(), content.rows(), content.textBytes());
      // A type's n_id comes before its columns.
      nodes = field.name().equals(Names.NODE_ID) ? content.rows() : nodes;
      leftOut +=
          schema.heldOf(field).isPresent() ? (nodes - content.rows()) * field.type().rowBytes() : 0;
    }
    SampleLayout layout = new SampleLayout(schema, header, header.toBytes());
    SampleBlock.checkSize(layout.size() + leftOut);
    return layout;
  }

  /** Reads the layout of a sample that was made elsewhere. */
  static SampleLayout read(SampleSchema schema, Region message) {
    SampleLayout layout = new SampleLayout(schema, IpcHeader.parse(message), new byte[0]);
    int end = schema.fields().size();
    if (layout.header.rows() != 1
        || layout.header.arrayCount() != layout.firstArray[end]
        || layout.header.bufferCount() != layout.firstBuffer[end]) {
      throw new IllegalArgumentException("it does not have the fields of its schema");
    }
    return layout;
  }

  long size() {
    return framed.length + header.bodyLength();
  }

  /** Writes everything but the fields' values. */
  void writeFrame(Region message) {
    message.put(0, framed);
    header.zeroPadding(message);
    for (int i = 0; i < fields.size(); i++) {
      Region offsets = header.buffer(message, firstBuffer[i] + 1);
      offsets.putInt(0, 0);
      offsets.putInt(Integer.BYTES, (int) rows(i));
    }
  }

  /** A field's values, or for text its offsets and then its bytes. */
  List<Region> buffers(Region message, int field) {
    int end = firstBuffer[field + 1];
    Region values = header.buffer(message, end - 1);
    return isText(field) ? List.of(header.buffer(message, end - 2), values) : List.of(values);
  }

  /** A field's values, checked against the sizes of its buffers. */
  Values values(Region message, int field) {
    List<Region> buffers = buffers(message, field);
    long rows = rows(field);
    if (rows < 0 || rows > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a field has " + rows + " rows");
    }
    return isText(field)
        ? Texts.of(buffers.get(0), buffers.get(1), (int) rows)
        : Rows.of(buffers.get(0), rows, fields.get(field).type().rowBytes());
  }

  private long rows(int field) {
    return header.arrayLength(firstArray[field] + 1);
  }

  private boolean isText(int field) {
    return fields.get(field).type().element() == ElementType.TEXT;
  }
}
