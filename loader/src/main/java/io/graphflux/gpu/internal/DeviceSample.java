package io.graphflux.gpu.internal;

import io.graphflux.frame.Column;
import io.graphflux.graph.internal.Names;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Rows;
import io.graphflux.memory.internal.Space;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.program.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * The copy of a sample in one GPU buffer, valid until it or the sample is closed. The copy and the
 * gather are asynchronous.
 *
 * <pre>
 * | the block, as one copy | a held column, gathered from its table and the block | another ...
 * </pre>
 *
 * <p>The fields that the GPU drew stay in {@link DrawnHops}.
 */
public final class DeviceSample implements AutoCloseable {

  private final Gpu gpu;
  private final SampleBlock sample;
  private final Map<Column, Long> heldOffsets = new HashMap<>();
  private final Map<Column, Long> drawnAddresses = new HashMap<>();
  private final List<SampleField> movedToHost = new ArrayList<>();
  private final DeviceBuffers.Buffer buffer;

  /** On our stream, behind all that fills the buffer. */
  private final long ready;

  private final AtomicBoolean closed = new AtomicBoolean();
  private long bytesCopied;

  /** Fills in the held columns of a sample that is on its way. */
  interface Completion {
    void complete(DeviceSample sample, SampleField held);
  }

  private DeviceSample(Gpu gpu, SampleBlock sample) {
    this.gpu = gpu;
    this.sample = sample;
    if (sample.drawn().orElse(null) instanceof DrawnHops drawn) {
      if (drawn.stayOnDevice()) {
        drawn
            .fields()
            .forEach(field -> drawnAddresses.put(sample.column(field), drawn.address(field)));
      } else {
        movedToHost.addAll(drawn.fields());
      }
    }
    long size = sample.message().size();
    for (SampleField field :
        Stream.concat(movedToHost.stream(), sample.heldFields().stream()).toList()) {
      size = Program.aligned(size);
      heldOffsets.put(sample.column(field), size);
      size += bytesOf(field);
    }
    buffer = gpu.buffers.take(size, gpu.stream);
    ready = gpu.newEvent();
  }

  /** Starts to copy a sample that no table is at hand for. */
  public static DeviceSample upload(Gpu gpu, SampleBlock sample) {
    if (sample.drawn().orElse(null) instanceof DrawnHops drawn && !drawn.isOn(gpu)) {
      throw new IllegalArgumentException(
          "The batch was sampled on another GPU than " + gpu + ". Pass its copy().");
    }
    return upload(
        gpu,
        sample,
        (onDevice, field) -> onDevice.copy(field, sample.column(field).rows().chunk(0)));
  }

  static DeviceSample upload(Gpu gpu, SampleBlock sample, Completion completion) {
    Lifetime block = sample.lifetime();
    return block.pinned(
        () -> {
          DeviceSample onDevice = new DeviceSample(gpu, sample);
          block.pin();
          try {
            onDevice.fill(completion);
            block.beforeFree(onDevice::close);
          } catch (RuntimeException | Error e) {
            onDevice.close();
            throw e;
          }
          return onDevice;
        });
  }

  private void fill(Completion completion) {
    gpu.lockPages(sample.lifetime());
    try {
      gpu.copy(sample.message(), buffer.address(), gpu.stream);
      bytesCopied = sample.message().size();
      movedToHost.forEach(field -> copy(field, sample.column(field).rows().chunk(0)));
      sample.heldFields().forEach(field -> completion.complete(this, field));
    } finally {
      gpu.call("cuEventRecord", ready, gpu.stream);
    }
  }

  /** Completes a held column from a pinned table, and the rows that the block has of it. */
  void gather(SampleField field, Table table) {
    Column nodeIds = sample.column(Scope.NODES, field.owner(), Names.NODE_ID);
    SampleBlock.Missed missed = sample.missed(field);
    long into = address(sample.column(field));
    gpu.kernels.gather(address(nodeIds), nodeIds.length(), table, into);
    gpu.kernels.scatter(
        address(missed.localIndices()),
        missed.rows().count(),
        address(missed.rows()),
        table.rowBytes(),
        into);
  }

