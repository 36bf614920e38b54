package io.graphflux.files.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Spill;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.regex.Pattern;

/**
 * Keeps a column that no flag names, in the narrowest of bool, int64, float64 and text that loses
 * nothing of any cell. So {@code 007} makes it text, and a gap among integers makes it float64.
 */
final class PlainReader implements ColumnReader {
  private static final Pattern LEADING_ZERO = Pattern.compile("[-+]?0[0-9].*");
  private static final Pattern BEYOND_DOUBLE = Pattern.compile("[-+]?[0-9]{16,}");

  private final TextTable table;
  private final int column;
  private final Scratch scratch;
  private final Consumer<String> notices;
  private final Spill bytes;
  private final Spill ends;
  private long missing;
  private boolean allBool = true;
  private boolean allInt64 = true;
  private boolean allFloat64 = true;

  PlainReader(TextTable table, int column, Scratch scratch, Consumer<String> notices) {
    this.table = table;
    this.column = column;
    this.scratch = scratch;
    this.notices = notices;
    bytes = new Spill(scratch);
    ends = new Spill(scratch);
    ends.addLong(0);
  }

  @Override
  public void read(Row row) {
    add(row.text(column));
  }

  @Override
  public void addMissing() {
    add("");
  }

  private void add(String cell) {
    bytes.addBytes(cell.getBytes(UTF_8));
    ends.addLong(bytes.byteSize());
    allBool = allBool && (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false"));
    allInt64 = allInt64 && Numbers.isPlainInteger(cell);
    if (Numbers.isMissing(cell)) {
      missing++;
    } else if (allFloat64) {
      allFloat64 =
          allInt64
              ? cell.length() < 16
              : Double.isFinite(Numbers.parse(cell, table.hasDecimalCommas()))
                  && !LEADING_ZERO.matcher(cell).matches()
                  && !BEYOND_DOUBLE.matcher(cell).matches();
    }
  }

  @Override
  public Optional<Column> finish() {
    Rows allBytes = bytes.finish(1);
    Rows allEnds = ends.finish(Long.BYTES);
    long count = allEnds.count() - 1;
    String place = table.path() + ", column " + Messages.quote(table.names().get(column));
    if (allBytes.count() == 0) {
      notices.accept(place + ": skipped, since it is empty.");
      return Optional.empty();
    }
    LongFunction<byte[]> cells =
        row -> slice(allBytes, allEnds.integer(row), allEnds.integer(row + 1));
    if (allBool) {
      return Optional.of(
          convert(
              ElementType.BOOL,
              count,
              cells,
              (cell, to) -> to.put((byte) (Boolean.parseBoolean(cell) ? 1 : 0))));
    }
    if (allInt64) {
      return Optional.of(
          convert(ElementType.INT64, count, cells, (cell, to) -> to.putLong(Long.parseLong(cell))));
    }
    if (!allFloat64 || missing == count) {
      return Optional.of(
          scratch.column(ColumnType.of(ElementType.TEXT), Texts.build(scratch, count, cells)));
    }
    if (missing > 0) {
      notices.accept(place + ": " + Messages.count(missing) + " missing values are NaN.");
    }
    return Optional.of(
        convert(
            ElementType.FLOAT64,
            count,
            cells,
            (cell, to) -> to.putDouble(Numbers.parse(cell, true))));
  }

  private Column convert(
      ElementType element,
      long count,
      LongFunction<byte[]> cells,
      BiConsumer<String, ByteBuffer> write) {
    Rows rows = Rows.allocate(scratch, count, element.bytes());
    long row = 0;
    for (int chunk = 0; chunk < rows.chunkCount(); chunk++) {
      for (ByteBuffer target = rows.chunk(chunk).buffer(); target.hasRemaining(); row++) {
        write.accept(new String(cells.apply(row), UTF_8), target);
      }
    }
    return scratch.column(ColumnType.of(element), rows);
  }

  private static byte[] slice(Rows bytes, long from, long to) {
    byte[] slice = new byte[(int) (to - from)];
    for (int i = 0; i < slice.length; i++) {
      slice[i] = bytes.chunkOf(from + i).getByte(bytes.offsetOf(from + i));
    }
    return slice;
  }
}
