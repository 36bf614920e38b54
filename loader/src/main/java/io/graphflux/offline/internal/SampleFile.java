package io.graphflux.offline.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Crc32c;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.IpcFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.jspecify.annotations.Nullable;

/**
 * Samples as an Arrow IPC file, a record batch each. The manifest holds the footer's checksum, and
 * the footer each record batch's, so no length is believed before it has been checked.
 */
public final class SampleFile {

  private static final String CHECKSUMS = "graphflux.crc32c";
  private static final int DIGITS = 2 * Integer.BYTES;

  private final Path path;
  private final List<ArrowBlock> blocks;
  private final String checksums;

  /**
   * What a manifest says of a file.
   *
   * @param footerBytes from the start of the footer to the end of the file
   */
  public record Receipt(
      @Json.Count long bytes, @Json.Count(256 << 20) int footerBytes, String footerCrc32c)
      implements Serializable {}

  private SampleFile(Path path, List<ArrowBlock> blocks, String checksums) {
    this.path = path;
    this.blocks = blocks;
    this.checksums = checksums;
  }

  /** Writes one file to a stream, which stays the caller's. */
  public static final class Writer {
    private final IpcFile file;
    private final StringBuilder checksums = new StringBuilder();

    public Writer(OutputStream out, SampleSchema schema) throws IOException {
      file = new IpcFile(Channels.newChannel(out), IpcFraming.parseSchema(schema.message()));
    }

    /** The caller keeps the sample open meanwhile. */
    public void add(SampleBlock sample) throws IOException {
      Region message = sample.message();
      int header = IpcFraming.PREFIX + message.getInt(Integer.BYTES);
      checksums.append(HexFormat.of().toHexDigits(Crc32c.of(message.buffer())));
      file.add(
          message.slice(0, header).buffer(),
          List.of(message.slice(header, message.size() - header)));
    }

    public Receipt finish() throws IOException {
      ByteBuffer tail = file.finish(Map.of(CHECKSUMS, checksums.toString()));
      return new Receipt(
          file.size(), tail.remaining(), HexFormat.of().toHexDigits(Crc32c.of(tail)));
    }
  }

  /** Reads the footer of a file that should hold so many samples. */
  public static SampleFile open(Path path, Receipt receipt, long count) {
    try {
      long size = Files.size(path);
      if (size != receipt.bytes || size < receipt.footerBytes) {
        throw new IllegalArgumentException(
            "it has " + Messages.count(size) + " bytes, not " + Messages.count(receipt.bytes));
      }
      ByteBuffer tail = ByteBuffer.allocate(receipt.footerBytes);
      read(path, size - receipt.footerBytes, tail);
      if (Crc32c.of(tail.duplicate()) != HexFormat.fromHexDigits(receipt.footerCrc32c)) {
        throw new IllegalArgumentException("its footer does not match its checksum");
      }
      ArrowFooter footer = new ArrowFooter(Footer.getRootAsFooter(tail));
      String checksums = footer.getMetaData().getOrDefault(CHECKSUMS, "");
      if (footer.getRecordBatches().size() != count || checksums.length() != count * DIGITS) {
        throw new IllegalArgumentException("it does not hold " + count + " batches");
      }
      return new SampleFile(path, footer.getRecordBatches(), checksums);
    } catch (IllegalArgumentException | IndexOutOfBoundsException | IOException e) {
      throw damaged(path, e);
    }
  }

  /** The file's nth sample, once it has passed {@code check}, or null if it was given no block. */
  public @Nullable SampleBlock sample(
      int nth, SampleSchema schema, Reservation reservation, Consumer<SampleBlock> check) {
    ArrowBlock place = blocks.get(nth);
    Block block = reservation.reserve(place.getMetadataLength() + place.getBodyLength());
    if (block == null || !block.lifetime().tryPin()) {
      return null;
    }
    try {
      read(path, place.getOffset(), block.region().buffer());
      if (Crc32c.of(block.region().buffer())
          != HexFormat.fromHexDigits(checksums, nth * DIGITS, (nth + 1) * DIGITS)) {
        throw new IllegalArgumentException(
            "its record batch " + nth + " does not match its checksum");
      }
      SampleBlock sample = SampleBlock.read(schema, block.region(), block.lifetime());
      check.accept(sample);
      return sample;
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | IOException e) {
      throw damaged(path, e);
    } finally {
      block.lifetime().unpin();
    }
  }

  static GraphFluxException damaged(Object file, Exception cause) {
    return new GraphFluxException(
        (cause instanceof IOException ? "Cannot read " + file : file + " is damaged")
            + ": "
            + Messages.clause(cause)
            + ". Copy it again, or delete its epoch's folder and write that epoch again.",
        cause);
  }

  /** Opens the file each time, since an epoch may have more files than a process may hold open. */
  private static void read(Path path, long position, ByteBuffer target) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      Disk.read(file, position, target);
    }
  }
}
