package io.graphflux.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A setting that an error or a notice names. It is shown as a flag in the command, a method in
 * Java, or an argument in Python.
 *
 * <p>In a string, a setting is a <em>mark</em>, fenced by a random text that no user's text holds.
 * {@code GraphFluxException} and {@link SettingException} spell the marks of their messages. Any
 * other text must pass through {@link #spell} before it is shown.
 */
public enum Setting {
  // What a worker's client sets: the keys of a plan, and last its token.
  SEEDS("Plan.nodes/links/graphs"),
  IDS("nodeIds"),
  KEYS("nodeKeys"),
  SEED_TABLE,
  NODE_TYPE,
  SEED_WEIGHT,
  BALANCE,
  GRAPHS("Plan.graphs"),
  LINKS("Plan.links"),
  REVERSE,
  NEGATIVES,
  NEGATIVE_MODE,
  NEGATIVES_BY_DEGREE,
  NEGATIVE_WEIGHT,
  NEGATIVE_PAIRS,
  UNCHECKED_NEGATIVES,
  FUTURE_NEGATIVES,
  KEEP_SUPERVISION,
  SAMPLER,
  SAMPLER_VERSION("sampler_version"),
  SAMPLER_OPTIONS("samplerOption"),
  FANOUT,
  FANOUTS("fanout"),
  DIRECTION,
  REPLACE,
  WEIGHT,
  LABOR,
  LABOR_CANDIDATES,
  DISJOINT,
  SUBGRAPH,
  TIME,
  INCLUSIVE,
  TIME_WINDOW,
  MOST_RECENT,
  AS_OF,
  SHOW_UNDATED,
  SHOW_LABELS,
  PAST_SPLIT_END,
  KNOWN_AT,
  VISIBLE,
  BATCH_SIZE,
  COLUMNS,
  SEED,
  SHUFFLE,
  DROP_LAST,
  TOKEN_FILE("token"),

  // How batches are made and served.
  THREADS("Flow.threads"),
  WINDOW("Flow.window"),
  MEMORY("Flow.memory"),
  DEVICE_MEMORY("Flow.deviceMemory"),
  SAMPLE_ON("Flow.sampleOn"),
  RANK("Flow.rank"),
  WORLD_SIZE,
  UNORDERED("ordered(false)"),
  SAMPLER_JARS("Flow.samplers"),
  DEVICE("Devices.newManager"),
  LIBTORCH("Devices.useLibtorch"),
  PRELOAD("Preload"),
  SHARD("ShardedStore.open"),
  PEERS("ServedStore.peers"),
  WORKERS("Workers"),
  TIMEOUT("Workers.timeout"),
  PATIENCE("Workers.patience"),
  COMMIT("Workers.commit"),
  TLS("Workers.tls"),
  TLS_CA("Workers.tls(trusted)"),
  TLS_KEY("key"),
  HOST,
  PORT,
  INSECURE("Access.insecure"),
  WAIT("Access.waitForCommits"),
  METRICS_ONLY("Access.metricsOnly"),

  // Files and events.
  EDGES("Table.edges"),
  NODES("Table.nodes"),
  KEY("Table.key"),
  SOURCE("Table.source"),
  DESTINATION("Table.destination"),
  RELATION_COLUMN("Table.relationColumn"),
  LABEL("Table.label"),
  REGRESSION("Table.regression"),
  CATEGORIES("Table.categories"),
  TABLE_TIME("Table.time"),
  SPLIT_COLUMN("Table.splitColumn"),
  FOREIGN_KEY("Table.foreignKey"),
  FEATURES,
  STANDARDIZE("Table.standardize"),
  ONE_HOT("Table.oneHot"),
  SIMILAR_NAMES,
  LIKE,
  SKIP,
  HEADER,
  SEPARATOR,
  ENCODING,
  COMMENTS,
  QUOTES,
  DECIMAL("decimalCommas"),
  MISSING_NODES,
  DUPLICATE_NODES,
  MISSING_FEATURES,
  FIT_VECTORS,
  FEATURE_TYPE,
  TIME_UNIT,
  EPOCH_UNIT,
  DATE_FORMAT,
  UNDIRECTED("undirected(true)"),
  DIRECTED("undirected(false)"),
  FORMATS,
  INT32_IDS,
  SHARDS,
  OVERWRITE,
  TYPE,
  LABELS("EventFile.labels"),
  AFTER_LINE,
  SKIP_LOST,
  RETAIN("Retention"),
  KAFKA_JARS("the class path"),

  // Splits.
  EDGE_SPLIT("EdgeSplit"),
  PER_CLASS,
  VAL_PER_CLASS,
  VAL_COUNT,
  TEST_COUNT,
  FOLDS("kFold"),
  STRATIFIED,
  MASK("SplitBy.mask"),
  NAME("SplitBy.cutoffs"),
  REMOVE("SplitBy.removing"),
  KEYS_FILE("KeyFile.of");

  private static final String FENCE =
      "<" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ">";
  private static volatile boolean inCommand;

  private final @Nullable String method;

  /** A piece of a message: text, or a setting's lower-case name and perhaps a value for it. */
  public record Part(@Nullable String text, @Nullable String setting, @Nullable String value) {}

  /** A setting whose Java method has its name. */
  Setting() {
    this(null);
  }

  Setting(@Nullable String method) {
    this.method = method;
  }

  /** From now on, this process spells settings as flags. */
  public static void spellAsFlags() {
    inCommand = true;
  }

  /** The text for whoever runs this process: with flags in the command, and else Java's names. */
  public static String spell(String marked) {
    // An exception's message may be null.
    if (marked == null || !marked.contains(FENCE)) {
      return marked;
    }
    return replace(marked, inCommand ? Setting::flag : Setting::java);
  }

  public static String withFlags(String marked) {
    return replace(marked, Setting::flag);
  }

  /** The text for a worker's client. The worker's own settings are text, as flags of serve. */
  public static List<Part> parts(String marked) {
    return split(
        marked,
        text -> new Part(text, null, null),
        (setting, value) ->
            setting.compareTo(TOKEN_FILE) > 0
                ? new Part(setting.flag(value), null, null)
                : new Part(null, setting.key(), value.isEmpty() ? null : value));
  }

  /** The marked text of a worker's parts, or {@code plain} if one is unknown to this release. */
  public static String join(@Nullable List<Part> parts, String plain) {
    if (parts == null) {
      return plain;
    }
    StringBuilder marked = new StringBuilder();
    for (Part part : parts) {
      String piece =
          Arrays.stream(values())
              .filter(setting -> setting.key().equals(part.setting))
              .findFirst()
              .map(setting -> setting.to(Objects.requireNonNullElse(part.value, "")))
              .orElse(part.text);
      if (piece == null) {
        return plain;
      }
      marked.append(piece);
    }
    return marked.toString();
  }

  /** The mark of this setting with a value, or a choice of values, as the command takes them. */
  public String to(Object value) {
    return FENCE + name() + " " + value + FENCE;
  }

  /** The mark. */
  @Override
  public String toString() {
    return to("");
  }

  private static String replace(String marked, BiFunction<Setting, String, String> spelling) {
    return String.join("", split(marked, text -> text, spelling));
  }

  private static <T> List<T> split(
      String marked, Function<String, T> ofText, BiFunction<Setting, String, T> ofMark) {
    List<T> all = new ArrayList<>();
    String[] pieces = marked.split(FENCE, -1);
    for (int i = 0; i < pieces.length; i++) {
      if (i % 2 == 1) {
        String[] mark = pieces[i].split(" ", 2);
        all.add(ofMark.apply(valueOf(mark[0]), mark[1]));
      } else if (!pieces[i].isEmpty()) {
        all.add(ofText.apply(pieces[i]));
      }
    }
    return all;
  }

  private String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  private String flag(String value) {
    String flag =
        switch (this) {
          case FANOUTS -> "fanout";
          case SAMPLER_OPTIONS -> "sampler-option";
          case TABLE_TIME -> "time";
          case EDGE_SPLIT -> "links";
          default -> key().replace('_', '-');
        };
    return "--" + flag + (value.isEmpty() ? "" : " " + value);
  }

  private String java(String value) {
    String name =
        method != null
            ? method
            : Pattern.compile("_(.)").matcher(key()).replaceAll(next -> upper(next.group(1)));
    return value.isEmpty()
        ? name
        : name
            + switch (this) {
              case PRELOAD -> "." + upper(value);
              case AFTER_LINE, DEVICE_MEMORY, LIBTORCH -> "(" + value + ")";
              case HEADER, COMMENTS, QUOTES, DECIMAL ->
                  "(" + value.replaceAll("yes|comma", "true").replaceAll("no|point", "false") + ")";
              case DIRECTION,
                  SAMPLE_ON,
                  FORMATS,
                  FEATURE_TYPE,
                  MISSING_NODES,
                  DUPLICATE_NODES,
                  SIMILAR_NAMES,
                  MISSING_FEATURES ->
                  "(" + upper(value).replace(" OR ", " or ") + ")";
              case EDGES -> "(Relation.parse(\"" + value.replace("=FILE", "") + "\"), file)";
              case EPOCH_UNIT -> value.equals("s") ? "(SECONDS)" : "";
              default -> value.startsWith("\"") ? "(" + value + ")" : "(\"" + value + "\")";
            };
  }

  private static String upper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }
}
