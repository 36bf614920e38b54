package io.graphflux.transport.internal.wire;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.IpcFraming;
import io.graphflux.memory.internal.IpcHeader;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A seed table as an Arrow IPC stream. Columns are laid out as in a store, but for times, which are
 * Arrow's timestamps so that they keep their unit.
 */
public final class SeedTableIpc {
  /** The most that a table takes, both as a stream and as columns. */
  public static final int LARGEST = 256 << 20;

  public static final int MOST_COLUMNS = 1024;
  public static final String LIMIT =
      "A seed table for workers takes at most "
          + Messages.bytes(LARGEST)
          + ", in at most "
          + Messages.count(MOST_COLUMNS)
          + " columns. Divide it, or store the seeds as a split.";

  private final SeedTable table;
  private final byte[] schema;
  private final IpcHeader header;
  private final int size;

  /**
   * Lays a table out, and copies nothing yet.
   *
   * @throws IllegalArgumentException if it is past the limit
   */
  public SeedTableIpc(SeedTable table) {
    this.table = table;
    Frame frame = table.frame();
    List<Field> fields = new ArrayList<>();
    header = new IpcHeader(frame.length());
    frame
        .columns()
        .forEach(
            (name, column) -> {
              fields.add(field(name, column.type()));
              ArrowFields.describe(header, column.type(), frame.length(), textBytes(column));
            });
    schema = IpcFraming.schemaMessage(new Schema(fields), 0);
    long whole =
        (long) schema.length + header.toBytes().length + header.bodyLength() + IpcFraming.PREFIX;
    if (whole > LARGEST || fields.size() > MOST_COLUMNS) {
      throw new SettingException(PlanKey.SEED_TABLE + ": " + LIMIT);
    }
    size = (int) whole;
  }

  public String hash() {
    return table.hash();
  }

  /** The stream, of one record batch. */
  public byte[] toBytes() {
    ByteBuffer stream = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    stream.put(schema).put(header.toBytes());
    for (Column column : table.frame().columns().values()) {
      Values values = column.values();
      if (values instanceof Rows rows) {
        IntStream.range(0, rows.chunkCount())
            .forEach(chunk -> stream.put(rows.chunk(chunk).buffer()));
      } else {
        putTexts(values, stream);
      }
      pad(stream);
    }
    return stream.put(IpcFraming.endOfStream()).array();
  }

  private static void putTexts(Values texts, ByteBuffer stream) {
    int offsets = stream.position();
    int start = offsets + (int) IpcFraming.align(Texts.offsetBytes(texts.count()));
    stream.position(start);
    for (int row = 0; row < texts.count(); row++) {
      stream.put(texts.row(row).buffer());
      stream.putInt(offsets + (row + 1) * Integer.BYTES, stream.position() - start);
    }
  }

  private static void pad(ByteBuffer stream) {
    stream.position((int) IpcFraming.align(stream.position()));
  }

  private static long textBytes(Column column) {
    return column.values() instanceof Texts texts
        ? LongStream.range(0, texts.count()).map(row -> texts.row(row).size()).sum()
        : 0;
  }

  private static Field field(String name, ColumnType type) {
    return type.timeUnit()
        .map(
            unit ->
                Field.notNullable(
                    name, new ArrowType.Timestamp(arrowUnit(TimeUnits.name(unit)), "UTC")))
        .orElseGet(() -> ArrowFields.toField(name, type));
  }

  private static TimeUnit arrowUnit(String name) {
    return switch (name) {
      case "s" -> TimeUnit.SECOND;
      case "ms" -> TimeUnit.MILLISECOND;
      case "us" -> TimeUnit.MICROSECOND;
      default -> TimeUnit.NANOSECOND;
    };
  }
}
