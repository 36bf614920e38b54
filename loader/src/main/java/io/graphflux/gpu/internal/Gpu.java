package io.graphflux.gpu.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.memory.internal.Lifetime;
import io.graphflux.memory.internal.PageLocks;
import io.graphflux.memory.internal.Region;
import io.graphflux.memory.internal.Space;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One GPU, in the primary context that PyTorch uses too. Our copies and kernels run on a stream of
 * their own, and the trainer's on the default stream. It lasts as long as the process, and holds no
 * memory once all loaders and batches are closed.
 */
public final class Gpu {
  static final long TRAINER_STREAM = 0;

  private static final int NON_BLOCKING = 1;
  private static final int EVENT_SLEEPS_AND_HAS_NO_TIME = 0x1 | 0x2;
  private static final int LOCKED_FOR_ALL_CONTEXTS = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Gpu.class);
  private static final Map<Integer, Gpu> OPEN = new HashMap<>();

  final long stream;
  final Object makingRoom = new Object();
  final PrefetchedHops drawnAhead = new PrefetchedHops();
  final DeviceBuffers buffers = new DeviceBuffers(this, 4, drawnAhead::moveToHostAfterDraws);

  /** For drawn fields, of which a whole window has one each. */
  final DeviceBuffers drawnBuffers = new DeviceBuffers(this, 64, drawnAhead::moveToHost);

  final Kernels kernels = new Kernels(this);
  final Tables tables = new Tables(this);

  private final Cuda cuda;
  private final int number;
  private final long context;
  private final long readStream;
  private final ExecutorService releaser =
      Executors.newSingleThreadExecutor(Threads.named("gpu-release"));
  private int releasesPending;
  private volatile Runnable emptyTrainersCache = () -> {};
  private final AtomicBoolean toldOfRefusedLock = new AtomicBoolean();

  private Gpu(Cuda cuda, int number) {
    this.cuda = cuda;
    this.number = number;
    int[] device = new int[1];
    cuda.call("cuDeviceGet", device, number);
    context = cuda.create("cuDevicePrimaryCtxRetain", device[0]);
    stream = newStream();
    readStream = newStream();
  }

  /** A GPU that the driver is known to have. */
  public static synchronized Gpu of(int number) {
    Cuda cuda =
        Cuda.find()
            .orElseThrow(
                () ->
                    new GraphFluxException(
                        "The CUDA driver did not load. Name its library with "
                            + Cuda.DRIVER_SETTING
                            + "."));
    return OPEN.computeIfAbsent(number, absent -> new Gpu(cuda, number));
  }

  /** Calls the driver, and leaves the thread's own context as it was. */
  void call(String function, Object... arguments) {
    cuda.check(function, inContext(() -> cuda.status(function, arguments)));
  }

  long create(String function, Object... arguments) {
    return inContext(() -> cuda.create(function, arguments));
  }

  private <T> T inContext(Supplier<T> call) {
    cuda.call("cuCtxPushCurrent_v2", context);
    try {
      return call.get();
    } finally {
      cuda.status("cuCtxPopCurrent_v2", (Object) new long[1]);
    }
  }

  long newStream() {
    return create("cuStreamCreate", NON_BLOCKING);
  }

  long newEvent() {
    return create("cuEventCreate", EVENT_SLEEPS_AND_HAS_NO_TIME);
  }

  /** Whether the work before an event is done. It never waits, and a failure counts as not done. */
  boolean hasPassed(long event) {
    return inContext(() -> cuda.status("cuEventQuery", event)) == 0;
  }

  /** Tells how to make the trainer's framework give back the memory that it keeps unused. */
  public void onOutOfMemory(Runnable emptyCache) {
    emptyTrainersCache = emptyCache;
  }

  /** The address of so many bytes, or none if the device is out of memory. */
  OptionalLong tryAllocate(long bytes) {
    OptionalLong address = allocateOnce(bytes);
    if (address.isPresent()) {
      return address;
    }
    emptyTrainersCache.run();
    return allocateOnce(bytes);
  }

  private OptionalLong allocateOnce(long bytes) {
    long[] address = new long[1];
    int status = inContext(() -> cuda.status("cuMemAlloc_v2", address, bytes));
    if (status == Cuda.OUT_OF_MEMORY) {
      return OptionalLong.empty();
    }
    cuda.check("cuMemAlloc_v2", status);
    return OptionalLong.of(address[0]);
  }

  long freeBytes() {
    long[] free = new long[1];
    call("cuMemGetInfo_v2", free, new long[1]);
    return free[0];
  }

  /** Starts a copy. Memory that is not page-locked has been read when this returns. */
  @SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
  void copy(Region from, long to, long onStream) {
    if (from.size() > 0) {
      call("cuMemcpyHtoDAsync_v2", to, from.address(), from.size(), onStream);
    }
    Reference.reachabilityFence(from);
  }

  /** Reads bytes that no queued work is going to write, and waits for none. */
  Region read(long address, long bytes) {
    Region into = Space.COLLECTED.allocate(bytes);
    read(address, into, readStream);
    return into;
  }

  void read(long address, Region into, long onStream) {
    if (into.size() > 0) {
      call("cuMemcpyDtoHAsync_v2", into.address(), address, into.size(), onStream);
      call("cuStreamSynchronize", onStream);
    }
  }

  /** Page-locks a pool's block, unless it is already. It stays so until the pool frees it. */
  void lockPages(Lifetime block) {
    block.pageLocks().ifPresent(locks -> locks.lockOnce(this, this::lock));
  }

  private PageLocks.Unlock lock(Region pages) {
    int status =
        inContext(
            () ->
                cuda.status(
                    "cuMemHostRegister_v2",
                    pages.address(),
                    pages.size(),
                    LOCKED_FOR_ALL_CONTEXTS));
    if (status != 0 && status != Cuda.ALREADY_LOCKED && !toldOfRefusedLock.getAndSet(true)) {
      LOG.warn(
          Setting.spell(
              "The CUDA driver did not page-lock {} (status {}), so batches reach {} more slowly."
                  + " Free some memory, or lower "
                  + Setting.MEMORY
                  + "."),
          Messages.bytes(pages.size()),
          status,
          this);
    }
    buffers.blockAdded();
    drawnBuffers.blockAdded();
    return free ->
        releaseLater(
            () -> {
              if (status == 0) {
                quietly(() -> call("cuMemHostUnregister", pages.address()));
              }
              free.run();
              buffers.blockFreed();
              drawnBuffers.blockFreed();
            });
  }

  /** Frees something on a thread that may wait for the device, which the trainer's must not. */
  synchronized void releaseLater(Runnable release) {
    releasesPending++;
    releaser.execute(
        () -> {
          try {
            quietly(release);
          } finally {
            released();
          }
        });
  }

  private synchronized void released() {
    releasesPending--;
    notifyAll();
  }

  /**
   * Waits until all that was given to {@link #releaseLater} is free, or the thread is interrupted.
   */
  public synchronized void awaitReleases() {
    try {
      while (releasesPending > 0) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** After a fault on the device every call fails. The next batch tells so, and freeing goes on. */
  static void quietly(Runnable release) {
    try {
      release.run();
    } catch (Cuda.Failure e) {
      LOG.debug("Memory of a GPU was not released", e);
    }
  }

  @Override
  public String toString() {
    return "gpu:" + number;
  }
}
