package io.graphflux.memory.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Memory that is bounded by the disk, and not by the heap or by the machine's memory. All but the
 * first few megabytes are mapped from a temporary file that has no name. It is freed as a whole.
 */
public final class ScratchFile implements Space, AutoCloseable {
  private static final int IN_MEMORY = 4 << 20;
  private static final int MAPPED_AT_ONCE = 16 << 20;
  private static final int ZEROS = 1 << 16;

  private final Arena arena = new Arena();
  private @Nullable RandomAccessFile file;
  private @Nullable Region mapped;
  private long used;
  private long inMemory;

  @Override
  public synchronized Region allocate(long size) {
    if (inMemory + size <= IN_MEMORY) {
      inMemory += size;
      return arena.allocate(size);
    }
    if (mapped == null || used + size > mapped.size()) {
      mapped = mapMore(Math.max(size, MAPPED_AT_ONCE));
      used = 0;
    }
    Region region = mapped.slice(used, size);
    used += (size + Long.BYTES - 1) & -Long.BYTES;
    return region;
  }

  /** The bytes are written first, so that a full disk is an error and not a signal. */
  private Region mapMore(long size) {
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    // A pending interrupt would close the channel.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (file == null) {
        Path path = Files.createTempFile("graphflux-", ".scratch");
        file = new RandomAccessFile(path.toFile(), "rw");
        Files.delete(path);
      }
      long start = file.length();
      file.seek(start);
      byte[] zeros = new byte[ZEROS];
      for (long left = size; left > 0; left -= ZEROS) {
        file.write(zeros);
      }
      return arena.map(file.getChannel(), FileChannel.MapMode.READ_WRITE, start, size);
    } catch (IOException e) {
      throw new GraphFluxException(
          "Cannot keep a live graph's updates in "
              + folder
              + ": "
              + Messages.clause(e)
              + ". Free space there, or name another folder with -Djava.io.tmpdir.",
          e);
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public synchronized void close() {
    arena.close();
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ScratchFile.class).debug("The file ends with the process", e);
    }
  }
}
