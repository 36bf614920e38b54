package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Blocks under one byte budget, which counts their capacity, idle or not. Reusing a block spares
 * the page faults of fresh memory.
 */
public final class BlockPool implements AutoCloseable {
  /** A new block is this fraction larger than asked, since the next batch is a little different. */
  private static final int SLACK_DIVISOR = 16;

  private static final long SMALL_BLOCK = 64 << 10;

  private final long budget;
  private final Runnable onReturn;
  private final Deque<Memory> idle = new ArrayDeque<>();
  private long held;
  private long inUse;
  private long peak;
  private int blocksInUse;
  private boolean closed;

  /** Makes a pool; {@code onReturn} runs, under no lock of the pool's, after each block returns. */
  public BlockPool(long budget, Runnable onReturn) {
    this.budget = budget;
    this.onReturn = onReturn;
  }

  /**
   * A block of this size, with undefined contents, or null if it does not fit beside those in use.
   * Idle blocks are evicted to make room.
   *
   * @throws GraphFluxException if it could never fit
   */
  public synchronized @Nullable Block tryReserve(long size) {
    checkSize(size);
    if (closed || size > available()) {
      return null;
    }
    return use(takeIdle(size).orElseGet(() -> allocate(size)), size);
  }

  /** As {@link #tryReserve}, in memory from elsewhere, which is the pool's if it gives a block. */
  public synchronized @Nullable Block tryAdopt(Memory memory, long size) {
    checkSize(size);
    if (closed || capacity(memory) > available()) {
      return null;
    }
    evictFor(capacity(memory));
    hold(memory);
    return use(memory, size);
  }

  /** Gives the caller the most recently used idle memory that is as wanted, if there is any. */
  public synchronized Optional<Memory> removeIdle(Predicate<Memory> wanted) {
    Optional<Memory> found = takeIdle(wanted);
    found.ifPresent(memory -> held -= capacity(memory));
    return found;
  }

  /** Frees idle blocks, those that have lain longest first, until it has only so many in all. */
  public synchronized void shrinkTo(int count) {
    while (!idle.isEmpty() && blocksInUse + idle.size() > count) {
      free(idle.removeLast());
    }
  }

  private void checkSize(long size) {
    if (size > budget) {
      throw new GraphFluxException(
          "A batch needs "
              + Messages.bytes(size)
              + " ("
              + size
              + " bytes), but the memory budget is "
              + Messages.bytes(budget)
              + ". Raise "
              + Setting.MEMORY
              + ", or lower "
              + Setting.BATCH_SIZE
              + " or "
              + Setting.FANOUT
              + ".");
    }
  }

  private Block use(Memory memory, long size) {
    inUse += capacity(memory);
    blocksInUse++;
    return new Block(
        memory.region().slice(0, size),
        new Lifetime("batch", () -> giveBack(memory), memory.pageLocks()));
  }

  public long budget() {
    return budget;
  }

  /** The bytes that new blocks could still take. */
  public synchronized long available() {
    return budget - inUse;
  }

  /** The capacity of all blocks, idle ones included. */
  public synchronized long held() {
    return held;
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  public synchronized long peak() {
    return peak;
  }

  public synchronized int blocksInUse() {
    return blocksInUse;
  }

  /** Frees idle blocks now, and the others as they return. */
  @Override
  public synchronized void close() {
    closed = true;
    shrinkTo(0);
  }

  /** The most recently used block that fits without much waste: it may still be in a cache. */
  private Optional<Memory> takeIdle(long size) {
    long largest = Math.max(2 * size, SMALL_BLOCK);
    return takeIdle(block -> capacity(block) >= size && capacity(block) <= largest);
  }

  private Optional<Memory> takeIdle(Predicate<Memory> wanted) {
    Optional<Memory> found = idle.stream().filter(wanted).findFirst();
    found.ifPresent(idle::remove);
    return found;
  }

  private Memory allocate(long size) {
    long capacity = Math.min(size + size / SLACK_DIVISOR, Math.min(available(), Region.LARGEST));
    // One block that did not suit always goes, so that the pool never has more than were in use.
    if (!idle.isEmpty()) {
      free(idle.removeLast());
    }
    evictFor(capacity);
    Memory memory = new Allocation(capacity);
    hold(memory);
    return memory;
  }

  private void evictFor(long capacity) {
    while (held + capacity > budget) {
      free(idle.removeLast());
    }
  }

  private void hold(Memory memory) {
    held += capacity(memory);
    peak = Math.max(peak, held);
  }

  private void giveBack(Memory memory) {
    synchronized (this) {
      inUse -= capacity(memory);
      blocksInUse--;
      if (closed) {
        free(memory);
      } else {
        idle.addFirst(memory);
      }
    }
    onReturn.run();
  }

  private void free(Memory memory) {
    held -= capacity(memory);
    memory.free();
  }

  private static long capacity(Memory memory) {
    return memory.region().size();
  }
}
