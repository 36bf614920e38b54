package io.graphflux.memory.internal;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How much memory this process could still take. The page cache counts as free. */
public final class FreeMemory {
  /** The files of one version of Linux's control groups, and the prefix of its totals. */
  private record Layout(String mount, String limit, String usage, String totals) {}

  private static final Layout V1 =
      new Layout(
          "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
  private static final Layout V2 = new Layout("sys/fs/cgroup", "memory.max", "memory.current", "");

  private FreeMemory() {}

  public static long bytes() {
    // Java's total knows a container's limit wherever the control groups are mounted.
    return Math.min(
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize(),
        bytes(Path.of("/")));
  }

  /** The least that the machine and any of the process's control groups have left. */
  static long bytes(Path root) {
    OptionalLong kib = number(read(root.resolve("proc/meminfo")), "MemAvailable:");
    long free = kib.isPresent() ? kib.getAsLong() << 10 : Long.MAX_VALUE;
    for (String line : read(root.resolve("proc/self/cgroup")).lines().toList()) {
      // HIERARCHY:CONTROLLERS:PATH, with no controllers in version 2.
      String[] fields = line.split(":/?", 3);
      if (fields.length == 3 && fields[1].isEmpty()) {
        free = Math.min(free, leftAlong(root, V2, fields[2]));
      } else if (fields.length == 3 && List.of(fields[1].split(",", -1)).contains("memory")) {
        free = Math.min(free, leftAlong(root, V1, fields[2]));
      }
    }
    return free;
  }

  /** A parent's limit holds too. A container may see only its own group, as the mount itself. */
  private static long leftAlong(Path root, Layout layout, String path) {
    Path mount = root.resolve(layout.mount);
    long left = leftIn(mount, layout);
    for (Path group = mount.resolve(path).normalize();
        group != null && group.startsWith(mount) && !group.equals(mount);
        group = group.getParent()) {
      left = Math.min(left, leftIn(group, layout));
    }
    return left;
  }

  private static long leftIn(Path group, Layout layout) {
    OptionalLong limit = number(read(group.resolve(layout.limit)), "");
    if (limit.isEmpty()) {
      return Long.MAX_VALUE;
    }
    // Unlike "file" and "cache", these leave out shared memory, which cannot be reclaimed.
    String stat = read(group.resolve("memory.stat"));
    long cache =
        number(stat, layout.totals + "active_file ").orElse(0)
            + number(stat, layout.totals + "inactive_file ").orElse(0);
    long used = number(read(group.resolve(layout.usage)), "").orElse(0) - cache;
    return Math.max(0, limit.getAsLong() - Math.max(0, used));
  }

  /** The number after a key that starts a line. One of 19 digits stands for no limit. */
  private static OptionalLong number(String text, String key) {
    Matcher found = Pattern.compile("(?m)^" + key + " *([0-9]{1,18})\\b").matcher(text);
    return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      return "";
    }
  }
}
