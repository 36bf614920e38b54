package io.graphflux.gpu.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.Arena;
import io.graphflux.memory.internal.FreeMemory;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.sample.internal.program.Program;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The edges that a GPU samples from: in device memory, or in page-locked host memory, which the GPU
 * reads across the bus.
 */
final class ResidentEdges extends SharedDeviceMemory {
  private static final int FOR_ALL_CONTEXTS_AND_MAPPED = 0x1 | 0x2;

  private final Gpu gpu;
  private final long address;
  private final long size;
  private final boolean isOnHost;

  private ResidentEdges(Gpu gpu, long address, long size, boolean isOnHost) {
    this.gpu = gpu;
    this.address = address;
    this.size = size;
    this.isOnHost = isOnHost;
  }

  /**
   * Shares those of another loader, or copies them. The caller holds the lock for filling, and
   * releases them.
   *
   * @param room what they may take of the device
   * @param orOnHost whether they go to the host if they do not fit there
   * @throws IllegalArgumentException if there is no room, with the reason as a sentence
   */
  static ResidentEdges of(Gpu gpu, DeviceHops hops, long room, boolean orOnHost)
      throws InterruptedException {
    Program program = hops.program();
    Optional<ResidentEdges> shared =
        gpu.tables
            .share(List.of(program.graph(), false), ResidentEdges.class)
            .or(
                () ->
                    orOnHost
                        ? gpu.tables.share(List.of(program.graph(), true), ResidentEdges.class)
                        : Optional.empty());
    if (shared.isPresent()) {
      return shared.get();
    }
    ResidentEdges edges = allocate(gpu, Math.max(1, program.graphBytes()), room, orOnHost);
    gpu.tables.add(List.of(program.graph(), edges.isOnHost), edges);
    try {
      edges.fill(hops);
      return edges;
    } catch (InterruptedException | RuntimeException | Error e) {
      gpu.tables.release(edges);
      throw e;
    }
  }

  private static ResidentEdges allocate(Gpu gpu, long size, long room, boolean orOnHost) {
    OptionalLong address = size <= room ? gpu.tryAllocate(size) : OptionalLong.empty();
    if (address.isPresent()) {
      return new ResidentEdges(gpu, address.getAsLong(), size, false);
    }
    if (!orOnHost || size > FreeMemory.bytes()) {
      throw new SettingException(
          "The edges take "
              + Messages.bytes(size)
              + ", which fits neither "
              + Setting.DEVICE_MEMORY
              + " nor the host's free memory.");
    }
    // Every GPU that the kernels run on sees such memory at the host's own address.
    return new ResidentEdges(
        gpu, gpu.create("cuMemHostAlloc", size, FOR_ALL_CONTEXTS_AND_MAPPED), size, true);
  }

  /** It stops if they are closed. */
  private void fill(DeviceHops hops) throws InterruptedException {
    List<Program.Piece> pieces = hops.program().pieces();
    long stream = gpu.newStream();
    try (Arena arena = new Arena()) {
      Region staging =
          arena.allocate(pieces.stream().mapToLong(Program.Piece::bytes).max().orElse(0));
      for (int i = 0; i < pieces.size() && lifetime().tryPin(); i++) {
        try {
          if (Thread.interrupted()) {
            throw new InterruptedException();
          }
          Region piece = staging.slice(0, pieces.get(i).bytes());
          hops.writePiece(i, piece);
          gpu.call(
              "cuMemcpyAsync", address + pieces.get(i).at(), piece.address(), piece.size(), stream);
          gpu.call("cuStreamSynchronize", stream);
        } finally {
          lifetime().unpin();
        }
      }
    } finally {
      gpu.call("cuStreamDestroy_v2", stream);
    }
  }

  long address() {
    return address;
  }

  @Override
  long bytes() {
    return isOnHost ? 0 : size;
  }

  /** Whoever pinned them has waited for their own work. */
  @Override
  void free() {
    gpu.releaseLater(() -> gpu.call(isOnHost ? "cuMemFreeHost" : "cuMemFree_v2", address));
  }

  @Override
  public String toString() {
    return Messages.bytes(size)
        + " of edges in "
        + (isOnHost ? "page-locked host memory" : "its own memory");
  }
}
