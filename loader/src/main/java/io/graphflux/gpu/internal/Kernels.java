package io.graphflux.gpu.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.program.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Launches the kernels of {@code kernels.cu}. They load on first use. */
final class Kernels {
  private static final int THREADS = 256;
  private static final int MOST_BLOCKS = 4096;
  private static final int MOST_ARGUMENTS = 16;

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
    long word = Program.word(rowBytes | table.rows() | into);
    launch(
        gpu.stream,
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
    long word = Program.word(rowBytes | rows | into);
    launch(
        gpu.stream,
        "scatterRows",
        count * rowBytes / word,
        localIndices,
        count,
        rows,
        rowBytes,
        word,
        into);
  }

  synchronized void launch(long stream, String kernel, long threads, long... values) {
    if (threads > 0) {
      gpu.call(
          "cuLaunchKernel",
          function(kernel),
          blocks(threads),
          1,
          1,
          THREADS,
          1,
          1,
          0,
          stream,
          pointersTo(values),
          0L);
    }
  }

  /**
   * A CUDA graph of a program's launches, which the caller destroys. It is not captured from a
   * stream, since that would fail any wait for the whole device that the trainer made meanwhile.
   */
  synchronized long chain(List<Program.Launch> launches, long graph, long scratch) {
    long chain = gpu.create("cuGraphCreate", 0);
    try {
      long[] last = {0};
      for (Program.Launch launch : launches) {
        // CUDA_KERNEL_NODE_PARAMS_v2, with two of its 32-bit numbers in a long.
        long[] node = {
          function(launch.kernel()),
          blocks(launch.threads()) | 1L << 32,
          1 | (long) THREADS << 32,
          1 | 1L << 32,
          0,
          pointersTo(launch.values(graph, scratch, 0)),
          0,
          0,
          0
        };
        last[0] =
            gpu.create(
                "cuGraphAddKernelNode_v2",
                chain,
                last[0] == 0 ? 0L : last,
                last[0] == 0 ? 0L : 1L,
                node);
      }
      return gpu.create("cuGraphInstantiateWithFlags", chain, 0L);
    } finally {
      gpu.call("cuGraphDestroy", chain);
    }
  }

  private static int blocks(long threads) {
    return (int) Math.min(MOST_BLOCKS, (threads + THREADS - 1) / THREADS);
  }

  private long pointersTo(long[] values) {
    long pointers = (long) MOST_ARGUMENTS * Long.BYTES;
    for (int i = 0; i < values.length; i++) {
      long at = (long) i * Long.BYTES;
      arguments.putLong(at, values[i]);
      arguments.putLong(pointers + at, arguments.address() + at);
    }
    return arguments.address() + pointers;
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
