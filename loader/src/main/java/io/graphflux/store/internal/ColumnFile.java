package io.graphflux.store.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * One column as an uncompressed Arrow IPC file. Each record batch but the last has 2^k rows, and is
 * mapped as one chunk.
 */
final class ColumnFile {

  private ColumnFile() {}

  static void write(FileChannel file, String name, ColumnType type, Values values)
      throws IOException {
    IpcFile out = new IpcFile(file, new Schema(List.of(ArrowFields.toField(name, type))));
    for (int chunk = 0; chunk < values.chunkCount(); chunk++) {
      long rows = values.rowsInChunk(chunk);
      List<Region> buffers = values.buffers(chunk);
      IpcHeader header = new IpcHeader(rows);
      ArrowFields.describe(header, type, rows, buffers.get(buffers.size() - 1).size());
      out.add(ByteBuffer.wrap(header.toBytes()), buffers);
    }
    out.finish(null);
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
    for (ArrowBlock block : IpcFile.blocksOf(file)) {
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
}