  /** Completes a held column with all its rows, from memory that is not page-locked. */
  void copy(SampleField field, Region rows) {
    gpu.copy(rows, address(sample.column(field)), gpu.stream);
    bytesCopied += rows.size();
  }

  /**
   * Makes all that the trainer's stream does from now on wait for this sample. Called any sooner
   * than the trainer takes it, it would hold up the step before.
   */
  public void handOver() {
    sample.lifetime().checkOpen();
    if (closed.get()) {
      throw new IllegalStateException(
          "The batch has left the GPU, since its manager is closed. Use copy() to keep data for"
              + " longer.");
    }
    gpu.call("cuStreamWaitEvent", Gpu.TRAINER_STREAM, ready, 0);
  }

  /** For the stand-in, whose tensors the host computes on. */
  public void awaitTrainerStream() {
    gpu.call("cuStreamSynchronize", Gpu.TRAINER_STREAM);
  }

  /** Where one of the sample's columns lies on the device, or any view of its block. */
  public long address(Column column) {
    Long offset = heldOffsets.get(column);
    Long drawn = drawnAddresses.get(column);
    return drawn != null
        ? drawn
        : offset == null ? address(column.rows()) : buffer.address() + offset;
  }

  private long address(Rows inBlock) {
    Region rows = inBlock.chunk(0);
    long offset = rows.address() - sample.message().address();
    return buffer.address()
        + Objects.checkFromIndexSize(offset, rows.size(), sample.message().size());
  }

  /** The whole sample as the trainer would see it, in memory that the garbage collector frees. */
  public SampleBlock readBack() {
    Region message = readBack(buffer.address(), sample.message().size());
    SampleBlock copy = sample.in(Block.collected(message));
    copy.fetchHeldFrom(this::readBack);
    return copy.heldFields().isEmpty() && copy.drawn().isEmpty() ? copy : copy.copy();
  }

  Rows readBack(SampleField held) {
    Column column = sample.column(held);
    return Rows.of(
        readBack(address(column), bytesOf(held)), column.length(), held.type().rowBytes());
  }

  private Region readBack(long address, long bytes) {
    Region into = Space.COLLECTED.allocate(bytes);
    handOver();
    if (bytes > 0) {
      gpu.call("cuMemcpyDtoH_v2", into.address(), address, bytes);
    }
    return into;
  }

  private long bytesOf(SampleField field) {
    return sample.column(field).length() * field.type().rowBytes();
  }

  /** From the host to the device. */
  public long bytesCopied() {
    return bytesCopied;
  }

  /** The bytes of its node columns of numbers. */
  public long featureBytes() {
    return sample.schema().fields().stream()
        .filter(SampleField::canBeHeld)
        .mapToLong(this::bytesOf)
        .sum();
  }

  /** How many of {@link #featureBytes} came from tables. */
  public long hitBytes() {
    long leftOut =
        sample.heldFields().stream()
            .mapToLong(field -> bytesOf(field) - sample.missed(field).rows().byteSize())
            .sum();
    return bytesCopied == sample.message().size() ? leftOut : 0;
  }

  /** Of the bytes of only those columns that have a table, the share that came from it. */
  double hitShareOfHeld() {
    long bytes = sample.heldFields().stream().mapToLong(this::bytesOf).sum();
    return bytes == 0 ? 1 : (double) hitBytes() / bytes;
  }

  /**
   * The trainer has queued its last work on it. The block can go back to its pool once the copy has
   * read it.
   */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    Runnable unpin =
        () -> {
          Gpu.quietly(() -> gpu.call("cuEventDestroy_v2", ready));
          sample.lifetime().unpin();
        };
    gpu.buffers.giveBack(buffer);
    if (gpu.hasPassed(ready)) {
      unpin.run();
    } else {
      gpu.releaseLater(
          () -> {
            Gpu.quietly(() -> gpu.call("cuEventSynchronize", ready));
            unpin.run();
          });
    }
  }
}
