package io.graphflux.gpu.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.program.Program;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs a sampling {@link Program} on a GPU, for several batches at once. A <i>lane</i> is a CUDA
 * stream, scratch memory and a CUDA graph, and samples one batch at a time. The thread that asks
 * for a batch sleeps until it is sampled.
 */
final class Lanes implements AutoCloseable {
  static final int MOST = 4;

  /**
   * The first lane may take this fraction of the free memory, and each further one the square of
   * it.
   */
  private static final int SHARE_OF_FREE_DIVISOR = 4;

  private final Gpu gpu;
  private final Program program;
  private final ResidentEdges edges;
  private final Map<SampleField, Program.Output> outputs = new LinkedHashMap<>();
  private final BlockingQueue<Lane> idle = new LinkedBlockingQueue<>();
  private final Deque<Runnable> releases = new ArrayDeque<>();
  private final Lifetime lifetime = new Lifetime("loader", this::free);

  private record Lane(long stream, long done, long scratch, long chain, Region cells) {}

  /**
   * It releases the edges when it closes, or fails to open, and it closes if they give way. Only
   * one that {@code isAsked} for takes more than its share of memory.
   *
   * @throws IllegalArgumentException if there is no room for one lane, with the reason as a
   *     sentence
   */
  Lanes(Gpu gpu, Program program, SampleSchema schema, ResidentEdges edges, boolean isAsked) {
    this.gpu = gpu;
    this.program = program;
    this.edges = edges;
    for (SampleField field : schema.fields()) {
      program.outputs().stream()
          .filter(output -> output.isOf(field))
          .forEach(output -> outputs.put(field, output));
    }
    try {
      long room = gpu.freeBytes() / SHARE_OF_FREE_DIVISOR;
      long count =
          Math.max(1, Math.min(MOST, room / SHARE_OF_FREE_DIVISOR / program.scratchBytes()));
      for (int i = 0; i < count && (isAsked || program.scratchBytes() <= room); i++) {
        gpu.tryAllocate(program.scratchBytes()).ifPresent(this::addLane);
      }
      if (idle.isEmpty() || !edges.lifetime().tryBeforeFree(this::close)) {
        throw new SettingException(
            "The largest possible batch needs "
                + Messages.bytes(program.scratchBytes())
                + " to draw, and "
                + gpu
                + " has "
                + Messages.bytes(gpu.freeBytes())
                + " free.");
      }
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private void addLane(long scratch) {
    Region cells = Space.COLLECTED.allocate((long) program.cellCount() * Integer.BYTES);
    keep(scratch, "cuMemFree_v2");
    long stream = keep(gpu.newStream(), "cuStreamDestroy_v2");
    long done = keep(gpu.newEvent(), "cuEventDestroy_v2");
    if (edges.lifetime().tryPin()) {
      try {
        idle.add(
            new Lane(
                stream,
                done,
                scratch,
                keep(
                    gpu.kernels.chain(program.launches(), edges.address(), scratch),
                    "cuGraphExecDestroy"),
                cells));
      } finally {
        edges.lifetime().unpin();
      }
    }
  }

  private long keep(long handle, String destroy) {
    releases.push(() -> gpu.call(destroy, handle));
    return handle;
  }

  /**
   * The caller closes the result. There is none if this is closed, or the edges gave way to a batch
   * that found no room.
   */
  Optional<DrawnHops> draw(Region request) throws InterruptedException {
    if (!lifetime.tryPin()) {
      return Optional.empty();
    }
    gpu.drawnAhead.drawStarted();
    try {
      Lane lane = idle.take();
      try {
        return drawOn(lane, request);
      } finally {
        idle.add(lane);
      }
    } finally {
      lifetime.unpin();
      gpu.drawnAhead.drawEnded();
    }
  }

  private Optional<DrawnHops> drawOn(Lane lane, Region request) {
    Runnable hops =
        () -> {
          gpu.copy(request, lane.scratch, lane.stream);
          gpu.call("cuGraphLaunch", lane.chain, lane.stream);
        };
    if (!run(lane, hops)) {
      return Optional.empty();
    }
    // The edges are not pinned here, since they may have to make room.
    DrawnHops drawn = new DrawnHops(gpu, outputs, readCells(lane), lane.stream);
    boolean isWritten = false;
    try {
      isWritten =
          run(
              lane,
              () -> outputs.forEach((field, output) -> write(field, output.launch(), lane, drawn)));
      return isWritten ? Optional.of(drawn) : Optional.empty();
    } finally {
      if (isWritten) {
        gpu.drawnAhead.add(drawn);
      } else {
        drawn.close();
      }
    }
  }

  private void write(SampleField field, Program.Launch launch, Lane lane, DrawnHops into) {
    long[] values = launch.values(edges.address(), lane.scratch, into.address(field));
    gpu.kernels.launch(
        lane.stream, launch.kernel(), Math.min(launch.threads(), into.bytes(field)), values);
  }

  private int[] readCells(Lane lane) {
    int[] cells = new int[program.cellCount()];
    gpu.read(lane.scratch + program.cellsAt(), lane.cells, lane.stream);
    lane.cells.buffer().asIntBuffer().get(cells);
    if (program.outputs().stream()
        .anyMatch(output -> cells[output.cell()] < 0 || cells[output.cell()] > output.most())) {
      throw GpuSampler.mismatch(gpu);
    }
    return cells;
  }

  /** Queues work that reads the edges, and waits for it. False if they are gone. */
  private boolean run(Lane lane, Runnable queue) {
    if (!edges.lifetime().tryPin()) {
      return false;
    }
    try {
      try {
        queue.run();
      } finally {
        gpu.call("cuEventRecord", lane.done, lane.stream);
        gpu.call("cuEventSynchronize", lane.done);
      }
      return true;
    } finally {
      edges.lifetime().unpin();
    }
  }

  private void free() {
    releases.forEach(gpu::releaseLater);
    gpu.tables.release(edges);
  }

  @Override
  public void close() {
    lifetime.close();
  }

  @Override
  public String toString() {
    return edges.toString();
  }
}
