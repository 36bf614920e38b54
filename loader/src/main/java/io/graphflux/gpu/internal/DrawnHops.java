package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Rows;
import io.graphflux.sample.internal.block.DrawnFields;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.program.Program;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One batch's ids and edge columns, in a buffer of the GPU that sampled them. The kernels that
 * wrote them have finished, so no CUDA stream has to wait.
 */
final class DrawnHops implements DrawnFields, AutoCloseable {
  private final Gpu gpu;
  private final int[] cells;
  private final Map<SampleField, Program.Output> outputs;
  private final Map<SampleField, Long> addresses = new HashMap<>();
  private final Lifetime lifetime;
  private final Map<SampleField, Rows> onHost = new HashMap<>();

  /** Takes a buffer that this stream may write to, for outputs of the sizes in these cells. */
  DrawnHops(Gpu gpu, Map<SampleField, Program.Output> outputs, int[] cells, long stream) {
    this.gpu = gpu;
    this.outputs = outputs;
    this.cells = cells;
    SampleBlock.checkSize(bytes());
    long size = 0;
    for (SampleField field : outputs.keySet()) {
      addresses.put(field, size);
      size = Program.aligned(size + bytes(field));
    }
    DeviceBuffers.Buffer buffer = gpu.drawnBuffers.take(Math.max(1, size), stream);
    addresses.replaceAll((field, offset) -> buffer.address() + offset);
    lifetime = new Lifetime("batch", () -> gpu.drawnBuffers.giveBack(buffer));
  }

  boolean isOn(Gpu other) {
    return gpu.equals(other);
  }

  long address(SampleField field) {
    return requireNonNull(addresses.get(field));
  }

  Set<SampleField> fields() {
    return outputs.keySet();
  }

  /** Keeps them on the device from now on, unless they have moved to the host. */
  synchronized boolean stayOnDevice() {
    gpu.drawnAhead.remove(this);
    return onHost.isEmpty();
  }

  synchronized void moveToHost() {
    if (gpu.drawnAhead.remove(this) && lifetime.tryPin()) {
      try {
        onHost.putAll(fields().stream().collect(Collectors.toMap(field -> field, this::read)));
        lifetime.close();
      } finally {
        lifetime.unpin();
      }
    }
  }

  @Override
  public long bytes() {
    return outputs.keySet().stream().mapToLong(this::bytes).sum();
  }

  long bytes(SampleField field) {
    Program.Output output = requireNonNull(outputs.get(field));
    return (long) cells[output.cell()] * output.bytesForEach();
  }

  int[] byHop(Program.HopCounts counts) {
    List<Integer> ends = counts.cells();
    return IntStream.range(1, ends.size())
        .map(hop -> cells[ends.get(hop)] - cells[ends.get(hop - 1)])
        .toArray();
  }

  @Override
  public OptionalLong rows(SampleField field) {
    return outputs.containsKey(field)
        ? OptionalLong.of(bytes(field) / field.type().rowBytes())
        : OptionalLong.empty();
  }

  @Override
  public synchronized Rows fetch(SampleField field) {
    return onHost.isEmpty()
        ? lifetime.pinned(() -> read(field))
        : requireNonNull(onHost.get(field));
  }

  private Rows read(SampleField field) {
    return Rows.of(
        gpu.read(address(field), bytes(field)), rows(field).orElseThrow(), field.type().rowBytes());
  }

  @Override
  public void close() {
    gpu.drawnAhead.remove(this);
    lifetime.close();
  }
}
