package io.graphflux.memory.internal;

import java.nio.ByteBuffer;

/** An allocator of zeroed off-heap memory. */
public interface Space {
  /** Memory that the garbage collector frees, counted against the JVM's direct memory limit. */
  Space COLLECTED = size -> Region.of(ByteBuffer.allocateDirect(Math.toIntExact(size)));

  /** The same on huge pages where it is large, for what is read at random. */
  Space COLLECTED_HUGE = size -> HugePages.renew(COLLECTED.allocate(size));

  /** Gives zeroed bytes. */
  Region allocate(long size);

  /** Tells that a region from here is never touched again, so that it may be freed early. */
  default void discard(Region region) {}
}
