package io.graphflux.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells whether a mapped file may have changed since it was last checked. */
final class FileWatch {
  /**
   * Two changes may get the same time if they are closer than a tick of the file system's clock.
   */
  private static final Duration TICK = Duration.ofMillis(25);

  /** That of a file system whose times are whole seconds. */
  private static final Duration COARSE_TICK = Duration.ofSeconds(2);

  /** What the file system says of a file. */
  private record Stamp(@Nullable Object identity, long size, Instant changed) {}

  private final String attributes;
  private final String timeOfChange;
  private final Stamp opened;

  /** The last that was seen, and from when on a further change would show as another. */
  private Stamp seen;

  private long settlesAt;
  private volatile Path path;
  private volatile @Nullable Stamp trusted;
  private volatile boolean isUnlinked;

  /** Starts before the file is read, so that no change goes unnoticed. */
  FileWatch(Path path) throws IOException {
    this.path = path;
    boolean isUnix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    timeOfChange = isUnix ? "ctime" : "lastModifiedTime";
    attributes = (isUnix ? "unix" : "basic") + ":fileKey,size," + timeOfChange;
    opened = stamp();
    seen = opened;
    long unsettled = nanosToSettle(opened);
    settlesAt = System.nanoTime() + unsettled;
    trusted = unsettled == 0 ? opened : null;
  }

  /** Costs one system call. A file that has lost its name has nobody left to change it. */
  boolean isUnchanged() {
    Stamp known = trusted;
    return isUnlinked || (known != null && known.equals(ownStamp()));
  }

  /**
   * Starts another check of the file, and gives what to run once that has passed. One thread at a
   * time calls it.
   *
   * @throws IllegalArgumentException if the file has another size
   */
  Runnable startCheck() {
    Stamp now = ownStamp();
    if (now == null) {
      now = followMove();
    }
    if (now == null) {
      return () -> isUnlinked = true;
    }
    FileReceipt.checkSize(now.size, opened.size);
    if (!now.equals(seen)) {
      seen = now;
      settlesAt = System.nanoTime() + nanosToSettle(now);
    }
    Stamp settled = System.nanoTime() - settlesAt >= 0 ? now : null;
    return () -> trusted = settled;
  }

  /** Linux lists where each mapped file is now. Null if it is nowhere, or there is no such list. */
  private @Nullable Stamp followMove() {
    String ending = "/" + path.getFileName();
    try {
      String mappings = new String(Files.readAllBytes(Path.of("/proc/self/maps")), UTF_8);
      for (String line : mappings.lines().filter(each -> each.endsWith(ending)).toList()) {
        path = Path.of(line.substring(line.indexOf('/')));
        Stamp now = ownStamp();
        if (now != null) {
          return now;
        }
      }
      return null;
    } catch (IOException | InvalidPathException e) {
      return null;
    }
  }

  /** Null if the path no longer leads to the file that was opened. */
  private @Nullable Stamp ownStamp() {
    try {
      Stamp now = stamp();
      return Objects.equals(now.identity, opened.identity) ? now : null;
    } catch (IOException e) {
      return null;
    }
  }

  private Stamp stamp() throws IOException {
    Map<String, Object> found = Files.readAttributes(path, attributes);
    return new Stamp(
        found.get("fileKey"),
        (Long) requireNonNull(found.get("size")),
        ((FileTime) requireNonNull(found.get(timeOfChange))).toInstant());
  }

  /** At most a tick, even where the file system's clock is ahead of this one. */
  private static long nanosToSettle(Stamp stamp) {
    Duration tick =
        stamp.changed.truncatedTo(ChronoUnit.SECONDS).equals(stamp.changed) ? COARSE_TICK : TICK;
    Duration age = Duration.between(stamp.changed, Instant.now());
    return age.compareTo(tick) >= 0 ? 0 : (age.isNegative() ? tick : tick.minus(age)).toNanos();
  }
}
