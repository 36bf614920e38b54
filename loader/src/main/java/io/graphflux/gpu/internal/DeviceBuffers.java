package io.graphflux.gpu.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/**
 * A pool of device buffers for batches. A buffer is returned while the trainer's CUDA stream may
 * still be reading it, so our stream waits for that before it writes there again. Idle buffers are
 * kept only while some loader has a host block that this GPU has read.
 */
final class DeviceBuffers {
  /**
   * A new buffer is this fraction larger than asked, since the next batch is a little different.
   */
  private static final int SLACK_DIVISOR = 8;

  private static final long SMALL = 1 << 20;

  private final Gpu gpu;
  private final int mostIdle;
  private final BooleanSupplier lastResort;
  private final Deque<Buffer> idle = new ArrayDeque<>();
  private int blocks;

  /** {@code lastUse} is an event on the trainer's stream. */
  record Buffer(long address, long capacity, long lastUse) {}

  /** The device has no room for a batch. */
  static final class NoRoom extends GraphFluxException {
    private static final long serialVersionUID = 1;

    NoRoom(String message) {
      super(message);
    }
  }

  /** {@code lastResort} frees something when all tables are gone, and gives whether it did. */
  DeviceBuffers(Gpu gpu, int mostIdle, BooleanSupplier lastResort) {
    this.lastResort = lastResort;
    this.mostIdle = mostIdle;
    this.gpu = gpu;
  }

  /**
   * A buffer that one of our streams may write to. To make room, it frees idle buffers and then
   * tables.
   *
   * @throws NoRoom if the device has no room even so
   */
  Buffer take(long size, long stream) {
    Optional<Buffer> used = takeIdle(size);
    if (used.isPresent()) {
      gpu.call("cuStreamWaitEvent", stream, used.get().lastUse, 0);
      return used.get();
    }
    long capacity = size + size / SLACK_DIVISOR;
    OptionalLong address = gpu.tryAllocate(capacity);
    if (address.isPresent()) {
      return new Buffer(address.getAsLong(), capacity, gpu.newEvent());
    }
    for (boolean isLastTry = false; ; isLastTry = !lastResort.getAsBoolean()) {
      address = allocateMakingRoom(size);
      if (address.isPresent()) {
        return new Buffer(address.getAsLong(), size, gpu.newEvent());
      }
      if (isLastTry) {
        throw new NoRoom(
            "A batch needs "
                + Messages.bytes(size)
                + " on "
                + gpu
                + ", which has "
                + Messages.bytes(gpu.freeBytes())
                + " free. Lower "
                + Setting.BATCH_SIZE
                + " or "
                + Setting.FANOUT
                + ", or close batches sooner.");
      }
    }
  }

  /** One thread at a time, or it would give up while another was still freeing the tables. */
  private OptionalLong allocateMakingRoom(long size) {
    synchronized (gpu.makingRoom) {
      OptionalLong address;
      do {
        gpu.buffers.keepOnly(0);
        gpu.drawnBuffers.keepOnly(0);
        gpu.awaitReleases();
        address = gpu.tryAllocate(size);
      } while (address.isEmpty() && gpu.tables.giveWay());
      return address;
    }
  }

  /** The one that has lain longest, of those that fit. */
  private synchronized Optional<Buffer> takeIdle(long size) {
    Optional<Buffer> found =
        idle.stream()
            .filter(
                buffer -> buffer.capacity >= size && buffer.capacity <= Math.max(2 * size, SMALL))
            .findFirst();
    found.ifPresent(idle::remove);
    return found;
  }

  /** The trainer has queued its last work on this buffer. */
  synchronized void giveBack(Buffer buffer) {
    Gpu.quietly(() -> gpu.call("cuEventRecord", buffer.lastUse, Gpu.TRAINER_STREAM));
    idle.addLast(buffer);
    keepOnly(blocks > 0 ? mostIdle : 0);
  }

  synchronized void blockAdded() {
    blocks++;
  }

  synchronized void blockFreed() {
    blocks--;
    keepOnly(blocks > 0 ? mostIdle : 0);
  }

  synchronized void keepOnly(int count) {
    while (idle.size() > count) {
      Buffer buffer = idle.removeFirst();
      gpu.releaseLater(
          () -> {
            // Our stream too, since the trainer never waited for a batch that was cancelled.
            gpu.call("cuStreamSynchronize", gpu.stream);
            gpu.call("cuEventSynchronize", buffer.lastUse);
            gpu.call("cuEventDestroy_v2", buffer.lastUse);
            gpu.call("cuMemFree_v2", buffer.address);
          });
    }
  }
}
