package io.graphflux.gpu.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** Launches the kernels of {@code kernels.cu} on our stream. They load on first use. */
final class Kernels {
  private static final int THREADS = 256;
  private static final int MOST_BLOCKS = 4096;
  private static final int MOST_ARGUMENTS = 8;

  private final Gpu gpu;
  private final Map<String, Long> functions = new HashMap<>();

  /** The arguments' values, and then a pointer to each. The driver copies them at the launch. */
  private final Region arguments = Space.COLLECTED.allocate(2L * MOST_ARGUMENTS * Long.BYTES);

  private long module;

  Kernels(Gpu gpu) {
    this.gpu = gpu;
  }

  /** Row i of {@code into} becomes the table's row for the i-th node id, if it has one. */
  void gather(long nodeIds, long count, Table table, long into) {
    long rowBytes = table.rowBytes();
    long word = word(rowBytes | table.rows() | into);
    launch(
        "gatherRows",
        count * rowBytes / word,
        nodeIds,
        count,
        table.presence(),
        table.entry().count(),
        table.rows(),
        rowBytes,
        word,
        into);
  }

  /** The row of {@code into} at the i-th local index becomes row i of {@code rows}. */
  void scatter(long localIndices, long count, long rows, long rowBytes, long into) {
    long word = word(rowBytes | rows | into);
    launch("scatterRows", count * rowBytes / word, localIndices, count, rows, rowBytes, word, into);
  }

  /** The widest word that divides all the numbers which were joined by or. */
  private static long word(long sizesAndAddresses) {
    long widest = Long.lowestOneBit(sizesAndAddresses | 16);
    return widest == 8 ? 4 : widest;
  }

  private synchronized void launch(String kernel, long words, long... values) {
    if (words == 0) {
      return;
    }
    long pointers = (long) MOST_ARGUMENTS * Long.BYTES;
    for (int i = 0; i < values.length; i++) {
      long at = (long) i * Long.BYTES;
      arguments.putLong(at, values[i]);
      arguments.putLong(pointers + at, arguments.address() + at);
    }
    int blocks = (int) Math.min(MOST_BLOCKS, (words + THREADS - 1) / THREADS);
    gpu.call(
        "cuLaunchKernel",
        function(kernel),
        blocks,
        1,
        1,
        THREADS,
        1,
        1,
        0,
        gpu.stream,
        arguments.address() + pointers,
        0L);
  }

  private long function(String kernel) {
    if (module == 0) {
      try (InputStream ptx = requireNonNull(Kernels.class.getResourceAsStream("kernels.ptx"))) {
        module = gpu.create("cuModuleLoadData", new String(ptx.readAllBytes(), UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return functions.computeIfAbsent(
        kernel, name -> gpu.create("cuModuleGetFunction", module, name));
  }
}
