package io.graphflux.live.internal.log;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.DamagedException;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the files of a log, each of which is named after its first commit. */
public final class Log {
  private static final int RECORD_HEAD = LogFormat.RECORD_HEAD;
  private static final Pattern NAME = Pattern.compile("[0-9]{18}\\.log");

  private final Path folder;

  /** Where a record starts. */
  public record Place(long segment, long offset) {
    /** The first record of a file, however long its header is. */
    public static Place startOf(long segment) {
      return new Place(segment, 0);
    }

    public Place after(byte[] record) {
      return new Place(segment, offset + RECORD_HEAD + record.length);
    }
  }

  public Log(Path folder) {
    this.folder = folder;
  }

  public Path folder() {
    return folder;
  }

  public Path file(long segment) {
    return folder.resolve(String.format(Locale.ROOT, "%018d.log", segment));
  }

  public List<Long> segments() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> NAME.matcher(name).matches())
          .map(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
          .sorted()
          .toList();
    }
  }

  /** Where the segment starts that holds a commit. */
  public Place startFor(long commit) throws IOException {
    return segments().stream()
        .filter(first -> first <= commit)
        .reduce((earlier, later) -> later)
        .map(Place::startOf)
        .orElseThrow(() -> damaged(folder, "it lacks the file with commit " + commit));
  }

  /**
   * Reads the whole records from a place on, as far as the visitor wants them, and gives the place
   * after the last. A record that is cut short, or is wrong, ends the log only if nothing follows
   * it. Whether it was acknowledged is for the caller to check.
   */
  public Place read(Place from, BiPredicate<byte[], Place> visitor) throws IOException {
    Place place = from;
    while (true) {
      long segment = place.segment();
      // Listed first: a file is complete before the next one appears.
      Optional<Long> next = segments().stream().filter(first -> first > segment).findFirst();
      try (RandomAccessFile file = open(segment)) {
        place = new Place(segment, Math.max(place.offset(), file.getFilePointer()));
        long size = file.length();
        for (byte[] record = recordAt(file, place.offset(), size);
            record != null;
            record = recordAt(file, place.offset(), size)) {
          if (!visitor.test(record, place)) {
            return place;
          }
          place = place.after(record);
        }
        if (place.offset() != size
            && (next.isPresent() || isFollowed(file, place.offset(), size))) {
          throw damaged(
              file(segment),
              "the record at byte " + place.offset() + " has a wrong checksum or length");
        }
      }
      if (next.isEmpty()) {
        return place;
      }
      place = Place.startOf(next.get());
    }
  }

  /**
   * For a log that does not say what was acknowledged. A killed writer leaves only the start of a
   * record, so anything else after the last whole one may be lost commits.
   */
  public void checkOnlyCutShortAt(Place end) throws IOException {
    try (RandomAccessFile file = open(end.segment())) {
      long size = file.length();
      byte[] head = new byte[RECORD_HEAD];
      file.seek(end.offset());
      if (size - end.offset() >= RECORD_HEAD
          && file.read(head) == RECORD_HEAD
          && LogFormat.lengthAt(head, 0) <= size - end.offset() - RECORD_HEAD
          && recordAt(file, end.offset(), size) == null) {
        throw damaged(
            file(end.segment()),
            "its end is wrong from byte "
                + end.offset()
                + " on (if the power failed during a commit, cut the file to that length)");
      }
    }
  }

  /** A commit's record. An erasure may have moved it within its file since its place was noted. */
  public byte[] record(Place place, long commit) throws IOException {
    try (RandomAccessFile file = open(place.segment())) {
      byte[] record = recordAt(file, place.offset(), file.length());
      if (record != null && Commit.numberOf(record) == commit) {
        return record;
      }
    }
    List<byte[]> found = new ArrayList<>();
    Place end =
        read(
            Place.startOf(place.segment()),
            (record, at) -> Commit.numberOf(record) != commit || !found.add(record));
    if (found.isEmpty()) {
      throw damaged(file(end.segment()), "it lacks commit " + commit);
    }
    return found.get(0);
  }

  /** The format version of a file, whose header it checks. */
  public int versionOf(long segment) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(file(segment).toFile(), "r")) {
      return versionOf(file, segment);
    }
  }

  private int versionOf(RandomAccessFile file, long segment) throws IOException {
    byte[] start = new byte[(int) Math.min(LogFormat.FILE_HEAD, file.length())];
    file.readFully(start);
    int version = LogFormat.versionOf(start, segment);
    if (version < 0) {
      throw damaged(file(segment), "its header is wrong");
    }
    if (version > LogFormat.VERSION) {
      throw new GraphFluxException(
          "The log "
              + file(segment)
              + " has format version "
              + version
              + ", and this release reads up to "
              + LogFormat.VERSION
              + ". Upgrade GraphFlux.");
    }
    return version;
  }

  /** At the first record. Not a channel, which an interrupt of any reader would close. */
  private RandomAccessFile open(long segment) throws IOException {
    RandomAccessFile file = new RandomAccessFile(file(segment).toFile(), "r");
    try {
      file.seek(LogFormat.fileHeadLength(versionOf(file, segment)));
      return file;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static byte @Nullable [] recordAt(RandomAccessFile file, long offset, long size)
      throws IOException {
    if (size - offset < RECORD_HEAD) {
      return null;
    }
    try {
      byte[] head = new byte[RECORD_HEAD];
      file.seek(offset);
      file.readFully(head);
      int length = LogFormat.lengthAt(head, 0);
      if (length < 0 || length > size - offset - RECORD_HEAD) {
        return null;
      }
      byte[] record = new byte[length];
      file.readFully(record);
      return Arrays.equals(head, LogFormat.head(record)) ? record : null;
    } catch (EOFException e) {
      // A new writer has just cut the tail.
      return null;
    }
  }

  /**
   * Whether another record was begun after a bad one, which had thus been synced. Without a sound
   * length, only a whole record shows that.
   */
  private static boolean isFollowed(RandomAccessFile file, long offset, long size)
      throws IOException {
    byte[] window = new byte[1 << 16];
    file.seek(offset);
    int own = file.read(window, 0, RECORD_HEAD) == RECORD_HEAD ? LogFormat.lengthAt(window, 0) : -1;
    if (own >= 0) {
      return offset + RECORD_HEAD + own < size;
    }
    for (long start = offset + 1; start < size; start += window.length - RECORD_HEAD) {
      file.seek(start);
      int read = file.read(window);
      for (int at = 0; at + RECORD_HEAD <= read; at++) {
        if (LogFormat.lengthAt(window, at) >= 0 && recordAt(file, start + at, size) != null) {
          return true;
        }
      }
    }
    return false;
  }

  public static DamagedException damaged(Path file, String cause) {
    return new DamagedException(
        "The log is damaged: "
            + file
            + ": "
            + cause
            + ". Restore the store, or copy it from a worker that follows it.",
        null);
  }
}
