package io.graphflux.live.internal;

import io.graphflux.store.internal.Disk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Adds records to a log, each synced before it counts. One thread at a time uses it. */
final class LogWriter implements AutoCloseable {
  private static final long SEGMENT_BYTES = 64 << 20;

  private final Log log;
  private RandomAccessFile file;
  private Log.Place end;

  /** Goes on at the end of the last whole record, and cuts off what lies beyond. */
  LogWriter(Log log, Log.Place end) throws IOException {
    this.log = log;
    this.end = end;
    file = open(end);
    try {
      file.setLength(end.offset());
      // The last writer may have been killed before it synced what has just been read.
      file.getFD().sync();
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Makes a log's folder, with its first record. */
  static void create(Log log, Commit first) throws IOException {
    Files.createDirectory(log.folder());
    try (LogWriter writer = new LogWriter(log, startSegment(log, 0))) {
      writer.append(0, first.toBytes());
    }
  }

  /**
   * Gives where the record lies. After a failure, only a new writer can tell what the log holds.
   */
  Log.Place append(long commit, byte[] record) throws IOException {
    if (end.offset() >= SEGMENT_BYTES) {
      roll(commit);
    }
    Log.Place place = end;
    file.seek(place.offset());
    file.write(Log.head(record));
    file.write(record);
    file.getFD().sync();
    end = place.after(record);
    return place;
  }

  private void roll(long commit) throws IOException {
    file.close();
    end = startSegment(log, commit);
    file = open(end);
  }

  /** Deletes the files that hold nothing from a commit on. */
  static void deleteBefore(Log log, long commit) throws IOException {
    long first = log.startFor(commit).segment();
    for (long segment : log.segments()) {
      if (segment < first) {
        Files.delete(log.file(segment));
      }
    }
  }

  private RandomAccessFile open(Log.Place place) throws IOException {
    return new RandomAccessFile(log.file(place.segment()).toFile(), "rw");
  }

  private static Log.Place startSegment(Log log, long commit) throws IOException {
    Path next = log.folder().resolve("next");
    try (FileOutputStream out = new FileOutputStream(next.toFile())) {
      out.write(Log.fileHead());
      out.getFD().sync();
    }
    Files.move(next, log.file(commit), StandardCopyOption.ATOMIC_MOVE);
    Disk.syncFolder(log.folder());
    return Log.Place.startOf(commit);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
