package io.graphflux.files.internal.npy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One {@code .npy} file, mapped. A little-endian array in C order is used where it lies; any other
 * is copied into that form.
 *
 * <pre>
 * | 0x93 NUMPY | major, minor | header length: 2 bytes in version 1, else 4 | a Python dict | elements |
 * </pre>
 */
final class NpyArray {
  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final int LONGEST_HEADER = 64 << 10;
  private static final Pattern DESCR = Pattern.compile("'descr':\\s*'([<>|=])(\\w+)'");
  private static final Pattern FORTRAN = Pattern.compile("'fortran_order':\\s*(True|False)");
  private static final Pattern SHAPE = Pattern.compile("'shape':\\s*\\(([0-9L, ]*)\\)");

  /** Unsigned types that have no counterpart are widened. */
  private static final Map<String, ElementType> TYPES =
      Map.ofEntries(
          Map.entry("f2", ElementType.FLOAT16),
          Map.entry("f4", ElementType.FLOAT32),
          Map.entry("f8", ElementType.FLOAT64),
          Map.entry("i1", ElementType.INT8),
          Map.entry("i2", ElementType.INT16),
          Map.entry("i4", ElementType.INT32),
          Map.entry("i8", ElementType.INT64),
          Map.entry("u1", ElementType.UINT8),
          Map.entry("u2", ElementType.INT32),
          Map.entry("u4", ElementType.INT64),
          Map.entry("u8", ElementType.INT64),
          Map.entry("b1", ElementType.BOOL));

  private final Path file;
  private final Scratch scratch;
  private final String code;
  private final ElementType element;
  private final boolean bigEndian;
  private final boolean fortranOrder;
  private final long[] shape;
  private final long dataStart;

