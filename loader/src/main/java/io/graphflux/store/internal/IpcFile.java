package io.graphflux.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.flatbuffers.FlatBufferBuilder;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.Region;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow IPC file around record batches that are laid out already. An instance writes one.
 *
 * <pre>
 * | ARROW1 00 | schema | record batch ... | end of stream | footer | int32 footer size | ARROW1 |
 * </pre>
 */
public final class IpcFile {
  private static final byte[] MAGIC = "ARROW1".getBytes(UTF_8);
  private static final int LEAD = 8;
  private static final int TRAIL = Integer.BYTES + MAGIC.length;
  private static final int LARGEST_FOOTER = 16 << 20;

  private final WritableByteChannel out;
  private final Schema schema;
  private final List<ArrowBlock> blocks = new ArrayList<>();
  private long size;

  /** Starts a file on a channel, which stays the caller's. */
  public IpcFile(WritableByteChannel out, Schema schema) throws IOException {
    this.out = out;
    this.schema = schema;
    write(ByteBuffer.wrap(Arrays.copyOf(MAGIC, LEAD)));
    write(ByteBuffer.wrap(IpcFraming.schemaMessage(schema, LEAD)));
  }

  /** Adds a record batch: its header, and then the pieces of its body, each of which is padded. */
  public void add(ByteBuffer header, List<Region> body) throws IOException {
    long start = size;
    int headerLength = header.remaining();
    write(header);
    for (Region piece : body) {
      write(piece.buffer());
      write(ByteBuffer.allocate((int) (IpcFraming.align(piece.size()) - piece.size())));
    }
    blocks.add(new ArrowBlock(start, headerLength, size - start - headerLength));
  }

  /** Ends the file with any metadata in its footer, and gives its bytes from the footer on. */
  public ByteBuffer finish(@Nullable Map<String, String> metadata) throws IOException {
    write(ByteBuffer.wrap(IpcFraming.endOfStream()));
    FlatBufferBuilder builder = new FlatBufferBuilder();
    builder.finish(new ArrowFooter(schema, List.of(), blocks, metadata).writeTo(builder));
    byte[] footer = builder.sizedByteArray();
    ByteBuffer tail =
        littleEndian(footer.length + TRAIL).put(footer).putInt(footer.length).put(MAGIC).flip();
    write(tail.duplicate());
    return tail;
  }

  /** The bytes written so far. */
  public long size() {
    return size;
  }

  private void write(ByteBuffer bytes) throws IOException {
    size += bytes.remaining();
    Disk.write(out, bytes);
  }

  /**
   * A file's bytes from its footer on.
   *
   * @throws IllegalArgumentException if it has no footer
   */
  static ByteBuffer tailOf(FileChannel file) throws IOException {
    long size = file.size();
    ByteBuffer magic = ByteBuffer.wrap(MAGIC);
    if (size < LEAD + TRAIL
        || !read(file, 0, MAGIC.length).equals(magic)
        || !read(file, size - MAGIC.length, MAGIC.length).equals(magic)) {
      throw new IllegalArgumentException("it is cut short, or is not an Arrow file");
    }
    int footerSize = read(file, size - TRAIL, Integer.BYTES).getInt();
    if (footerSize < 0 || footerSize >= Math.min(LARGEST_FOOTER, size - TRAIL)) {
      throw outside(null);
    }
    return read(file, size - TRAIL - footerSize, footerSize + TRAIL);
  }

  /** The footer in the last bytes of a file. */
  static Footer footerIn(ByteBuffer tail) {
    try {
      int end = tail.limit() - TRAIL;
      int footerSize = tail.getInt(end);
      return Footer.getRootAsFooter(tail.slice(end - footerSize, footerSize));
    } catch (IndexOutOfBoundsException e) {
      throw outside(e);
    }
  }

  /**
   * Where a file's record batches lie, by its footer.
   *
   * @throws IllegalArgumentException unless they lie before the tail, one after the other
   */
  static List<ArrowBlock> blocksOf(Footer footer, long tailStart) {
    try {
      List<ArrowBlock> blocks = new ArrayList<>();
      long end = LEAD;
      for (int i = 0; i < footer.recordBatchesLength(); i++) {
        var block = footer.recordBatches(i);
        long length = block.metaDataLength() + block.bodyLength();
        Objects.checkIndex(length - 1, Region.LARGEST);
        Objects.checkFromIndexSize(block.offset() - end, length, tailStart - end);
        blocks.add(new ArrowBlock(block.offset(), block.metaDataLength(), block.bodyLength()));
        end = block.offset() + length;
      }
      return blocks;
    } catch (IndexOutOfBoundsException e) {
      throw outside(e);
    }
  }

  private static IllegalArgumentException outside(@Nullable Throwable cause) {
    return new IllegalArgumentException("its footer points outside the file", cause);
  }

  static ByteBuffer read(FileChannel file, long position, int size) throws IOException {
    return Disk.read(file, position, littleEndian(size));
  }

  private static ByteBuffer littleEndian(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
