package io.graphflux.store.internal;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** The names of a store's files. {@code loader/FORMATS.md} describes their contents. */
public final class StoreFormat {
  public static final String MANIFEST = "graph.json";

  public static final String NEXT_MANIFEST = "graph.json.next";
  public static final String LOCK = ".lock";
  static final String LEFTOVERS = "graph.json.leftovers";

  private static final Pattern DATA_FILE = Pattern.compile("[\\w.-]+\\.[0-9a-f]{16}\\.arrow");
  private static final Pattern LOG = Pattern.compile("log\\.[0-9a-f]{16}");
  private static final Pattern SHARD = Pattern.compile("shard-[0-9]{1,9}\\.[0-9a-f]{16}");
  private static final Pattern IN_LOG =
      Pattern.compile("[0-9]{18}\\.log|acknowledged|next|rewritten|torn\\.[0-9]+\\.[0-9a-f]{16}");
  private static final Pattern IN_SHARD = Pattern.compile("nodes|edges|ends|splits|in|out");
  private static final String SHARED = "shared.";
  private static final int LONGEST_LABEL = 100;

  private StoreFormat() {}

  /** A file name that no write has used, so that no data file ever changes in place. */
  static String newDataFile(String label) {
    String safe = label.replaceAll("[^\\w.-]", "_");
    return safe.substring(0, Math.min(safe.length(), LONGEST_LABEL))
        + "."
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong())
        + ".arrow";
  }

  /** Likewise for a file that several parts share. */
  static String newSharedFile(String label) {
    return newDataFile(SHARED + label);
  }

  static boolean isSharedFile(String name) {
    return name.startsWith(SHARED);
  }

  /** A name for a log's folder that no other has had. */
  public static String newLog() {
    return "log." + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  /** A name for a shard's folder that no other write has used. */
  public static String newShard(int number) {
    return "shard-"
        + number
        + "."
        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  public static boolean isShard(String name) {
    return SHARD.matcher(name).matches();
  }

  public static boolean isLog(String name) {
    return LOG.matcher(name).matches();
  }

  /** Whether it is that of a log's file with the bytes of a commit that was cut off. */
  public static boolean isTorn(String name) {
    return name.startsWith("torn.") && IN_LOG.matcher(name).matches();
  }

  static boolean isDataFile(String name) {
    return DATA_FILE.matcher(name).matches();
  }

  /** Whether it is a name that a manifest could give to a data file, a log or a shard. */
  static boolean isEntry(String name) {
    return isDataFile(name) || isLog(name) || isShard(name);
  }

  /** Whether a write uses this name only for as long as it lasts. */
  static boolean isTemporary(String name) {
    return name.equals(NEXT_MANIFEST) || name.equals(LEFTOVERS);
  }

  /** Whether a write puts such a name into a log's folder, a shard's, or a store of a shard. */
  static boolean belongsIn(String folder, String name) {
    if (isLog(folder) || isShard(folder)) {
      return (isLog(folder) ? IN_LOG : IN_SHARD).matcher(name).matches();
    }
    return isDataFile(name) || isTemporary(name) || name.equals(MANIFEST) || name.equals(LOCK);
  }

  /** Whether a write may have left this file behind. */
  public static boolean isDisposable(String name) {
    return isDataFile(name) || isShard(name) || isTemporary(name);
  }
}
