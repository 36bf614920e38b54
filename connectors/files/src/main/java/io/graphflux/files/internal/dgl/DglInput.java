package io.graphflux.files.internal.dgl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.files.internal.Scratch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Reads a DGL file's numbers, lists and arrays in order. Arrays are views of a few large mappings.
 * Whatever does not fit the file is an {@link IllegalArgumentException}.
 */
final class DglInput {
  /**
   * A mapping starts at each multiple of this and is twice as long, so it holds any shorter run.
   */
  private static final long STRIDE = Values.CHUNK_BYTES / 2;

  private static final int HIGHEST_RANK = 32;
  private static final int LONGEST_TEXT = 64 << 10;
  private static final List<ElementType> ELEMENTS =
      List.copyOf(EnumSet.complementOf(EnumSet.of(ElementType.BOOL, ElementType.TEXT)));

  private final FileChannel channel;
  private final Scratch scratch;
  private final long size;
  private final List<Region> windows = new ArrayList<>();
  private long position;

  DglInput(FileChannel channel, Scratch scratch) throws IOException {
    this.channel = channel;
    this.scratch = scratch;
    size = channel.size();
    for (long start = 0; start <= size; start += STRIDE) {
      windows.add(
          scratch
              .arena()
              .map(
                  channel,
                  FileChannel.MapMode.READ_ONLY,
                  start,
                  Math.min(2 * STRIDE, size - start)));
    }
  }

  long position() {
    return position;
  }

  long remaining() {
    return size - position;
  }

  void skip(long bytes) {
    require(bytes >= 0 && bytes <= remaining(), "it ends too soon");
    position += bytes;
  }

  int int32() {
    return take(Integer.BYTES).getInt(0);
  }

  long int64() {
    return take(Long.BYTES).getLong(0);
  }

  void expect(long value, String what) {
    if (int64() != value) {
      throw damaged(what + " is missing");
    }
  }

  int nodeCount() {
    long count = int64();
    require(count >= 0 && count <= NodeSet.MOST_NODES, "a node count is out of range");
    return (int) count;
  }

  /** The number of things to come, each of which takes at least eight bytes. */
  int count() {
    long count = int64();
    require(
        count >= 0 && count <= Math.min(remaining() / Long.BYTES, NodeSet.MOST_NODES),
        "a list is longer than the file");
    return (int) count;
  }

  <T> List<T> list(Supplier<T> item) {
    return repeat(count(), item);
  }

  <T> List<T> repeat(int count, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    while (items.size() < count) {
      items.add(item.get());
    }
    return items;
  }

  String text() {
    long length = int64();
    require(length >= 0 && length <= LONGEST_TEXT, "a name is too long");
    return new String(take(length).toByteArray(), UTF_8);
  }

  /** Named arrays, by name, since the file's own order is arbitrary. */
  Map<String, Column> columns() {
    Map<String, Column> columns = new TreeMap<>();
    for (int left = count(); left > 0; left--) {
      require(columns.put(text(), array()) == null, "two arrays have one name");
    }
    return columns;
  }

  Column ids() {
    Column ids = array();
    ElementType element = ids.type().element();
    require(
        ids.type().shape().isEmpty()
            && (element == ElementType.INT32 || element == ElementType.INT64),
        "ids are not int32 or int64");
    return ids;
  }

  /** A single number becomes one row. */
  private Column array() {
    expect(DglLayout.ARRAY, "an array");
    skip(Long.BYTES + 2 * Integer.BYTES);
    int rank = int32();
    require(rank >= 0 && rank <= HIGHEST_RANK, "an array has too many axes");
    int code = int32();
    ElementType element =
        ELEMENTS.stream()
            .filter(each -> DglLayout.code(each) == code)
            .findFirst()
            .orElseThrow(() -> damaged("an array has an unknown element type"));
    long rows = rank == 0 ? 1 : int64();
    int[] shape = new int[Math.max(0, rank - 1)];
    for (int axis = 0; axis < shape.length; axis++) {
      long length = int64();
      require(length >= 0 && length <= Values.CHUNK_BYTES, "an array's rows are too large");
      shape[axis] = (int) length;
    }
    ColumnType type = ColumnType.of(element, shape);
    int width = type.rowBytes();
    require(
        rows >= 0 && rows <= (width == 0 ? NodeSet.MOST_NODES : remaining() / width),
        "an array is longer than the file");
    require(int64() == rows * width, "an array's size is not that of its shape");
    return scratch.column(type, payload(rows, width));
  }

  private Rows payload(long rows, int width) {
    if (rows * width <= STRIDE) {
      return Rows.of(take(rows * width), rows, width);
    }
    long start = position;
    skip(rows * width);
    try {
      return scratch.arena().mapRows(channel, start, rows, width);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Region take(long bytes) {
    long start = position;
    skip(bytes);
    return windows.get((int) (start / STRIDE)).slice(start % STRIDE, bytes);
  }

  void require(boolean holds, String otherwise) {
    if (!holds) {
      throw damaged(otherwise);
    }
  }

  private IllegalArgumentException damaged(String cause) {
    return new IllegalArgumentException("it is damaged near byte " + position + ": " + cause);
  }
}
