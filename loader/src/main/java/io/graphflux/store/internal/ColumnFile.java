package io.graphflux.store.internal;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.BlockChecks;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One column as an uncompressed Arrow IPC file. Each record batch but the last has 2^k rows, and is
 * mapped as one chunk. The footer has a checksum for each block of the record batches.
 */
record ColumnFile(List<Region> messages, BlockChecks checks) {
  private static final String CHECKSUMS = "graphflux.block_crc32c";

  static FileReceipt write(FileChannel file, String name, ColumnType type, Values values)
      throws IOException {
    ChecksumChannel channel = new ChecksumChannel(file);
    IpcFile out = new IpcFile(channel, new Schema(List.of(ArrowFields.toField(name, type))));
    for (int chunk = 0; chunk < values.chunkCount(); chunk++) {
      long rows = values.rowsInChunk(chunk);
      List<Region> buffers = values.buffers(chunk);
      IpcHeader header = new IpcHeader(rows);
      ArrowFields.describe(header, type, rows, buffers.get(buffers.size() - 1).size());
      channel.startRecordBatch();
      out.add(ByteBuffer.wrap(header.toBytes()), buffers);
    }
    out.finish(Map.of(CHECKSUMS, Base64.getEncoder().encodeToString(channel.startTail())));
    return channel.finish();
  }

  /**
   * Maps a file, of which only the ends and the headers are read.
   *
   * @param receipt null for a file of an older store
   * @throws IllegalArgumentException if they are wrong
   */
  static ColumnFile map(
      Arena arena, FileChannel file, @Nullable FileReceipt receipt, BlockChecks.Owner owner)
      throws IOException {
    ByteBuffer tail = receipt == null ? IpcFile.tailOf(file) : receipt.checkedTail(file);
    Footer footer = IpcFile.footerIn(tail);
    List<ArrowBlock> batches = IpcFile.blocksOf(footer, file.size() - tail.remaining());
    List<Region> messages = new ArrayList<>();
    for (ArrowBlock batch : batches) {
      messages.add(
          arena.map(
              file,
              FileChannel.MapMode.READ_ONLY,
              batch.getOffset(),
              batch.getMetadataLength() + batch.getBodyLength()));
    }
    BlockChecks checks =
        new BlockChecks(messages, receipt == null ? new int[0] : checksumsIn(footer), owner);
    for (int i = 0; i < batches.size(); i++) {
      checks.checkHeader(i, batches.get(i).getMetadataLength());
    }
    return new ColumnFile(messages, checks);
  }

  private static int[] checksumsIn(Footer footer) {
    for (int i = 0; i < footer.customMetadataLength(); i++) {
      if (CHECKSUMS.equals(footer.customMetadata(i).key())) {
        ByteBuffer bytes = Base64.getDecoder().decode(footer.customMetadata(i).valueAsByteBuffer());
        int[] checksums = new int[bytes.remaining() / Integer.BYTES];
        bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(checksums);
        return checksums;
      }
    }
    throw new IllegalArgumentException("it has no checksums");
  }

  /**
   * Views the file as {@code count} rows of a type.
   *
   * @throws IllegalArgumentException if it does not hold them
   */
  Values values(ColumnType type, long count) {
    List<Region> offsets = new ArrayList<>();
    List<Region> values = new ArrayList<>();
    long firstRows = 0;
    int buffers = ArrowFields.bufferCount(type);
    for (Region message : messages) {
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
        ? new Texts(offsets, values, count, shift, checks)
        : Rows.mapped(values, count, type.rowBytes(), shift, checks);
  }

  /**
   * Views some rows of a shared file, which has one record batch of numbers.
   *
   * @throws IllegalArgumentException if it does not hold them
   */
  Values part(ColumnType type, long first, long count) {
    if (messages.size() != 1 || type.element() == ElementType.TEXT) {
      throw new IllegalArgumentException("it is not a shared file of " + type);
    }
    long rows = IpcHeader.parse(messages.get(0)).rows();
    if (first + count > rows) {
      throw new IllegalArgumentException("it does not hold " + (first + count) + " rows");
    }
    return ((Rows) values(type, rows)).mappedPart(first, count);
  }
}
