package io.graphflux.store.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Temporary hidden names beside a target, under which a file or folder is written before it is
 * renamed to the target. Each name has its process's id, so that the next writer can delete what a
 * killed one left.
 */
public final class PartialFiles {
  private static final Pattern WRITER =
      Pattern.compile("([0-9]{1,18})-([0-9]{1,18})-[0-9a-f-]{36}");

  /** The system tells a process's start only roughly. */
  private static final long SAME_START_SECONDS = 2;

  private PartialFiles() {}

  /** A new name. What processes that have ended left beside this target is removed. */
  public static Path beside(Path target) {
    Path absolute = target.toAbsolutePath().normalize();
    String start = "." + absolute.getFileName() + ".partial-";
    try {
      for (Path other : Disk.entries(Objects.requireNonNullElse(absolute.getParent(), absolute))) {
        String name = other.getFileName().toString();
        if (name.startsWith(start) && hasEnded(name.substring(start.length()))) {
          Disk.deleteAll(other);
        }
      }
    } catch (IOException e) {
      // The write itself will say what is wrong with the folder.
      LoggerFactory.getLogger(PartialFiles.class).debug("Leftovers were not removed", e);
    }
    ProcessHandle own = ProcessHandle.current();
    return absolute.resolveSibling(
        start + own.pid() + "-" + startOf(own) + "-" + UUID.randomUUID());
  }

  private static boolean hasEnded(String writer) {
    Matcher parts = WRITER.matcher(writer);
    return parts.matches()
        && ProcessHandle.of(Long.parseLong(parts.group(1)))
            .filter(
                process ->
                    Math.abs(startOf(process) - Long.parseLong(parts.group(2)))
                        <= SAME_START_SECONDS)
            .isEmpty();
  }

  private static long startOf(ProcessHandle process) {
    return process.info().startInstant().map(Instant::getEpochSecond).orElse(0L);
  }
}
