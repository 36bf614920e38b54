package io.graphflux.sample.internal.plan;

import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.Direction;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Subgraph;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One key of a plan's JSON: how its value is read and checked, and its default. Its {@link Setting}
 * has the same name.
 */
public final class PlanKey<T> {
  private static final Map<String, PlanKey<?>> BY_NAME = new LinkedHashMap<>();
  public static final int MOST_HOPS = 64;
  private static final int MOST_NEGATIVES = 1 << 20;
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{32}");

  /** The most seeds of a batch, and the most ends of its links. */
  public static final int LARGEST_BATCH = 1 << 27;

  public static final PlanKey<String> SEEDS = text("seeds");
  public static final PlanKey<List<Integer>> IDS =
      new PlanKey<>("ids", null, json -> json.list(Json::int32));
  public static final PlanKey<List<String>> KEYS =
      new PlanKey<>("keys", null, json -> json.list(Json::text));
  public static final PlanKey<String> SEED_TABLE = new PlanKey<>("seed_table", null, PlanKey::hash);
  public static final PlanKey<List<String>> NODE_TYPE = oneOrMore("node_type");
  public static final PlanKey<String> SEED_WEIGHT = text("seed_weight");
  public static final PlanKey<String> BALANCE = text("balance");
  public static final PlanKey<Boolean> GRAPHS = flag("graphs");

  public static final PlanKey<List<String>> LINKS = oneOrMore("links");
  public static final PlanKey<String> REVERSE = text("reverse");
  public static final PlanKey<Integer> NEGATIVES =
      new PlanKey<>(
          "negatives",
          0,
          json ->
              inRange(json, "number of negatives (" + Setting.NEGATIVES + ")", 0, MOST_NEGATIVES));
  public static final PlanKey<NegativeMode> NEGATIVE_MODE =
      choice("negative_mode", NegativeMode.BINARY);
  public static final PlanKey<Boolean> NEGATIVES_BY_DEGREE = flag("negatives_by_degree");
  public static final PlanKey<String> NEGATIVE_WEIGHT = text("negative_weight");
  public static final PlanKey<Boolean> NEGATIVE_PAIRS = flag("negative_pairs");
  public static final PlanKey<Boolean> UNCHECKED_NEGATIVES = flag("unchecked_negatives");
  public static final PlanKey<Boolean> FUTURE_NEGATIVES = flag("future_negatives");
  public static final PlanKey<Boolean> KEEP_SUPERVISION = flag("keep_supervision");

  public static final PlanKey<String> SAMPLER = new PlanKey<>("sampler", "neighbor", Json::text);
  public static final PlanKey<Integer> SAMPLER_VERSION =
      new PlanKey<>("sampler_version", null, Json::int32);
  public static final PlanKey<Map<String, String>> SAMPLER_OPTIONS =
      new PlanKey<>("sampler_options", Map.of(), json -> new TreeMap<>(json.map(PlanKey::option)));
  public static final PlanKey<List<Integer>> FANOUT =
      new PlanKey<>("fanout", List.of(10, 10), PlanKey::hops);
  public static final PlanKey<Map<String, List<Integer>>> FANOUTS =
      new PlanKey<>("fanouts", Map.of(), json -> new TreeMap<>(json.map(PlanKey::hops)));
  public static final PlanKey<Direction> DIRECTION = choice("direction", Direction.IN);
  public static final PlanKey<Boolean> REPLACE = flag("replace");
  public static final PlanKey<String> WEIGHT = text("weight");
  public static final PlanKey<Boolean> LABOR = flag("labor");
  public static final PlanKey<Integer> LABOR_CANDIDATES =
      new PlanKey<>(
          "labor_candidates",
          0,
          json ->
              inRange(
                  json,
                  "number of candidates (" + Setting.LABOR_CANDIDATES + ")",
                  0,
                  Integer.MAX_VALUE));
  public static final PlanKey<Boolean> DISJOINT = flag("disjoint");
  public static final PlanKey<Subgraph> SUBGRAPH = choice("subgraph", Subgraph.DIRECTIONAL);

  public static final PlanKey<String> TIME = text("time");
  public static final PlanKey<Boolean> INCLUSIVE = flag("inclusive");
  public static final PlanKey<String> TIME_WINDOW = timeText("time_window");
  public static final PlanKey<Boolean> MOST_RECENT = flag("most_recent");
  public static final PlanKey<String> AS_OF = timeText("as_of");
  public static final PlanKey<Boolean> SHOW_UNDATED = flag("show_undated");
  public static final PlanKey<Boolean> SHOW_LABELS = flag("show_labels");
  public static final PlanKey<Boolean> PAST_SPLIT_END = flag("past_split_end");
  public static final PlanKey<Map<String, String>> KNOWN_AT =
      new PlanKey<>("known_at", Map.of(), json -> new TreeMap<>(json.map(Json::text)));
  public static final PlanKey<List<String>> VISIBLE = names("visible");

