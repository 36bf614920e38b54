package io.graphflux.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * One column as an uncompressed Arrow IPC file. Each record batch but the last has 2^k rows, and is
 * mapped as one chunk.
 *
 * <pre>
 * | ARROW1 00 | schema | record batch ... | end of stream | footer | int32 footer size | ARROW1 |
 * </pre>
 */
final class ColumnFile {
  private static final byte[] MAGIC = "ARROW1".getBytes(UTF_8);
  private static final int LEAD = 8;
  private static final int TRAIL = Integer.BYTES + MAGIC.length;
  private static final int LARGEST_FOOTER = 16 << 20;

  private ColumnFile() {}

  static void write(FileChannel file, String name, ColumnType type, Values values)
      throws IOException {
    Schema schema = new Schema(List.of(ArrowFields.toField(name, type)));
    write(file, ByteBuffer.wrap(Arrays.copyOf(MAGIC, LEAD)));
    write(file, ByteBuffer.wrap(IpcFraming.schemaMessage(schema, LEAD)));
    List<ArrowBlock> blocks = new ArrayList<>();
    for (int chunk = 0; chunk < values.chunkCount(); chunk++) {
      blocks.add(writeBatch(file, type, values.rowsInChunk(chunk), values.buffers(chunk)));
    }
    write(file, ByteBuffer.wrap(IpcFraming.endOfStream()));
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.finish(new ArrowFooter(schema, List.of(), blocks).writeTo(builder));
    int footerSize = builder.dataBuffer().remaining();
    write(file, builder.dataBuffer());
    write(
        file,
        ByteBuffer.allocate(TRAIL)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(footerSize)
            .put(MAGIC)
            .flip());
  }

  private static ArrowBlock writeBatch(
      FileChannel file, ColumnType type, long rows, List<Region> buffers) throws IOException {
    IpcHeader header = new IpcHeader(rows);
    ArrowFields.describe(header, type, rows, buffers.get(buffers.size() - 1).size());
    byte[] headerBytes = header.toBytes();
    ArrowBlock block = new ArrowBlock(file.position(), headerBytes.length, header.bodyLength());
    write(file, ByteBuffer.wrap(headerBytes));
    for (Region buffer : buffers) {
      write(file, buffer.buffer());
      write(file, ByteBuffer.allocate((int) (IpcFraming.align(buffer.size()) - buffer.size())));
    }
    return block;
  }

  static void write(FileChannel file, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  /**
   * Maps a file that should hold {@code count} rows of a type. Only its headers are read.
   *
   * @throws IllegalArgumentException if it does not
   */
  static Values map(Arena arena, FileChannel file, ColumnType type, long count) throws IOException {
    List<Region> offsets = new ArrayList<>();
    List<Region> values = new ArrayList<>();
    long firstRows = 0;
    int buffers = ArrowFields.bufferCount(type);
    for (ArrowBlock block : readBlocks(file)) {
      Region message =
          arena.map(
              file,
              FileChannel.MapMode.READ_ONLY,
              block.getOffset(),
              block.getMetadataLength() + block.getBodyLength());
      IpcHeader header = IpcHeader.parse(message);
      if (header.bufferCount() != buffers) {
        throw new IllegalArgumentException("it does not hold " + type);
      }
      firstRows = values.isEmpty() ? header.rows() : firstRows;
      offsets.add(header.buffer(message, buffers - 2));
      values.add(header.buffer(message, buffers - 1));
    }
    int shift = Long.SIZE - Long.numberOfLeadingZeros(Math.max(0, firstRows - 1));
    if (shift > Integer.SIZE || (count - 1) >> shift >= values.size()) {
      throw new IllegalArgumentException("it does not hold " + count + " rows");
    }
    return type.element() == ElementType.TEXT
        ? new Texts(offsets, values, count, shift)
        : Rows.mapped(values, count, type.rowBytes(), shift);
  }

  private static List<ArrowBlock> readBlocks(FileChannel file) throws IOException {
    long size = file.size();
    ByteBuffer magic = ByteBuffer.wrap(MAGIC);
    if (size < LEAD + TRAIL
        || !read(file, 0, MAGIC.length).equals(magic)
        || !read(file, size - MAGIC.length, MAGIC.length).equals(magic)) {
      throw new IllegalArgumentException("it is cut short, or is not an Arrow file");
    }
    try {
      int footerSize = read(file, size - TRAIL, Integer.BYTES).getInt();
      Objects.checkIndex(footerSize, Math.min(LARGEST_FOOTER, size - TRAIL));
      long footerStart = size - TRAIL - footerSize;
      Footer footer = Footer.getRootAsFooter(read(file, footerStart, footerSize));
      List<ArrowBlock> blocks = new ArrayList<>();
      long end = LEAD;
      for (int i = 0; i < footer.recordBatchesLength(); i++) {
        var block = footer.recordBatches(i);
        long length = block.metaDataLength() + block.bodyLength();
        Objects.checkIndex(length - 1, Region.LARGEST);
        Objects.checkFromIndexSize(block.offset() - end, length, footerStart - end);
        blocks.add(new ArrowBlock(block.offset(), block.metaDataLength(), block.bodyLength()));
        end = block.offset() + length;
      }
      return blocks;
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("its footer points outside the file", e);
    }
  }

  private static ByteBuffer read(FileChannel file, long position, int size) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    while (bytes.hasRemaining()) {
      if (file.read(bytes, position + bytes.position()) < 0) {
        throw new EOFException("it is cut short");
      }
    }
    return bytes.flip();
  }
}
