package io.graphflux.live.internal.event;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.internal.ByteReader;
import io.graphflux.internal.ByteWriter;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * An append-only column on the heap. One thread adds rows, and others may read any row that a later
 * volatile write has published.
 */
public final class GrowingRows implements RowValues {
  private static final int PAGE_BYTES = 1 << 18;
  private static final int FIRST_ROWS = 16;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final ColumnType type;
  private final boolean isText;
  private final int width;
  private final int shift;
  private final AppendOnlyList<byte[]> texts = new AppendOnlyList<>();

  /** Replaced as a whole whenever a page is, so that no reader sees a page before its contents. */
  private volatile byte[][] pages = new byte[0][];

  private int count;
  private long textBytes;

  public GrowingRows(ColumnType type) {
    this.type = type;
    isText = type.element() == ElementType.TEXT;
    width = type.rowBytes();
    shift = 31 - Integer.numberOfLeadingZeros(Math.max(1, PAGE_BYTES / Math.max(1, width)));
  }

  public ColumnType type() {
    return type;
  }

  /** For the thread that adds. */
  public int count() {
    return count;
  }

  /** What its rows take. For the thread that adds, or has read them. */
  public long byteSize() {
    return textBytes + (long) count * width;
  }

  /** Keeps only the first rows, before any other thread has learnt of the rest. */
  public void truncate(int rows) {
    count = rows;
    if (isText) {
      texts.truncate(rows);
    }
  }

  /** Replaces a row, before any other thread has learnt of it. */
  public void set(int row, byte[] value) {
    if (isText) {
      texts.set(row, value);
    } else {
      System.arraycopy(value, 0, page(row), offset(row), width);
    }
  }

  public void add(byte[] row) {
    if (isText) {
      texts.add(row.clone());
      textBytes += row.length;
    } else {
      System.arraycopy(row, 0, pageToFill(), offset(count), width);
    }
    count++;
  }

  public void addInt(int value) {
    INTS.set(pageToFill(), offset(count), value);
    count++;
  }

  public void addLong(long value) {
    LONGS.set(pageToFill(), offset(count), value);
    count++;
  }

  public void addAll(GrowingRows others) {
    for (int row = 0; row < others.count; row++, count++) {
      if (isText) {
        texts.add(others.texts.get(row));
      } else {
        System.arraycopy(others.page(row), offset(row), pageToFill(), offset(count), width);
      }
    }
  }

  @Override
  public byte[] bytes(long row) {
    return isText
        ? texts.get((int) row)
        : Arrays.copyOfRange(page(row), offset(row), offset(row) + width);
  }

  @Override
  public void copyTo(long row, Region target, long at) {
    target.put(at, page(row), offset(row), width);
  }

  @Override
  public long integer(long row) {
    return switch (type.element()) {
      case INT64 -> (long) LONGS.get(page(row), offset(row));
      case INT32 -> (int) INTS.get(page(row), offset(row));
      default -> (long) number(row);
    };
  }

  @Override
  public double number(long row) {
    return CellCodec.number(type.element(), page(row), offset(row));
  }

  public void write(ByteWriter out) {
    out.putInt(count);
    if (isText) {
      IntStream.range(0, count).forEach(row -> out.putBytes(texts.get(row)));
      return;
    }
    for (long first = 0; first < count; first += 1 << shift) {
      out.put(page(first), 0, (int) Math.min(1 << shift, count - first) * width);
    }
  }

  public static GrowingRows read(ColumnType type, ByteReader in) {
    GrowingRows rows = new GrowingRows(type);
    for (int left = in.count(rows.isText ? Integer.BYTES : rows.width); left > 0; left--) {
      if (rows.isText) {
        rows.texts.add(in.bytes());
        rows.textBytes += rows.texts.get(rows.count).length;
      } else {
        in.get(rows.pageToFill(), rows.offset(rows.count), rows.width);
      }
      rows.count++;
    }
    return rows;
  }

  public Column toColumn() {
    if (isText) {
      Texts all = Texts.build(Space.COLLECTED, count, row -> texts.get((int) row));
      return new Column(type, all, Lifetime.COLLECTED, null);
    }
    Rows rows = Rows.allocate(Space.COLLECTED, count, width);
    for (int row = 0; row < count; row++) {
      copyTo(row, rows.chunkOf(row), rows.offsetOf(row));
    }
    return new Column(type, rows, Lifetime.COLLECTED, null);
  }

  private byte[] page(long row) {
    return pages[(int) row >>> shift];
  }

  private int offset(long row) {
    return ((int) row & ((1 << shift) - 1)) * width;
  }

  /** The first page grows by doubling, since most commits are small. */
  private byte[] pageToFill() {
    byte[][] all = pages;
    int index = count >>> shift;
    if (index < all.length && offset(count) + width <= all[index].length) {
      return all[index];
    }
    all = Arrays.copyOf(all, index + 1);
    int rows = index > 0 ? 1 << shift : Math.min(1 << shift, Math.max(FIRST_ROWS, 2 * count));
    all[index] =
        all[index] == null ? new byte[rows * width] : Arrays.copyOf(all[index], rows * width);
    pages = all;
    return all[index];
  }
}
