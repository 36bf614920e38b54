package io.graphflux.files.internal.npy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Scratch;
import io.graphflux.files.internal.Splits;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * One NumPy array. A little-endian array of numbers in C order is used where it lies; any other is
 * copied into that form.
 */
public final class NpyArray {
  /** Gives some of a {@code .npy} file's bytes as rows. */
  interface Bytes {
    Rows rows(long position, long count, int width);
  }

  private final String place;
  private final Bytes bytes;
  private final Scratch scratch;
  private final NpyHeader header;
  private final ElementType element;
  private final List<Long> shape;
  private final long elements;

  /** {@code place} names it in errors, and {@code start} has at least its header. */
  NpyArray(String place, byte[] start, long size, Bytes bytes, Scratch scratch) {
    this.place = place;
    this.bytes = bytes;
    this.scratch = scratch;
    long needed;
    try {
      header = NpyHeader.parse(start);
      elements = header.shape().stream().reduce(1L, Math::multiplyExact);
      needed = Math.multiplyExact(elements, header.elementBytes());
    } catch (IllegalArgumentException e) {
      throw error(place, Messages.reason(e));
    } catch (ArithmeticException e) {
      throw error(place, "its shape is larger than any file. Save or copy it again");
    }
    element = header.element();
    shape = header.shape();
    long found = size - header.length();
    if (found != needed) {
      throw error(
          place,
          "its shape "
              + shape
              + " needs "
              + needed
              + " bytes, but it has "
              + found
              + ". Save or copy it again");
    }
    if (needed == 0 && !shape.isEmpty() && shape.get(0) > NodeSet.MOST_NODES) {
      throw error(place, "its shape " + shape + " has too many empty rows. Save or copy it again");
    }
  }

