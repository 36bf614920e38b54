package io.graphflux.memory.internal;

import io.graphflux.internal.Startup;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A run of bytes outside the heap, of at most 2 GiB, in little-endian order. Every access is
 * checked against its bounds; the caller answers for its {@link Lifetime}.
 */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, no memory is touched.
public final class Region {
  public static final long LARGEST = Integer.MAX_VALUE;

  final long address;

  /** Whether it is mapped from a file that may be cut short, or whose disk may fail. */
  final boolean isOfFile;

  private final long size;

  /** The buffer whose collection would free the bytes, if there is one. */
  private final @Nullable ByteBuffer keeper;

  Region(long address, long size, @Nullable ByteBuffer keeper) {
    this(address, size, keeper, false);
  }

  private Region(long address, long size, @Nullable ByteBuffer keeper, boolean isOfFile) {
    this.isOfFile = isOfFile;
    this.address = address;
    this.size = size;
    this.keeper = keeper;
  }

  /** Views all of a direct buffer. */
  public static Region of(ByteBuffer direct) {
    Startup.checkJvm();
    if (!direct.isDirect()) {
      throw new IllegalArgumentException("A region views only direct buffers");
    }
    return new Region(MemoryUtil.getByteBufferAddress(direct), direct.capacity(), direct);
  }

  public long size() {
    return size;
  }

  /** For the CUDA driver, which takes no buffers. */
  public long address() {
    return address;
  }

  public Region slice(long offset, long length) {
    long start = at(offset, length);
    return new Region(
        start, length, keeper == null ? null : keeper.slice((int) offset, (int) length), isOfFile);
  }

  /** The same bytes, as those of a file that may fail, or of one that cannot. */
  Region ofFile(boolean mayFail) {
    return new Region(address, size, keeper, mayFail);
  }

  /** The same bytes as a buffer, which is valid only as long as they are. */
  public ByteBuffer buffer() {
    ByteBuffer view =
        keeper == null ? MemoryUtil.directBuffer(address, (int) size) : keeper.slice(0, (int) size);
    return view.order(ByteOrder.LITTLE_ENDIAN);
  }

  public byte getByte(long offset) {
    byte value = MemoryUtil.getByte(at(offset, Byte.BYTES));
    Reference.reachabilityFence(this);
    return value;
  }

  public short getShort(long offset) {
    short value = MemoryUtil.getShort(at(offset, Short.BYTES));
    Reference.reachabilityFence(this);
    return value;
  }

  public int getInt(long offset) {
    int value = MemoryUtil.getInt(at(offset, Integer.BYTES));
    Reference.reachabilityFence(this);
    return value;
  }

  public long getLong(long offset) {
    long value = MemoryUtil.getLong(at(offset, Long.BYTES));
    Reference.reachabilityFence(this);
    return value;
  }

  public void putInt(long offset, int value) {
    MemoryUtil.putInt(at(offset, Integer.BYTES), value);
    Reference.reachabilityFence(this);
  }

  public void putLong(long offset, long value) {
    MemoryUtil.putLong(at(offset, Long.BYTES), value);
    Reference.reachabilityFence(this);
  }

  public byte[] toByteArray() {
    byte[] bytes = new byte[(int) size];
    MemoryUtil.copyFromMemory(address, bytes, 0, size);
    Reference.reachabilityFence(this);
    return bytes;
  }

  /** Copies {@code length} bytes at {@code offset} to the start of an array. */
  void get(long offset, byte[] bytes, int length) {
    MemoryUtil.copyFromMemory(
        at(offset, length), bytes, Objects.checkFromIndexSize(0, length, bytes.length), length);
    Reference.reachabilityFence(this);
  }

  public void put(long offset, byte[] bytes) {
    put(offset, bytes, 0, bytes.length);
  }

  public void put(long offset, byte[] bytes, int from, int length) {
    MemoryUtil.copyToMemory(
        bytes, Objects.checkFromIndexSize(from, length, bytes.length), at(offset, length), length);
    Reference.reachabilityFence(this);
  }

  /** Copies {@code length} bytes of another region to {@code offset}. */
  public void put(long offset, Region source, long sourceOffset, long length) {
    MemoryUtil.copyMemory(source.at(sourceOffset, length), at(offset, length), length);
    Reference.reachabilityFence(source);
    Reference.reachabilityFence(this);
  }

  public void zero(long offset, long length) {
    MemoryUtil.setMemory(at(offset, length), length, (byte) 0);
    Reference.reachabilityFence(this);
  }

  public Region copy(Space space) {
    Region copy = space.allocate(size);
    copy.put(0, this, 0, size);
    return copy;
  }

  /** The address of {@code length} bytes at {@code offset}, once they are known to lie inside. */
  long at(long offset, long length) {
    return address + Objects.checkFromIndexSize(offset, length, size);
  }
}
