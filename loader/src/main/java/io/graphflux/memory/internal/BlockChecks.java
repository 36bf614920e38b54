package io.graphflux.memory.internal;

import io.graphflux.internal.Crc32c;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Checks each block of a mapped file before it is first read. The file is mapped in pieces, and
 * each piece starts a new block. Any thread may call it, with the mappings pinned.
 */
public final class BlockChecks {
  public static final int BLOCK_BYTES = 1 << 16;

  /** Looking up so many rows' blocks takes about as long as one block's checksum. */
  private static final int ROWS_A_BLOCK = 1024;

  private static final int STARTED = 1;
  private static final int PASSED = 2;

  /** A checksum is taken of a copy: on a mapping whose file was cut, it would crash the JVM. */
  private static final ThreadLocal<byte[]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[BLOCK_BYTES]);

  /** Hears what becomes of the file. */
  public interface Owner {
    /** Called before any bytes are first handed out, and perhaps more than once. */
    void reading();

    /** Takes note of damage, and gives the error to throw. */
    RuntimeException damaged(String cause);
  }

  private final Region[] pieces;
  private final int[] firstBlocks;
  private final int[] checksums;
  private final Owner owner;
  private final AtomicIntegerArray states;
  private final AtomicInteger unchecked;
  private final AtomicLong rowsLookedUp = new AtomicLong();
  private volatile boolean isRead;
  private volatile boolean isReadSingly;

  /**
   * Guards a file's pieces.
   *
   * @param checksums the CRC-32C of each block, or none if the file is checked in another way
   */
  public BlockChecks(List<Region> pieces, int[] checksums, Owner owner) {
    this.pieces = pieces.toArray(Region[]::new);
    this.checksums = checksums;
    this.owner = owner;
    firstBlocks = new int[pieces.size() + 1];
    for (int i = 0; i < pieces.size(); i++) {
      firstBlocks[i + 1] = firstBlocks[i] + blocksUpTo(pieces.get(i).size());
    }
    if (checksums.length != 0 && checksums.length != firstBlocks[pieces.size()]) {
      throw new IllegalArgumentException("it lacks a checksum for each block");
    }
    states = new AtomicIntegerArray(checksums.length);
    unchecked = new AtomicInteger(checksums.length);
  }

  /** Checks the start of a piece, which is read only while the file is opened. */
  public void checkHeader(int piece, long length) {
    checkBlocks(piece, 0, Math.min(length, pieces[piece].size()));
  }

  /** Checks again every block that has been checked, or with {@code all} every block. */
  public void checkAgain(boolean all) {
    for (int piece = 0; piece < pieces.length && checksums.length > 0; piece++) {
      for (int block = firstBlocks[piece]; block < firstBlocks[piece + 1]; block++) {
        if (all || states.get(block) != 0) {
          verify(piece, block);
        }
      }
    }
  }

  /** Checks bytes of a piece that are about to be read, and tells whether no block is left. */
  boolean check(int piece, long address, long length) {
    announce();
    checkBlocks(piece, address - pieces[piece].address, length);
    return unchecked.get() == 0;
  }

  /**
   * One unread block makes every read look up its own. So once most blocks have been read, the rest
   * are checked too, at the pace of those lookups.
   */
  void catchUp(int rows) {
    if (unchecked.get() > checksums.length / 2) {
      return;
    }
    long before = rowsLookedUp.getAndAdd(rows);
    long end = Math.min(checksums.length, (before + rows) / ROWS_A_BLOCK);
    int piece = 0;
    for (long block = before / ROWS_A_BLOCK; block < end; block++) {
      while (block >= firstBlocks[piece + 1]) {
        piece++;
      }
      if (states.get((int) block) != PASSED) {
        verify(piece, (int) block);
      }
    }
  }

  /** Copies a part of a piece. What is copied is the very bytes that were checked. */
  void copy(int piece, Region part, Region target) {
    announce();
    if (checksums.length == 0) {
      target.put(0, part, 0, part.size());
      return;
    }
    long start = part.address - pieces[piece].address;
    for (long done = 0, length; done < part.size(); done += length) {
      long at = start + done;
      int within = (int) (at % BLOCK_BYTES);
      length = Math.min(BLOCK_BYTES - within, part.size() - done);
      byte[] block = verify(piece, firstBlocks[piece] + (int) (at / BLOCK_BYTES));
      target.put(done, block, within, (int) length);
    }
  }

  /** From now on a read fetches only its own page from disk, and a check only its own block. */
  void readSingly() {
    if (!isReadSingly) {
      isReadSingly = true;
      Arrays.stream(pieces).forEach(PageAdvice.RANDOM::give);
    }
  }

  private void announce() {
    if (!isRead) {
      owner.reading();
      isRead = true;
    }
  }

  private void checkBlocks(int piece, long offset, long length) {
    if (checksums.length == 0 || length == 0) {
      return;
    }
    int first = firstBlocks[piece];
    int end = first + blocksUpTo(offset + length);
    for (int block = first + (int) (offset / BLOCK_BYTES); block < end; block++) {
      if (states.get(block) != PASSED) {
        verify(piece, block);
      }
    }
  }

  /** Gives the block's bytes, at the start of this thread's scratch space. */
  private byte[] verify(int piece, int block) {
    // Marked first, so that a check after a change to the file cannot miss it.
    states.compareAndSet(block, 0, STARTED);
    long offset = (long) (block - firstBlocks[piece]) * BLOCK_BYTES;
    int length = (int) Math.min(BLOCK_BYTES, pieces[piece].size() - offset);
    byte[] bytes = SCRATCH.get();
    if (isReadSingly) {
      PageAdvice.WILL_NEED.give(pieces[piece].slice(offset, length));
    }
    try {
      pieces[piece].get(offset, bytes, length);
      MappedReads.check();
    } catch (InternalError e) {
      throw owner.damaged("it is cut short, or its disk cannot be read");
    }
    if (Crc32c.of(bytes, 0, length) != checksums[block]) {
      throw owner.damaged("its checksum is wrong in block " + block);
    }
    if (states.compareAndSet(block, STARTED, PASSED)) {
      unchecked.decrementAndGet();
    }
    return bytes;
  }

  private static int blocksUpTo(long end) {
    return (int) ((end + BLOCK_BYTES - 1) / BLOCK_BYTES);
  }
}
