package io.graphflux.sample.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A plan's fields, and their JSON. A null field is one whose default depends on the graph. */
public record PlanSpec(
    @Nullable Seeds seeds,
    @Nullable String nodeType,
    List<Integer> fanout,
    boolean replace,
    int batchSize,
    @Nullable List<String> columns,
    long seed,
    boolean shuffle,
    boolean dropLast) {
  public static final String SEEDS = "seeds";
  public static final String IDS = "ids";
  public static final String KEYS = "keys";
  public static final String NODE_TYPE = "node_type";
  public static final String FANOUT = "fanout";
  public static final String REPLACE = "replace";
  public static final String BATCH_SIZE = "batch_size";
  public static final String COLUMNS = "columns";
  public static final String SEED = "seed";
  public static final String SHUFFLE = "shuffle";
  public static final String DROP_LAST = "drop_last";

  public static final List<String> KINDS_OF_SEEDS = List.of(SEEDS, IDS, KEYS);

  private static final String VERSION = "version";
  private static final int FORMAT_VERSION = 1;
  private static final List<Integer> DEFAULT_FANOUT = List.of(10, 10);
  private static final int DEFAULT_BATCH_SIZE = 1024;
  private static final int MOST_HOPS = 64;
  private static final int LARGEST_BATCH = 1 << 27;

  public PlanSpec {
    if (batchSize < 1 || batchSize > LARGEST_BATCH) {
      throw new IllegalArgumentException(
          "The batch size (--batch-size) must be from 1 to "
              + Messages.count(LARGEST_BATCH)
              + ", not "
              + batchSize
              + ".");
    }
    if (fanout.size() > MOST_HOPS || fanout.stream().anyMatch(edges -> edges < -1)) {
      throw new IllegalArgumentException(
          "The fanout (--fanout) has at most "
              + MOST_HOPS
              + " hops, each 0 or more, or -1 for all, unlike "
              + Messages.list(fanout)
              + ".");
    }
    columns = columns == null ? null : columns.stream().distinct().sorted().toList();
  }

  public static PlanSpec read(Json json) {
    int version = json.get(VERSION).optional(Json::int32).orElse(FORMAT_VERSION);
    if (version != FORMAT_VERSION) {
      throw new IllegalArgumentException(
          "it has version "
              + version
              + ", and this release reads version "
              + FORMAT_VERSION
              + ". Upgrade GraphFlux.");
    }
    json.allowOnly(
        List.of(
            VERSION,
            SEEDS,
            IDS,
            KEYS,
            NODE_TYPE,
            FANOUT,
            REPLACE,
            BATCH_SIZE,
            COLUMNS,
            SEED,
            SHUFFLE,
            DROP_LAST));
    return new PlanSpec(
        readSeeds(json),
        json.get(NODE_TYPE).optional(Json::text).orElse(null),
        json.get(FANOUT).optional(hops -> hops.list(Json::int32)).orElse(DEFAULT_FANOUT),
        json.get(REPLACE).optional(Json::bool).orElse(false),
        json.get(BATCH_SIZE).optional(Json::int32).orElse(DEFAULT_BATCH_SIZE),
        json.get(COLUMNS).optional(names -> names.list(Json::text)).orElse(null),
        json.get(SEED).optional(Json::int64).orElse(0L),
        json.get(SHUFFLE).optional(Json::bool).orElse(true),
        json.get(DROP_LAST).optional(Json::bool).orElse(false));
  }

  private static @Nullable Seeds readSeeds(Json json) {
    List<Seeds> given = new ArrayList<>();
    json.get(SEEDS).optional(Json::text).map(Seeds.Named::new).ifPresent(given::add);
    json.get(IDS).optional(ids -> ids.list(Json::int32)).map(Seeds.Ids::new).ifPresent(given::add);
    json.get(KEYS)
        .optional(keys -> keys.list(Json::text))
        .map(Seeds.Keys::new)
        .ifPresent(given::add);
    if (given.size() > 1) {
      throw new IllegalArgumentException("give only one of seeds, ids and keys");
    }
    return given.isEmpty() ? null : given.get(0);
  }

  /**
   * Sorted keys, and no defaults, so that a field added later leaves the ids of plans as they are.
   */
  public ObjectNode toJson() {
    Map<String, Object> json = new TreeMap<>(Map.of(VERSION, FORMAT_VERSION));
    if (seeds instanceof Seeds.Named named) {
      json.put(SEEDS, named.split());
    } else if (seeds instanceof Seeds.Ids listed) {
      json.put(IDS, listed.ids());
    } else if (seeds instanceof Seeds.Keys listed) {
      json.put(KEYS, listed.keys());
    }
    putUnless(null, json, NODE_TYPE, nodeType);
    putUnless(DEFAULT_FANOUT, json, FANOUT, fanout);
    putUnless(false, json, REPLACE, replace);
    putUnless(DEFAULT_BATCH_SIZE, json, BATCH_SIZE, batchSize);
    putUnless(null, json, COLUMNS, columns);
    putUnless(0L, json, SEED, seed);
    putUnless(true, json, SHUFFLE, shuffle);
    putUnless(false, json, DROP_LAST, dropLast);
    return (ObjectNode) Json.tree(json);
  }

  private static void putUnless(
      @Nullable Object defaultValue, Map<String, Object> json, String key, @Nullable Object value) {
    if (value != null && !value.equals(defaultValue)) {
      json.put(key, value);
    }
  }

  /** The same plan with nothing left that depends on the graph. */
  PlanSpec resolved(Seeds theSeeds, String theType, List<String> theColumns) {
    return new PlanSpec(
        theSeeds, theType, fanout, replace, batchSize, theColumns, seed, shuffle, dropLast);
  }
}
