package io.graphflux.transport.internal.wire;

import io.graphflux.internal.Messages;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** The paths, parameters, headers and limits of a worker's HTTP. */
public final class Protocol {
  public static final String GRAPH = "/v1/graph";
  public static final String PLANS = "/v1/plans";
  public static final String TABLES = "/v1/tables";
  public static final String ROWS = "/v1/rows";
  public static final String HELD = "/v1/held/";
  public static final String FEED = "/v1/feed";
  public static final String FEED_BATCHES = FEED + "/batches/";
  public static final String FEED_PLANS = FEED + "/plans/";
  public static final String SHARDS = "/v1/shards";
  public static final String LOG = "/v1/log";
  public static final String FILES = "/v1/files";

  public static final String GRAPH_VERSION = "graph";
  public static final String SAMPLER_VERSION = "sampler";
  public static final String SINCE = "since";

  public static final String CLIENT_HEADER = "GraphFlux-Client";
  public static final String WAIT_HEADER = "GraphFlux-Wait";
  public static final String GRAPH_HEADER = "GraphFlux-Graph";
  public static final String REPLACED_HEADER = "GraphFlux-Replaced";
  public static final String HELD_HEADER = "GraphFlux-Held";
  public static final String SEEDS_HEADER = "GraphFlux-Seeds";
  public static final String FEED_HEADER = "GraphFlux-Feed";
  public static final String TIMING_HEADER = "Server-Timing";

  public static final String ARROW_STREAM = "application/vnd.apache.arrow.stream";
  public static final String JSON = "application/json";
  public static final String BYTES = "application/octet-stream";

  /** How long a connection may lie unused, or a request take to arrive. */
  public static final Duration LONGEST_IDLE = Duration.ofMinutes(5);

  /** Of a request's ids, and of its answer unless that is one row. */
  public static final int MOST_ROW_BYTES = 16 << 20;

  /** An answer takes no further record of the log once it has so many bytes. */
  public static final int ENOUGH_LOG_BYTES = 4 << 20;

  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,18}");

  /** The answer at {@link #SHARDS}: how many shards the store has, and which the worker holds. */
  public record ShardList(long count, int threads, List<Integer> held) {}

  /** The answer at {@link #FILES}: a hash of a live store's manifest, and its files' names. */
  public record FileList(String manifest, List<String> files) {}

  private Protocol() {}

  public static int mostRows(int rowBytes) {
    return Math.max(1, MOST_ROW_BYTES / Math.max(Long.BYTES, rowBytes));
  }

  public static long number(String what, String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "The "
              + what
              + " must be a whole number of at most 18 digits, not "
              + Messages.quote(text)
              + ".");
    }
    return Long.parseLong(text);
  }
}
