package io.graphflux.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.internal.ArrowVectors;
import io.graphflux.frame.internal.Elements;
import io.graphflux.internal.Internal;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.memory.internal.Texts;
import io.graphflux.memory.internal.Values;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, typed view of rows. A row is a text, or a scalar or fixed-shape tensor of one
 * {@link ElementType}. There are no nulls: a missing value is NaN or -1.
 *
 * <p>A column of a batch or a store is valid until that is closed, and then throws {@link
 * IllegalStateException}. A column made by {@code of} or {@link #copy} holds its own copy of the
 * values and needs no closing. The {@code of} methods take values in row-major order, and the shape
 * of one row. Any thread may read a column.
 */
public final class Column {
  private final ColumnType type;
  private final long length;
  private final Supplier<Values> values;
  private final Lifetime lifetime;
  private volatile @Nullable Long hash;

  /** Views values; {@code hash} is their content hash, if that is known. */
  @Internal
  public Column(ColumnType type, Values values, Lifetime lifetime, @Nullable Long hash) {
    this(type, values.count(), () -> values, lifetime, hash);
  }

  /** Views so many rows that are fetched when they are first read. */
  @Internal
  public Column(
      ColumnType type,
      long length,
      Supplier<Values> values,
      Lifetime lifetime,
      @Nullable Long hash) {
    this.type = type;
    this.length = length;
    this.values = values;
    this.lifetime = lifetime;
    this.hash = hash;
  }

  public static Column of(float[] values, int... shape) {
    return filled(
        ColumnType.of(ElementType.FLOAT32, shape),
        values.length,
        (to, at) -> to.asFloatBuffer().put(values, at, to.capacity() / Float.BYTES));
  }

  public static Column of(double[] values, int... shape) {
    return filled(
        ColumnType.of(ElementType.FLOAT64, shape),
        values.length,
        (to, at) -> to.asDoubleBuffer().put(values, at, to.capacity() / Double.BYTES));
  }

  public static Column of(int[] values, int... shape) {
    return filled(
        ColumnType.of(ElementType.INT32, shape),
        values.length,
        (to, at) -> to.asIntBuffer().put(values, at, to.capacity() / Integer.BYTES));
  }

  public static Column of(long[] values, int... shape) {
    return filled(
        ColumnType.of(ElementType.INT64, shape),
        values.length,
        (to, at) -> to.asLongBuffer().put(values, at, to.capacity() / Long.BYTES));
  }

  public static Column of(boolean[] values, int... shape) {
    return filled(
        ColumnType.of(ElementType.BOOL, shape),
        values.length,
        (to, at) -> {
          for (int i = 0; i < to.capacity(); i++) {
            to.put(i, (byte) (values[at + i] ? 1 : 0));
          }
        });
  }

  /** Copies the remaining bytes of a buffer: little-endian elements of any type but text. */
  public static Column of(ColumnType type, ByteBuffer bytes) {
    int size = type.element().bytes();
    if (size == 0 || bytes.remaining() % size != 0) {
      throw new IllegalArgumentException(
          bytes.remaining() + " bytes are not a whole number of " + type.element() + " values.");
    }
    return filled(
        type.asIndex(-1, false),
        bytes.remaining() / size,
        (to, at) -> to.put(0, bytes, bytes.position() + at * size, to.capacity()));
  }

  /** A text column. */
  public static Column of(List<String> texts) {
    List<String> all = List.copyOf(texts);
    Texts values =
        Texts.build(Space.COLLECTED, all.size(), row -> all.get((int) row).getBytes(UTF_8));
    return new Column(ColumnType.of(ElementType.TEXT), values, Lifetime.COLLECTED, null);
  }

  /**
   * Copies an Arrow vector with no nulls: numbers, booleans, text, or fixed-size lists of numbers.
   */
  public static Column of(FieldVector vector) {
    return ArrowVectors.toColumn(vector);
  }

  private static Column filled(
      ColumnType type, int elements, BiConsumer<ByteBuffer, Integer> fillFrom) {
    if (type.width() == 0 || elements % type.width() != 0) {
      throw new IllegalArgumentException(
          elements + " values do not make whole rows of " + type + ".");
    }
    Rows rows = Rows.allocate(Space.COLLECTED, elements / type.width(), type.rowBytes());
    for (int chunk = 0, at = 0; chunk < rows.chunkCount(); chunk++) {
      fillFrom.accept(rows.chunk(chunk).buffer(), at);
      at += (int) rows.rowsInChunk(chunk) * type.width();
    }
    return new Column(type, rows, Lifetime.COLLECTED, null);
  }

  public ColumnType type() {
    return type;
  }

  /** The number of rows. */
  public long length() {
    return length;
  }

  /** A row that is one integer. */
  public long getLong(long row) {
    return getLong(row, onlyElement());
  }

  /** One element of a row of integers, counted in row-major order. */
  public long getLong(long row, int element) {
    Rows rows = rows();
    lifetime.pin();
    try {
      long value = Elements.readLong(type.element(), rows.chunkOf(row), offset(rows, row, element));
      lifetime.checkFiles(FileCheck.VALUE);
      return value;
    } finally {
      lifetime.unpin();
    }
  }

  /** A row that is one number of any type. */
  public double getDouble(long row) {
    return getDouble(row, onlyElement());
  }

  /** One element of a row of numbers, counted in row-major order. */
  public double getDouble(long row, int element) {
    Rows rows = rows();
    lifetime.pin();
    try {
      double value =
          Elements.readDouble(type.element(), rows.chunkOf(row), offset(rows, row, element));
      lifetime.checkFiles(FileCheck.VALUE);
      return value;
    } finally {
      lifetime.unpin();
    }
  }

  /** A row of a text column. */
  public String getText(long row) {
    if (type.element() != ElementType.TEXT) {
      throw new IllegalArgumentException("The column is " + type + ", not text.");
    }
    return lifetime.read(FileCheck.VALUE, () -> new String(values().row(row).toByteArray(), UTF_8));
  }

  /** All elements of an integer column, in row-major order. */
  public long[] toLongArray() {
    long[] all = new long[elementCount()];
    forEachElement(
        (index, chunk, offset) -> all[index] = Elements.readLong(type.element(), chunk, offset));
    return all;
  }

  /** As {@link #toLongArray}; throws {@link ArithmeticException} if a value does not fit. */
  public int[] toIntArray() {
    int[] all = new int[elementCount()];
    if (type.element() == ElementType.INT32) {
      IntBuffer target = IntBuffer.wrap(all);
      forEachChunk(chunk -> target.put(chunk.buffer().asIntBuffer()));
    } else {
      forEachElement(
          (index, chunk, offset) ->
              all[index] = Math.toIntExact(Elements.readLong(type.element(), chunk, offset)));
    }
    return all;
  }

  /** All elements of a column of numbers, in row-major order, rounded to float. */
  public float[] toFloatArray() {
    float[] all = new float[elementCount()];
    forEachElement(
        (index, chunk, offset) ->
            all[index] = (float) Elements.readDouble(type.element(), chunk, offset));
    return all;
  }

  /**
   * The column's own bytes, read-only and little-endian, without a copy. Every column of numbers in
   * a batch has them; a graph's column of more than 512 MiB may lie in pieces and then has not.
   *
   * <p><b>The buffer is the caller's risk.</b> Reading it after its batch or graph is closed gives
   * another batch's data or crashes the JVM.
   */
  public ByteBuffer buffer() {
    lifetime.checkOpen();
    if (rows().chunkCount() > 1) {
      throw new IllegalArgumentException(
          "The column is too large for one buffer. Read it by rows.");
    }
    return lifetime
        .read(FileCheck.READ, () -> rows().chunk(0))
        .buffer()
        .asReadOnlyBuffer()
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A copy as an Arrow vector, which the caller closes. Bool is uint8, and bfloat16 is uint16. */
  public FieldVector toArrow(String name, BufferAllocator allocator) {
    return lifetime.pinned(
        () -> {
          // Checked before the vector is allocated, so that damage does not leak it.
          IntStream.range(0, values().chunkCount()).forEach(values()::buffers);
          lifetime.checkFiles(FileCheck.READ);
          return ArrowVectors.toVector(this, name, allocator);
        });
  }

  /** A copy that outlives this column's batch or graph. */
  public Column copy() {
    return lifetime.read(
        FileCheck.READ,
        () -> new Column(type, values().copy(Space.COLLECTED), Lifetime.COLLECTED, hash));
  }

  /** The same values, with a name for each of 0 to k - 1. */
  public Column withClasses(List<String> names) {
    return new Column(type.withClasses(names), length, values, lifetime, hash);
  }

  /** The bytes, for a caller who has pinned {@link #lifetime}. */
  @Internal
  public Values values() {
    return values.get();
  }

  /** The bytes of a column of numbers, for a caller who has pinned {@link #lifetime}. */
  @Internal
  public Rows rows() {
    if (values() instanceof Rows rows) {
      return rows;
    }
    throw new IllegalArgumentException("The column is text, not numbers.");
  }

  @Internal
  public Lifetime lifetime() {
    return lifetime;
  }

  /** The hash of the values, computed once. */
  @Internal
  public long contentHash() {
    Long known = hash;
    if (known == null) {
      known = lifetime.pinned(() -> values().hash());
      hash = known;
    }
    return known;
  }

  @Override
  public String toString() {
    return length() + " x " + type;
  }

  private interface ElementVisitor {
    void visit(int index, Region chunk, long offset);
  }

  private void forEachElement(ElementVisitor visitor) {
    int[] next = {0};
    forEachChunk(
        chunk -> {
          int index = next[0];
          for (long offset = 0; offset < chunk.size(); offset += type.element().bytes()) {
            visitor.visit(index++, chunk, offset);
          }
          next[0] = index;
        });
  }

  private void forEachChunk(Consumer<Region> visitor) {
    Rows rows = rows();
    lifetime.run(
        FileCheck.READ,
        () -> IntStream.range(0, rows.chunkCount()).mapToObj(rows::chunk).forEach(visitor));
  }

  private int elementCount() {
    if (length() * type.width() >= Integer.MAX_VALUE) {
      throw new IllegalArgumentException("The column is too large for one array. Read it by rows.");
    }
    return (int) length() * type.width();
  }

  private int onlyElement() {
    if (type.width() != 1) {
      throw new IllegalArgumentException(
          "A row of this column is " + type + ". Say which element to read.");
    }
    return 0;
  }

  private long offset(Rows rows, long row, int element) {
    return rows.offsetOf(row)
        + (long) Objects.checkIndex(element, type.width()) * type.element().bytes();
  }
}