  /** Maps a {@code .npy} file. */
  public static NpyArray open(Path file, Scratch scratch) {
    Bytes mapped =
        (position, count, width) -> {
          try (FileChannel channel = FileChannel.open(file)) {
            return scratch.arena().mapRows(channel, position, count, width);
          } catch (IOException e) {
            throw Messages.cannot("read", file, e);
          }
        };
    try (InputStream in = Files.newInputStream(file)) {
      return new NpyArray(
          file.toString(), in.readNBytes(NpyHeader.LONGEST), Files.size(file), mapped, scratch);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  /** The length of the first axis, or -1 for a single number. */
  public long length() {
    return shape.isEmpty() ? -1 : shape.get(0);
  }

  public int rank() {
    return shape.size();
  }

  /** A row for each entry of the first axis; a single value is one row. */
  public Column column() {
    ColumnType type = rowType();
    long count = shape.isEmpty() ? 1 : length();
    if (element == ElementType.TEXT) {
      Rows stored = map(0, count, header.elementBytes());
      return scratch.column(
          type, Texts.build(scratch, count, row -> text(stored.row(row).toByteArray())));
    }
    if (isNative() && (!header.fortranOrder() || rank() <= 1)) {
      return scratch.column(type, map(0, count, type.rowBytes()));
    }
    return copy(type, count, index -> header.fortranOrder() ? fortranIndex(index) : index);
  }

  /** The column, which must have a row for each of the graph's nodes, edges or the like. */
  public Column column(long rows, String kind) {
    if (length() < 0 || length() != rows) {
      throw bad(
          "it does not have a row for each of the graph's "
              + (rows < 0 ? "" : rows + " ")
              + kind
              + ". Fix it, or take it out");
    }
    return column();
  }

  /** A list of int32 or int64. */
  Column integers() {
    if (rank() != 1 || !holdsIds()) {
      throw bad("it must be a list of int32 or int64, not " + element + " of shape " + shape);
    }
    return column();
  }

  /** One end of every edge, from integers of shape (2, edges) or (edges, 2). */
  public Column edgeEnds(int end) {
    return edgeEnds(end, length() == 2);
  }

  /** As {@link #edgeEnds(int)}, for a layout in which a shape of (2, 2) is two pairs of ends. */
  Column endsOfPairs(int end) {
    return edgeEnds(end, rank() == 2 && shape.get(1) != 2);
  }

  private Column edgeEnds(int end, boolean byRows) {
    if (isEmptyList() || (elements == 0 && rank() == 2 && shape.contains(2L) && !holdsIds())) {
      return Column.of(new long[0]);
    }
    if (rank() != 2 || !shape.contains(2L) || !holdsIds()) {
      throw bad(
          "an edge index is int32 or int64 of shape (2, edges), not "
              + element
              + " of shape "
              + shape);
    }
    long edges = elements / 2;
    boolean contiguous = byRows != header.fortranOrder();
    ColumnType type = ColumnType.of(element);
    if (contiguous && isNative()) {
      return scratch.column(type, map(end * edges * element.bytes(), edges, element.bytes()));
    }
    return copy(type, edges, edge -> contiguous ? end * edges + edge : 2 * edge + end);
  }

  /** A split's members, from a list of their ids or from a mask. */
  public int[] ids() {
    if (isEmptyList()) {
      return new int[0];
    }
    if (rank() != 1 || !element.isInteger() || length() > NodeSet.MOST_NODES) {
      throw bad("a split is a list of ids, not " + element + " of shape " + shape);
    }
    try {
      // Three or more bytes that are all 0 or 1 cannot be distinct ids.
      boolean isMask =
          element == ElementType.BOOL
              || (element == ElementType.UINT8
                  && length() > 2
                  && Arrays.stream(column().toIntArray()).allMatch(value -> value <= 1));
      return isMask ? Splits.ofMask(column()) : column().toIntArray();
    } catch (ArithmeticException e) {
      throw bad("it has an id beyond 2^31");
    }
  }

  /** NumPy makes an empty list float64. */
  private boolean isEmptyList() {
    return rank() == 1 && elements == 0;
  }

  private boolean holdsIds() {
    return element == ElementType.INT32 || element == ElementType.INT64;
  }

  private ColumnType rowType() {
    if (element == ElementType.TEXT && rank() > 1) {
      throw bad("text has one value for each row, unlike its shape " + shape);
    }
    try {
      return ColumnType.of(element, shape.stream().skip(1).mapToInt(Math::toIntExact).toArray());
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw bad("one row of its shape " + shape + " takes more than 1 GiB");
    }
  }

  /** NumPy pads text with zeros, and keeps U as UTF-32. */
  private byte[] text(byte[] stored) {
    Charset charset =
        header.kind() == 'S'
            ? UTF_8
            : Charset.forName(header.bigEndian() ? "UTF-32BE" : "UTF-32LE");
    String text;
    try {
      // The decoder would take a leading U+FEFF for a byte-order mark, so a space goes first.
      byte[] space = " ".getBytes(charset);
      ByteBuffer all =
          ByteBuffer.allocate(space.length + stored.length).put(space).put(stored).flip();
      text = charset.newDecoder().decode(all).toString();
    } catch (CharacterCodingException e) {
      throw bad("its text is not valid " + charset + ". Save it again with dtype str");
    }
    int end = text.length();
    while (text.charAt(end - 1) == 0) {
      end--;
    }
    return text.substring(1, end).getBytes(UTF_8);
  }

  private boolean isNative() {
    return !header.bigEndian() && (header.kind() != 'u' || header.size() == 1);
  }

  private long fortranIndex(long cIndex) {
    long rest = cIndex;
    long index = 0;
    for (int axis = rank() - 1; axis >= 0; axis--) {
      index = index * shape.get(axis) + rest % shape.get(axis);
      rest /= shape.get(axis);
    }
    return index;
  }

  private Column copy(ColumnType type, long count, LongUnaryOperator storedIndex) {
    int size = header.size();
    Rows stored = map(0, elements, size);
    Rows rows = Rows.allocate(scratch, count, type.rowBytes());
    byte[] value = new byte[element.bytes()];
    for (long index = 0; index < count * type.width(); index++) {
      long from = storedIndex.applyAsLong(index);
      for (int b = 0; b < size; b++) {
        value[b] =
            stored
                .chunkOf(from)
                .getByte(stored.offsetOf(from) + (header.bigEndian() ? size - 1 - b : b));
      }
      if (header.kind() == 'u' && size == Long.BYTES && value[Long.BYTES - 1] < 0) {
        throw bad("it has a value of 2^63 or more, which int64 cannot hold");
      }
      long row = index / type.width();
      rows.chunkOf(row).put(rows.offsetOf(row) + index % type.width() * value.length, value);
    }
    return scratch.column(type, rows);
  }

  private Rows map(long offset, long count, int width) {
    return bytes.rows(header.length() + offset, count, width);
  }

  /** An error that names this array. */
  public GraphFluxException bad(String cause) {
    return error(place, cause);
  }

  static GraphFluxException error(String place, String cause) {
    return new GraphFluxException(
        Messages.printable(place) + ": " + cause.replaceAll("\\.$", "") + ".");
  }
}