  NpyArray(Path file, Scratch scratch) {
    this.file = file;
    this.scratch = scratch;
    try (InputStream in = Files.newInputStream(file)) {
      ByteBuffer start =
          ByteBuffer.wrap(in.readNBytes(LONGEST_HEADER)).order(ByteOrder.LITTLE_ENDIAN);
      String header = readHeader(start);
      dataStart = start.position();
      Matcher descr = DESCR.matcher(header);
      if (!descr.find() || !TYPES.containsKey(descr.group(2))) {
        throw bad("it holds neither numbers nor booleans. Save it with a plain numeric dtype");
      }
      code = descr.group(2);
      element = requireNonNull(TYPES.get(code));
      bigEndian = descr.group(1).equals(">");
      fortranOrder = find(FORTRAN, header).equals("True");
      shape =
          Pattern.compile("[L, ]+")
              .splitAsStream(find(SHAPE, header))
              .filter(size -> !size.isEmpty())
              .mapToLong(Long::parseLong)
              .toArray();
      long needed = Arrays.stream(shape).reduce(storedBytes(), Math::multiplyExact);
      if (Files.size(file) - dataStart != needed) {
        throw bad(
            "its shape "
                + Arrays.toString(shape)
                + " needs "
                + needed
                + " bytes, but it has "
                + (Files.size(file) - dataStart)
                + ". Save or copy it again");
      }
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (BufferUnderflowException | ArithmeticException | NumberFormatException e) {
      throw notNpy();
    }
  }

  private String readHeader(ByteBuffer start) {
    byte[] magic = new byte[MAGIC.length];
    start.get(magic);
    int major = start.get();
    start.get();
    int length = major == 1 ? Short.toUnsignedInt(start.getShort()) : start.getInt();
    if (!Arrays.equals(magic, MAGIC)
        || major < 1
        || major > 3
        || length < 0
        || length > start.remaining()) {
      throw notNpy();
    }
    byte[] header = new byte[length];
    start.get(header);
    return new String(header, UTF_8);
  }

  private String find(Pattern pattern, String header) {
    Matcher match = pattern.matcher(header);
    if (!match.find()) {
      throw notNpy();
    }
    return match.group(1);
  }

  /** The length of the first axis, or -1 for a single number. */
  long length() {
    return shape.length == 0 ? -1 : shape[0];
  }

  /** A row for each entry of the first axis. */
  Column column() {
    ColumnType type = rowType();
    if (isNative() && (!fortranOrder || shape.length == 1)) {
      return scratch.column(type, map(0, length(), type.rowBytes()));
    }
    return copy(type, length(), index -> fortranOrder ? fortranIndex(index) : index);
  }

  /** One end of every edge, from integers of shape (2, edges) or (edges, 2). */
  Column edgeEnds(int end) {
    if (shape.length != 2
        || (shape[0] != 2 && shape[1] != 2)
        || (element != ElementType.INT32 && element != ElementType.INT64)) {
      throw bad(
          "an edge index is int32 or int64 of shape (2, edges), not "
              + element
              + " of shape "
              + Arrays.toString(shape));
    }
    boolean byRows = shape[0] == 2;
    long edges = shape[byRows ? 1 : 0];
    boolean contiguous = byRows != fortranOrder;
    ColumnType type = ColumnType.of(element);
    if (contiguous && isNative()) {
      return scratch.column(type, map(end * edges * element.bytes(), edges, element.bytes()));
    }
    return copy(type, edges, edge -> contiguous ? end * edges + edge : 2 * edge + end);
  }

  /** Node ids, from a list of them or from a mask. */
  int[] nodeIds() {
    if (shape.length != 1 || !element.isInteger() || length() > NodeSet.MOST_NODES) {
      throw bad(
          "a split is a list of node ids, not " + element + " of shape " + Arrays.toString(shape));
    }
    Column values = column();
    if (element == ElementType.BOOL) {
      return IntStream.range(0, (int) length()).filter(node -> values.getLong(node) != 0).toArray();
    }
    try {
      return values.toIntArray();
    } catch (ArithmeticException e) {
      throw bad("it has a node id beyond 2^31");
    }
  }

  private ColumnType rowType() {
    try {
      return ColumnType.of(
          element, Arrays.stream(shape).skip(1).mapToInt(Math::toIntExact).toArray());
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw bad("one row of its shape " + Arrays.toString(shape) + " takes more than 1 GiB");
    }
  }

  private int storedBytes() {
    return code.charAt(1) - '0';
  }

  private boolean isNative() {
    return !bigEndian && (code.equals("u1") || code.charAt(0) != 'u');
  }

  private long fortranIndex(long cIndex) {
    long rest = cIndex;
    long index = 0;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      index = index * shape[axis] + rest % shape[axis];
      rest /= shape[axis];
    }
    return index;
  }

  private Column copy(ColumnType type, long count, LongUnaryOperator storedIndex) {
    int size = storedBytes();
    Rows stored = map(0, Arrays.stream(shape).reduce(1, Math::multiplyExact), size);
    Rows rows = Rows.allocate(scratch, count, type.rowBytes());
    byte[] value = new byte[element.bytes()];
    for (long index = 0; index < count * type.width(); index++) {
      long from = storedIndex.applyAsLong(index);
      for (int b = 0; b < size; b++) {
        value[b] =
            stored.chunkOf(from).getByte(stored.offsetOf(from) + (bigEndian ? size - 1 - b : b));
      }
      if (code.equals("u8") && value[Long.BYTES - 1] < 0) {
        throw bad("it has a value of 2^63 or more, which int64 cannot hold");
      }
      long row = index / type.width();
      rows.chunkOf(row).put(rows.offsetOf(row) + index % type.width() * value.length, value);
    }
    return scratch.column(type, rows);
  }

  private Rows map(long offset, long count, int width) {
    try (FileChannel channel = FileChannel.open(file)) {
      return Rows.map(scratch.arena(), channel, dataStart + offset, count, width);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  private GraphFluxException notNpy() {
    return bad("it is not a .npy file, or its header is damaged. Write it with numpy.save");
  }

  GraphFluxException bad(String cause) {
    return new GraphFluxException(file + ": " + cause + ".");
  }
}
