package io.graphflux.live.internal.log;

import io.graphflux.store.internal.Disk;
import io.graphflux.store.internal.StoreFormat;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.LoggerFactory;

/** Adds records to a log, each synced before it counts. One thread at a time uses it. */
public final class LogWriter implements AutoCloseable {
  private static final long SEGMENT_BYTES = 64 << 20;

  /** An erasure rewrites files while commits start new ones, so each has a temporary name. */
  private static final String REWRITTEN = "rewritten";

  private final Log log;
  private final Acknowledgement acknowledgement;
  private RandomAccessFile file;
  private Log.Place end;
  private boolean isOfOldFormat;

  /** Goes on after the last whole record, which is that of the commit {@code latest}. */
  public LogWriter(Log log, Log.Place end, long latest) throws IOException {
    this.log = log;
    this.end = end;
    isOfOldFormat = log.versionOf(end.segment()) != LogFormat.VERSION;
    file = open(end);
    try {
      if (file.length() > end.offset()) {
        setAside(latest + 1);
      }
      // The last writer may have been killed before it synced what has just been read.
      file.getFD().sync();
      put(log, Acknowledgement.NAME, out -> out.write(Acknowledgement.bytesOf(latest)));
      acknowledgement = new Acknowledgement(log);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Makes a log's folder, with its first record. */
  public static void create(Log log, Commit first) throws IOException {
    Files.createDirectory(log.folder());
    put(log, Acknowledgement.NAME, out -> out.write(Acknowledgement.bytesOf(0)));
    startSegment(log, 0, LogFormat.recordOf(first.toBytes()));
  }

  /** Moves what lies beyond the last whole record to a file of its own. */
  private void setAside(long commit) throws IOException {
    long bytes = file.length() - end.offset();
    String name =
        "torn." + commit + "." + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    try (InputStream in = new FileInputStream(log.file(end.segment()).toFile())) {
      in.skipNBytes(end.offset());
      put(log, name, in::transferTo);
    }
    file.setLength(end.offset());
    LoggerFactory.getLogger(LogWriter.class)
        .warn(
            "Commit {} was only partly written, and is cut off. Its {} bytes are kept in {}, which"
                + " you may delete.",
            commit,
            bytes,
            log.folder().resolve(name));
  }

  /**
   * Gives where the record lies. After a failure, only a new writer can tell what the log holds.
   */
  public Log.Place append(long commit, byte[] record, boolean inNewFile) throws IOException {
    if (end.offset() >= SEGMENT_BYTES || isOfOldFormat || inNewFile) {
      roll(commit);
    }
    Log.Place place = end;
    file.seek(place.offset());
    file.write(LogFormat.head(record));
    file.write(record);
    file.getFD().sync();
    acknowledgement.write(commit);
    end = place.after(record);
    return place;
  }

  private void roll(long commit) throws IOException {
    file.close();
    startSegment(log, commit, new byte[0]);
    end = new Log.Place(commit, LogFormat.FILE_HEAD);
    file = open(end);
    isOfOldFormat = false;
  }

  /**
   * Deletes the files that hold nothing from a commit on. One that is not the log's is an error.
   */
  public static void deleteBefore(Log log, long commit) throws IOException {
    long first = log.startFor(commit).segment();
    for (long segment : log.segments()) {
      if (segment < first) {
        log.versionOf(segment);
        Files.delete(log.file(segment));
      }
    }
  }

  /** Replaces a file before the last one, whole or not at all. */
  public static void replace(Log log, long segment, Contents records) throws IOException {
    put(
        log,
        REWRITTEN,
        log.file(segment).getFileName().toString(),
        out -> {
          out.write(LogFormat.fileHead(LogFormat.VERSION, segment));
          records.write(out);
        });
  }

  /** Deletes what was cut off after crashes. */
  public static void deleteTorn(Log log) throws IOException {
    for (Path file : Disk.entries(log.folder())) {
      if (StoreFormat.isTorn(file.getFileName().toString())) {
        Files.delete(file);
      }
    }
  }

  private RandomAccessFile open(Log.Place place) throws IOException {
    return new RandomAccessFile(log.file(place.segment()).toFile(), "rw");
  }

  private static void startSegment(Log log, long commit, byte[] records) throws IOException {
    put(
        log,
        log.file(commit).getFileName().toString(),
        out -> {
          out.write(LogFormat.fileHead(LogFormat.VERSION, commit));
          out.write(records);
        });
  }

  /** Fills a file. */
  public interface Contents {
    void write(FileOutputStream out) throws IOException;
  }

  private static void put(Log log, String name, Contents contents) throws IOException {
    put(log, "next", name, contents);
  }

  /** Makes a file of the log's folder, whole or not at all. */
  private static void put(Log log, String temporary, String name, Contents contents)
      throws IOException {
    Path next = log.folder().resolve(temporary);
    try (FileOutputStream out = new FileOutputStream(next.toFile())) {
      contents.write(out);
      out.getFD().sync();
    }
    Files.move(next, log.folder().resolve(name), StandardCopyOption.ATOMIC_MOVE);
    Disk.syncFolder(log.folder());
  }

  @Override
  public void close() throws IOException {
    try (acknowledgement) {
      file.close();
    }
  }
}