  public static final PlanKey<Integer> BATCH_SIZE =
      new PlanKey<>(
          "batch_size",
          null,
          json -> inRange(json, "batch size (" + Setting.BATCH_SIZE + ")", 1, LARGEST_BATCH));
  public static final PlanKey<List<String>> COLUMNS = names("columns");
  public static final PlanKey<Long> SEED = new PlanKey<>("seed", 0L, Json::int64);
  public static final PlanKey<Boolean> SHUFFLE = new PlanKey<>("shuffle", true, Json::bool);
  public static final PlanKey<Boolean> DROP_LAST = flag("drop_last");

  /** A plan has at most one of these. */
  public static final List<PlanKey<?>> SEED_LISTS = List.of(SEEDS, IDS, KEYS, SEED_TABLE);

  private final String name;
  private final @Nullable T defaultValue;
  private final Function<Json, T> reader;

  private PlanKey(String name, @Nullable T defaultValue, Function<Json, T> reader) {
    this.name = name;
    this.defaultValue = defaultValue;
    this.reader = reader;
    BY_NAME.put(name, this);
  }

  static Map<String, PlanKey<?>> byName() {
    return Collections.unmodifiableMap(BY_NAME);
  }

  public String name() {
    return name;
  }

  /** Null where a key may be absent, or its default depends on the graph. */
  @Nullable T defaultValue() {
    return defaultValue;
  }

  T read(Json value) {
    return reader.apply(value);
  }

  /** The error of a plan whose value for this key does not fit. The cause is whole sentences. */
  public IllegalArgumentException refuse(String cause) {
    return new SettingException(this + ": " + cause);
  }

  /** Resolves this key's value, and names the key in any error. */
  public <R> R check(Supplier<R> resolve) {
    try {
      return resolve.get();
    } catch (IllegalArgumentException e) {
      throw new SettingException(this + ": " + Messages.marked(e), e);
    }
  }

  /** The mark of its {@link Setting}. */
  @Override
  public String toString() {
    return Setting.valueOf(name.toUpperCase(Locale.ROOT)).toString();
  }

  private static PlanKey<String> text(String name) {
    return new PlanKey<>(name, null, Json::text);
  }

  /** Its JSON is a name, or a list of several. */
  private static PlanKey<List<String>> oneOrMore(String name) {
    return new PlanKey<>(
        name,
        null,
        json -> {
          List<String> names = json.isList() ? json.list(Json::text) : List.of(json.text());
          if (names.isEmpty()) {
            throw new IllegalArgumentException(name + " needs at least one name.");
          }
          return names;
        });
  }

  /** A sampler's option, as the command line spells it. */
  private static String option(Json json) {
    if (json.isList()) {
      return String.join(",", json.list(PlanKey::option));
    }
    return json.node().isNumber() || json.node().isBoolean() ? json.node().asText() : json.text();
  }

  private static PlanKey<String> timeText(String name) {
    return new PlanKey<>(
        name, null, json -> json.isText() ? json.text() : Long.toString(json.int64()));
  }

  private static PlanKey<Boolean> flag(String name) {
    return new PlanKey<>(name, false, Json::bool);
  }

  private static PlanKey<List<String>> names(String name) {
    return new PlanKey<>(
        name, null, json -> json.list(Json::text).stream().distinct().sorted().toList());
  }

  private static <E extends Enum<E>> PlanKey<E> choice(String name, E defaultValue) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E each : defaultValue.getDeclaringClass().getEnumConstants()) {
      choices.put(each.name().toLowerCase(Locale.ROOT), each);
    }
    return new PlanKey<>(
        name,
        defaultValue,
        json -> Messages.named(choices, json.text().toLowerCase(Locale.ROOT), name));
  }

  private static String hash(Json json) {
    if (!HASH.matcher(json.text()).matches()) {
      throw new SettingException(
          "seed_table is a table's hash, of 32 hexadecimal digits. Name a file with "
              + Setting.SEED_TABLE
              + ".");
    }
    return json.text();
  }

  private static int inRange(Json json, String what, int least, int most) {
    return Messages.inRange(what, json.int32(), least, most);
  }

  private static List<Integer> hops(Json json) {
    List<Integer> fanout = json.list(Json::int32);
    if (fanout.size() > MOST_HOPS || fanout.stream().anyMatch(edges -> edges < -1)) {
      throw new SettingException(
          "The fanout ("
              + Setting.FANOUT
              + ") has at most "
              + MOST_HOPS
              + " hops, each 0 or more, or -1 for all, unlike "
              + Messages.list(fanout)
              + ".");
    }
    return fanout;
  }
}
