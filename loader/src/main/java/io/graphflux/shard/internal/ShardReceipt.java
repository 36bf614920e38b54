package io.graphflux.shard.internal;

import java.io.Serializable;
import java.util.Map;

/**
 * One shard as it was written.
 *
 * @param stores the version of each of its stores
 * @param hashes its share of each of the graph's hashes, which are sums
 */
public record ShardReceipt(String folder, Map<String, String> stores, Map<String, Long> hashes)
    implements Serializable {
  static String keyOfEdges(String type) {
    return type;
  }

  static String keyOfColumn(String type, String column) {
    return type + ".column." + column;
  }

  static String keyOfSplit(String type, String split) {
    return type + ".split." + split;
  }
}
