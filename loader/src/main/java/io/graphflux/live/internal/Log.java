package io.graphflux.live.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The files of a log. Each is named after its first commit.
 *
 * <pre>
 * file:   | "GFLUXLOG" | format version: int32 | record | record | ...
 * record: | length: int32 | CRC-32C of the length | CRC-32C of the commit | commit
 * </pre>
 */
final class Log {
  static final int FILE_HEAD = 12;
  static final int RECORD_HEAD = 12;

  private static final int VERSION = 1;
  private static final String MAGIC = "GFLUXLOG";
  private static final Pattern NAME = Pattern.compile("[0-9]{18}\\.log");

  private final Path folder;

  /** Where a record starts. */
  record Place(long segment, long offset) {
    static Place startOf(long segment) {
      return new Place(segment, FILE_HEAD);
    }

    Place after(byte[] record) {
      return new Place(segment, offset + RECORD_HEAD + record.length);
    }
  }

  Log(Path folder) {
    this.folder = folder;
  }

  Path folder() {
    return folder;
  }

  Path file(long segment) {
    return folder.resolve(String.format(Locale.ROOT, "%018d.log", segment));
  }

  List<Long> segments() throws IOException {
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
  Place startFor(long commit) throws IOException {
    return segments().stream()
        .filter(first -> first <= commit)
        .reduce((earlier, later) -> later)
        .map(Place::startOf)
        .orElseThrow(() -> damaged(folder, "it lacks the file with commit " + commit));
  }

  /**
   * Reads the whole records from a place on, as far as the visitor wants them, and gives the place
   * after the last. A record that is cut short, or is wrong, ends the log only if nothing whole
   * follows it: then it is being written, or was never acknowledged.
   */
  Place read(Place from, BiPredicate<byte[], Place> visitor) throws IOException {
    Place place = from;
    while (true) {
      long segment = place.segment();
      // Listed first: a file is complete before the next one appears.
      Optional<Long> next = segments().stream().filter(first -> first > segment).findFirst();
      try (RandomAccessFile file = open(segment)) {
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

  byte[] record(Place place) throws IOException {
    try (RandomAccessFile file = open(place.segment())) {
      byte[] record = recordAt(file, place.offset(), file.length());
      if (record == null) {
        throw damaged(
            file(place.segment()),
            "the record at byte " + place.offset() + " has a wrong checksum");
      }
      return record;
    }
  }

  /** Not a channel, which an interrupt of any reader would close. */
  private RandomAccessFile open(long segment) throws IOException {
    RandomAccessFile file = new RandomAccessFile(file(segment).toFile(), "r");
    try {
      byte[] head = new byte[FILE_HEAD];
      if (file.read(head) < FILE_HEAD
          || !MAGIC.equals(new String(head, 0, MAGIC.length(), UTF_8))) {
        throw damaged(file(segment), "it is not a GraphFlux log");
      }
      int version = numbers(head).getInt(MAGIC.length());
      if (version != VERSION) {
        throw new GraphFluxException(
            "The log "
                + file(segment)
                + " has format version "
                + version
                + ", and this release reads "
                + VERSION
                + ". Upgrade GraphFlux.");
      }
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
      int length = lengthAt(head, 0);
      if (length < 0 || length > size - offset - RECORD_HEAD) {
        return null;
      }
      byte[] record = new byte[length];
      file.readFully(record);
      return Arrays.equals(head, head(record)) ? record : null;
    } catch (EOFException e) {
      // A new writer has just cut the tail.
      return null;
    }
  }

  /** Whether a whole record lies beyond a bad one. A sound length tells where to start looking. */
  private static boolean isFollowed(RandomAccessFile file, long offset, long size)
      throws IOException {
    byte[] window = new byte[1 << 16];
    file.seek(offset);
    int own = file.read(window, 0, RECORD_HEAD) == RECORD_HEAD ? lengthAt(window, 0) : -1;
    for (long start = own < 0 ? offset + 1 : offset + RECORD_HEAD + own;
        start < size;
        start += window.length - RECORD_HEAD) {
      file.seek(start);
      int read = file.read(window);
      for (int at = 0; at + RECORD_HEAD <= read; at++) {
        if (lengthAt(window, at) >= 0 && recordAt(file, start + at, size) != null) {
          return true;
        }
      }
    }
    return false;
  }

  private static int lengthAt(byte[] bytes, int at) {
    int length = numbers(bytes).getInt(at);
    boolean sound =
        length > 0
            && length <= History.LARGEST_RECORD
            && numbers(bytes).getInt(at + Integer.BYTES) == checksum(bytes, at, Integer.BYTES);
    return sound ? length : -1;
  }

  static byte[] fileHead() {
    byte[] head = new byte[FILE_HEAD];
    numbers(head).put(MAGIC.getBytes(UTF_8)).putInt(VERSION);
    return head;
  }

  static byte[] head(byte[] record) {
    byte[] head = new byte[RECORD_HEAD];
    numbers(head)
        .putInt(record.length)
        .putInt(checksum(head, 0, Integer.BYTES))
        .putInt(checksum(record, 0, record.length));
    return head;
  }

  private static ByteBuffer numbers(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int checksum(byte[] bytes, int from, int length) {
    CRC32C sum = new CRC32C();
    sum.update(bytes, from, length);
    return (int) sum.getValue();
  }

  static GraphFluxException damaged(Path file, String cause) {
    return new GraphFluxException(
        "The log is damaged: "
            + file
            + ": "
            + cause
            + ". Restore the store, or copy it from a worker that follows it.");
  }
}
