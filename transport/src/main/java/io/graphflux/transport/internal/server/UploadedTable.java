package io.graphflux.transport.internal.server;

import io.graphflux.frame.Column;
import io.graphflux.frame.Frame;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.transport.internal.wire.Refusal;
import io.graphflux.transport.internal.wire.SeedTableIpc;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Message;

/**
 * Reads the Arrow IPC stream of a seed table that a client sent. No length in it is believed: all
 * are checked against the bytes that came, before memory is allocated for any column.
 */
public final class UploadedTable {
  private final Region stream;
  private final List<UploadedColumn> columns;
  private final long firstBatch;
  private long rows;

  /** A record batch, whose arrays and buffers its columns take in turn. */
  static final class Batch {
    private final Region message;
    private final IpcHeader header;
    private int array;
    private int buffer;
    private long taken;

    private Batch(Region message) {
      this.message = message;
      header = IpcHeader.parse(message);
      if (header.rows() < 0 || header.rows() > SeedTableIpc.LARGEST) {
        throw new IllegalArgumentException("a record batch has " + header.rows() + " rows");
      }
    }

    int rows() {
      return (int) header.rows();
    }

    long nextArrayLength() {
      return header.arrayLength(Objects.checkIndex(array++, header.arrayCount()));
    }

    Region nextBuffer() {
      Region next = header.buffer(message, Objects.checkIndex(buffer++, header.bufferCount()));
      taken += next.size();
      if (taken > header.bodyLength()) {
        throw new IllegalArgumentException("a record batch's buffers overlap");
      }
      return next;
    }
  }

  private UploadedTable(byte[] body) {
    stream = Space.COLLECTED.allocate(body.length);
    stream.put(0, body);
    if (body.length < IpcFraming.PREFIX || stream.getInt(0) != -1) {
      throw new IllegalArgumentException("it is not an Arrow IPC stream");
    }
    columns = UploadedSchema.columns(envelope(0));
    firstBatch = message(0).size();
  }

  /**
   * Reads a table, and checks that it has this hash.
   *
   * @throws IllegalArgumentException if it has not, or the stream is malformed
   * @throws Refusal if its columns are past the limit
   */
  public static SeedTable read(byte[] body, String hash) {
    SeedTable table;
    try {
      table = SeedTable.of(new UploadedTable(body).frame());
    } catch (Refusal e) {
      throw e;
    } catch (RuntimeException e) {
      // Arrow Java meets a damaged flatbuffer with exceptions of every kind.
      String cause =
          e instanceof IllegalArgumentException ? Messages.clause(e) : "it is damaged or cut short";
      throw new IllegalArgumentException("The table cannot be read: " + cause + ".", e);
    }
    if (!table.hash().equals(hash)) {
      throw new IllegalArgumentException(
          "The table's hash is " + table.hash() + ", not " + Messages.quote(hash) + ".");
    }
    return table;
  }

  private Frame frame() {
    forEachBatch(
        batch -> {
          columns.forEach(column -> column.measure(batch));
          rows += batch.rows();
          if (rows > SeedTableIpc.LARGEST
              || columns.stream().mapToLong(column -> column.size(rows)).sum()
                  > SeedTableIpc.LARGEST) {
            throw Refusal.tooLarge(SeedTableIpc.LIMIT);
          }
        });
    Map<String, Column> frame = new HashMap<>();
    for (UploadedColumn column : columns) {
      if (frame.put(column.name(), column.allocate((int) rows)) != null) {
        throw new IllegalArgumentException(
            "two columns are called " + Messages.quote(column.name()));
      }
    }
    forEachBatch(batch -> columns.forEach(column -> column.copy(batch)));
    return Frame.of(rows, frame);
  }

  /** A stream ends with a message of no length, or just ends. */
  private void forEachBatch(Consumer<Batch> action) {
    for (long at = firstBatch; at < stream.size() && stream.getInt(at + Integer.BYTES) != 0; ) {
      Region message = message(at);
      action.accept(new Batch(message));
      at += message.size();
    }
  }

  private Region message(long at) {
    Region body =
        stream.slice(at + IpcFraming.PREFIX + flatbuffer(at).size(), envelope(at).bodyLength());
    return stream.slice(at, IpcFraming.PREFIX + flatbuffer(at).size() + body.size());
  }

  private Message envelope(long at) {
    return Message.getRootAsMessage(flatbuffer(at).buffer());
  }

  private Region flatbuffer(long at) {
    return stream.slice(at + IpcFraming.PREFIX, stream.getInt(at + Integer.BYTES));
  }
}
