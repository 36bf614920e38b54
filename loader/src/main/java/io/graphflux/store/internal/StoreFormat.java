package io.graphflux.store.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** The names and version of a store's files. {@code docs/formats.md} describes their contents. */
public final class StoreFormat {
  public static final String MANIFEST = "graph.json";

  public static final String NAME = "graphflux-store";
  static final int FIRST_VERSION = 1;

  /**
   * Only a store with edge splits or index columns has it, so that any other still opens in older
   * releases.
   */
  static final int VERSION = 2;

  /** That of a live store, which an older release would take for its last compaction. */
  static final int LIVE_VERSION = 3;

  /** That of a sharded store, whose manifest lists folders. */
  public static final int SHARDED_VERSION = 4;

  static final String LIVE = "live";

  static final long LARGEST_MANIFEST = 256 << 20;
  public static final String NEXT_MANIFEST = "graph.json.next";
  public static final String LOCK = ".lock";

  private static final Pattern DATA_FILE = Pattern.compile("[\\w.-]+\\.[0-9a-f]{16}\\.arrow");
  private static final Pattern LOG = Pattern.compile("log\\.[0-9a-f]{16}");
  private static final Pattern SHARD = Pattern.compile("shard-[0-9]{1,9}\\.[0-9a-f]{16}");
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

  /** A manifest as it is stored, unless it is too large to be read again. */
  public static byte[] manifestBytes(ObjectNode tree) {
    byte[] json = (tree.toPrettyString() + "\n").getBytes(StandardCharsets.UTF_8);
    if (json.length > LARGEST_MANIFEST) {
      throw new GraphFluxException(
          "The graph's names and classes take more than "
              + Messages.bytes(LARGEST_MANIFEST)
              + ". Store them as a text column.");
    }
    return json;
  }

  public static boolean isShard(String name) {
    return SHARD.matcher(name).matches();
  }

  public static boolean isLog(String name) {
    return LOG.matcher(name).matches();
  }

  static boolean isDataFile(String name) {
    return DATA_FILE.matcher(name).matches();
  }

  /** Whether a write may have left this file behind, and so may delete it. */
  public static boolean isDisposable(String name) {
    return isDataFile(name) || isShard(name) || name.equals(NEXT_MANIFEST);
  }
}
