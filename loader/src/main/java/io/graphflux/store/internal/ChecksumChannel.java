package io.graphflux.store.internal;

import io.graphflux.internal.Crc32c;
import io.graphflux.memory.internal.BlockChecks;
import io.graphflux.memory.internal.IntList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.WritableByteChannel;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * Writes a data file block by block, and takes the checksums of what it writes: one for each block
 * of the record batches, and one for all that lies before and after those.
 */
final class ChecksumChannel implements WritableByteChannel {
  private final WritableByteChannel file;
  private final ByteBuffer block = ByteBuffer.allocate(BlockChecks.BLOCK_BYTES);
  private final IntList blocks = new IntList();
  private final CRC32C ends = new CRC32C();
  private long size;
  private long headEnd = -1;
  private long tailStart = -1;

  ChecksumChannel(WritableByteChannel file) {
    this.file = file;
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int length = Math.min(bytes.remaining(), block.remaining());
    block.put(bytes.slice(bytes.position(), length));
    bytes.position(bytes.position() + length);
    if (!block.hasRemaining()) {
      endBlock();
    }
    return length;
  }

  /** What follows is a record batch, which starts a block of its own. */
  void startRecordBatch() throws IOException {
    endBlock();
    headEnd = headEnd < 0 ? size : headEnd;
  }

  /** Ends the last record batch, and gives the checksums of all blocks as little-endian int32. */
  byte[] startTail() throws IOException {
    endBlock();
    tailStart = size;
    ByteBuffer all =
        ByteBuffer.allocate(blocks.size() * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    all.asIntBuffer().put(blocks.toArray());
    return all.array();
  }

  FileReceipt finish() throws IOException {
    endBlock();
    return new FileReceipt(
        size,
        (int) headEnd,
        (int) (size - tailStart),
        HexFormat.of().toHexDigits((int) ends.getValue()));
  }

  private void endBlock() throws IOException {
    int length = block.position();
    if (headEnd < 0 || tailStart >= 0) {
      ends.update(block.array(), 0, length);
    } else if (length > 0) {
      blocks.add(Crc32c.of(block.array(), 0, length));
    }
    size += length;
    Disk.write(file, block.flip());
    block.clear();
  }

  @Override
  public boolean isOpen() {
    return file.isOpen();
  }

  /** The file stays its owner's. */
  @Override
  public void close() {}
}
