package io.graphflux.memory.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Owns mapped files and off-heap allocations, such as those of one graph, and frees them together.
 */
public final class Arena implements AutoCloseable {
  private final Lifetime lifetime;
  private final Map<Region, Runnable> frees = new LinkedHashMap<>();

  public Arena() {
    lifetime = new Lifetime("graph", this::freeAll);
  }

  /** For the files of a store, which {@code files} checks. */
  public Arena(Consumer<FileCheck> files) {
    lifetime = Lifetime.ofFiles(this::freeAll, files);
  }

  public Lifetime lifetime() {
    return lifetime;
  }

  /** Maps part of a file. The mapping outlives the channel. */
  public Region map(FileChannel file, FileChannel.MapMode mode, long position, long size)
      throws IOException {
    MappedByteBuffer mapping = file.map(mode, position, size);
    return keep(Region.of(mapping).ofFile(true), () -> unmap(mapping));
  }

  /** Maps rows that lie one after the other in a file, which has no checksums. */
  public Rows mapRows(FileChannel file, long position, long count, int width) throws IOException {
    int shift = Rows.shiftFor(width);
    List<Region> chunks = new ArrayList<>();
    for (int i = 0; i < Values.chunksFor(count, shift); i++) {
      long start = position + ((long) i << shift) * width;
      chunks.add(
          map(file, FileChannel.MapMode.READ_ONLY, start, Values.rowsIn(i, count, shift) * width));
    }
    return Rows.mapped(chunks, count, width, shift, null);
  }

  /** Zeroed memory of this arena's own, on huge pages where it is large. */
  public Region allocate(long size) {
    Region region = allocateRaw(size);
    Halves.sum(
        size,
        size / Long.BYTES,
        (half, from, to) -> {
          region.zero(from, to - from);
          return 0;
        });
    return region;
  }

  private Region allocateRaw(long size) {
    Allocation allocation = new Allocation(size);
    return keep(allocation.region(), allocation::free);
  }

  /** Copies mapped bytes to memory of this arena's own. The mapping stays readable. */
  Region preload(Region mapped, @Nullable BlockChecks checks, int piece) {
    Region copy = allocateRaw(mapped.size());
    if (checks == null) {
      copy.put(0, mapped, 0, mapped.size());
    } else {
      checks.copy(piece, mapped, copy);
    }
    MappedReads.check();
    HugePages.dropMapped(mapped);
    return copy;
  }

  @Override
  public void close() {
    lifetime.close();
  }

  /** Frees one region ahead of the others, if it is this arena's. */
  public synchronized void free(Region region) {
    Runnable free = frees.remove(region);
    if (free != null) {
      free.run();
    }
  }

  private synchronized Region keep(Region region, Runnable free) {
    frees.put(region, free);
    return region;
  }

  private synchronized void freeAll() {
    frees.values().forEach(Runnable::run);
    frees.clear();
  }

  /** Java 17 has no public way to unmap, and waiting for a collection would hold deleted files. */
  private static void unmap(MappedByteBuffer mapping) {
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      java.lang.reflect.Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), mapping);
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(Arena.class).debug("The garbage collector will unmap the file", e);
    }
  }
}
