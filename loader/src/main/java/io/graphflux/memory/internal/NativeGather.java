package io.graphflux.memory.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.util.MemoryUtil;
import org.slf4j.LoggerFactory;

/**
 * The gather of {@code gather.c}, where the jar has that library for this platform. It gives the
 * same bytes as Java's loop. {@code -Dgraphflux.native=false} leaves it out.
 */
public final class NativeGather {
  /** From the plainest on. A processor that has one has those before it. */
  static final List<String> INSTRUCTIONS = List.of("plain", "SSE2", "AVX2", "AVX-512");

  /** The place of the best that this processor has, or -1 without the library. */
  static final int BEST = load();

  static final int ROWS_AT_ONCE = 4096;

  /**
   * So many bytes would push the next rows out of the caches, and be gone before anyone reads them.
   */
  private static final long STREAMED_FROM = 4 << 20;

  /** Of a file's rows, so many bytes are fetched while as many are copied. */
  private static final int FETCHED_AT_ONCE = 4 << 10;

  private static final ThreadLocal<Region> ADDRESSES =
      ThreadLocal.withInitial(() -> Space.COLLECTED.allocate((long) ROWS_AT_ONCE * Long.BYTES));

  /** The most that the library has done in this process: nothing, prefetching, or copying. */
  private static final AtomicInteger USE = new AtomicInteger();

  private NativeGather() {}

  /** How this process has gathered rows so far. */
  public static String describe() {
    return switch (USE.get()) {
      case 0 -> "java";
      case 1 -> "java, with native prefetch";
      default -> "native (" + INSTRUCTIONS.get(BEST) + ")";
    };
  }

  private static void noteUse(int use) {
    if (USE.get() < use) {
      USE.accumulateAndGet(use, Math::max);
    }
  }

  /** Copies ids that are mostly adjacent, unless a file is involved, and tells whether it has. */
  static boolean gatherStretches(Rows rows, RowIds ids, Region target) {
    if (target.isOfFile || rows.chunkOf(ids.get(0)).isOfFile) {
      return false;
    }
    Region list = ADDRESSES.get();
    long[] chunks = rows.addresses();
    long width = rows.width();
    long to = target.at(0, ids.size() * width);
    for (int done = 0; done < ids.size(); ) {
      long start = to + done * width;
      int count = 0;
      for (; done < ids.size() && count < ROWS_AT_ONCE / 2; count++) {
        long first = ids.get(done);
        int adjacent = rows.runAt(first, ids.stretchAt(done));
        list.putLong(2L * count * Long.BYTES, rows.address(chunks, first));
        list.putLong((2L * count + 1) * Long.BYTES, adjacent * width);
        done += adjacent;
      }
      copyStretches(list.address, count, start);
    }
    noteUse(2);
    return true;
  }

  /**
   * Copies rows, at least one, whose checksums were checked. A file may be cut short at any moment,
   * which only Java's own reads survive. So C only prefetches the rows of one, and writes to none.
   */
  static void gather(int instructions, Rows rows, RowIds ids, Region target) {
    Region list = ADDRESSES.get();
    // Rows move out of their file and never back, so this is asked before their addresses.
    boolean isOfFile = rows.chunkOf(ids.get(0)).isOfFile || target.isOfFile;
    long[] chunks = rows.addresses();
    int width = rows.width();
    long to = target.at(0, (long) ids.size() * width);
    boolean streams = (long) ids.size() * width >= STREAMED_FROM;
    for (int done = 0; done < ids.size(); done += ROWS_AT_ONCE) {
      int count = Math.min(ROWS_AT_ONCE, ids.size() - done);
      listAddresses(rows, chunks, ids, done, count, list.address);
      copyListed(instructions, list, count, width, to + (long) done * width, isOfFile, streams);
    }
  }

  /** Likewise for the rows at the first so many addresses, which lie in no file. */
  static void gather(long[] addresses, int count, int width, Region target, long offset) {
    Region list = ADDRESSES.get();
    list.buffer().asLongBuffer().put(addresses, 0, count);
    long to = target.at(offset, (long) count * width);
    copyListed(BEST, list, count, width, to, target.isOfFile, target.size() >= STREAMED_FROM);
  }

  private static void copyListed(
      int instructions,
      Region list,
      int count,
      int width,
      long to,
      boolean isOfFile,
      boolean streams) {
    if (isOfFile) {
      copyFromFile(list.address, count, width, to);
    } else {
      copy(instructions, list.address, count, width, to, streams);
    }
    noteUse(isOfFile ? 1 : 2);
  }

  private static void listAddresses(
      Rows rows, long[] chunks, RowIds ids, int first, int count, long list) {
    for (int i = 0; i < count; i++) {
      MemoryUtil.putLong(list + (long) i * Long.BYTES, rows.address(chunks, ids.get(first + i)));
    }
  }

  private static void copyFromFile(long list, int count, int width, long to) {
    int run = Math.max(1, FETCHED_AT_ONCE / width);
    fetch(list, Math.min(run, count), width);
    for (int first = 0; first < count; first += run) {
      int end = Math.min(first + run, count);
      fetch(list + (long) end * Long.BYTES, Math.min(run, count - end), width);
      for (int i = first; i < end; i++) {
        MemoryUtil.copyMemory(
            MemoryUtil.getLong(list + (long) i * Long.BYTES), to + (long) i * width, width);
      }
    }
  }

  private static int load() {
    String name =
        "gather-" + System.getProperty("os.name") + "-" + System.getProperty("os.arch") + ".so";
    try (InputStream library = NativeGather.class.getResourceAsStream(name)) {
      if (library == null || "false".equals(System.getProperty("graphflux.native"))) {
        return -1;
      }
      Path file = Files.createTempFile("graphflux-gather", ".so");
      try (OutputStream out = Files.newOutputStream(file)) {
        library.transferTo(out);
        System.load(file.toAbsolutePath().toString());
      } finally {
        Files.delete(file);
      }
      return bestInstructions();
    } catch (IOException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(NativeGather.class).debug("Java gathers the rows", e);
      return -1;
    }
  }

  private static native int bestInstructions();

  private static native void copy(
      int instructions, long rows, int count, int width, long to, boolean streams);

  private static native void copyStretches(long list, int count, long to);

  private static native void fetch(long rows, int count, int width);
}
