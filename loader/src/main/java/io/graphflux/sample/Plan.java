package io.graphflux.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the batches are: seeds, sampling, columns, batch size and shuffle seed. A batch is a pure
 * function of the graph's version, the plan, the epoch and the batch's number.
 *
 * <p>A plan is immutable, and each method gives a new one. A value that could fit no graph throws
 * {@link IllegalArgumentException} at once; the rest is checked when a loader is made. Splits are
 * named in any letter case.
 */
public final class Plan {
  private final PlanSpec spec;
  private final @Nullable SeedTable table;

  private Plan(PlanSpec spec, @Nullable SeedTable table) {
    this.spec = spec;
    this.table = spec.has(PlanKey.SEED_TABLE) ? table : null;
  }

  /** Seeds are the split {@code train} if there is one, and otherwise all nodes. */
  public static Plan nodes() {
    return new Plan(PlanSpec.DEFAULTS, null);
  }

  /** Seeds are the nodes of a split, or with {@code "all"} every node. */
  public static Plan nodes(String split) {
    return nodes().with(PlanKey.SEEDS, split);
  }

  /**
   * Seeds are these nodes, which may repeat. They keep their order only with {@link #noShuffle}.
   */
  public static Plan nodeIds(int... ids) {
    return nodes().with(PlanKey.IDS, ids);
  }

  /** As {@link #nodeIds}, for the nodes with these keys. */
  public static Plan nodeKeys(List<String> keys) {
    return nodes().with(PlanKey.KEYS, keys);
  }

  /** Seeds are a relation's edges: its split {@code train} if it has one, and otherwise all. */
  public static Plan links(Relation relation) {
    return nodes().with(PlanKey.LINKS, relation.toString());
  }

  /** Seeds are the edges of a split, or with {@code "all"} every edge. */
  public static Plan links(Relation relation, String split) {
    return links(relation).with(PlanKey.SEEDS, split);
  }

  /** Seeds are a split's edges, or all, of several relations, which each batch mixes. */
  public static Plan links(List<Relation> relations, String split) {
    return nodes(split).with(PlanKey.LINKS, relations.stream().map(Relation::toString).toList());
  }

  /**
   * Batches are whole graphs of a list: a split or {@code "all"}, in order until {@link #shuffle}.
   */
  public static Plan graphs(String split) {
    return nodes(split).with(PlanKey.GRAPHS, true).noShuffle();
  }

  /** Reads what {@link #toJson} wrote. An unknown key is an error. */
  public static Plan fromJson(String json) {
    try {
      return read(Json.parse(json.getBytes(UTF_8)));
    } catch (IllegalArgumentException e) {
      throw new SettingException("The plan cannot be read: " + Messages.marked(e), e);
    }
  }

  /**
   * Seeds are the rows of a frame, which is copied. It has a column {@code key}, or for links
   * {@code src} and {@code dst}, of keys that may repeat. A temporal plan reads each row's {@code
   * time}. Links may bring {@code edge_label}, or negatives in columns that start with {@code
   * dst_neg}. Any other column arrives with a row for each seed. A plan's JSON holds only the
   * table's hash.
   */
  public Plan seedTable(Frame rows) {
    return with(SeedTable.of(rows));
  }

  /** The seeds' node type. It is needed only where more than one could be meant. */
  public Plan nodeType(String type) {
    return with(PlanKey.NODE_TYPE, type);
  }

  /** Takes the seeds of several types, which each batch mixes. */
  public Plan nodeTypes(String... types) {
    return with(PlanKey.NODE_TYPE, types);
  }

  /** Draws each epoch's seeds with replacement, in proportion to a column of theirs. */
  public Plan seedWeight(String column) {
    return with(PlanKey.SEED_WEIGHT, column);
  }

  /** Draws each epoch's seeds with replacement, each class of a column of theirs equally often. */
  public Plan balance(String column) {
    return with(PlanKey.BALANCE, column);
  }

  /**
   * The {@link Sampler} of this name; {@code neighbor} by default. Another sampler's options are
   * dropped.
   */
  public Plan sampler(String name) {
    return name.equals(spec.get(PlanKey.SAMPLER))
        ? this
        : without(List.of(PlanKey.SAMPLER_OPTIONS, PlanKey.SAMPLER_VERSION))
            .with(PlanKey.SAMPLER, name);
  }

  /** One option of the sampler: a number, a text, or a list of them. */
  public Plan samplerOption(String name, Object value) {
    Map<String, Object> options = new HashMap<>(spec.get(PlanKey.SAMPLER_OPTIONS));
    options.put(name, value);
    return with(PlanKey.SAMPLER_OPTIONS, options);
  }

  /** How many negative destinations to draw for each link; none by default. */
  public Plan negatives(int perLink) {
    return with(PlanKey.NEGATIVES, perLink);
  }

  /** Binary by default. */
  public Plan negativeMode(NegativeMode mode) {
    return with(PlanKey.NEGATIVE_MODE, mode);
  }

  /** Whether a node is a negative in proportion to its visible in-edges, and not uniformly. */
  public Plan negativesByDegree(boolean byDegree) {
    return with(PlanKey.NEGATIVES_BY_DEGREE, byDegree);
  }

  /** Draws negative destinations in proportion to a column of their type. */
  public Plan negativeWeight(String column) {
    return with(PlanKey.NEGATIVE_WEIGHT, column);
  }

  /** Whether a binary negative draws its source too, as in PyG. By default it keeps its link's. */
  public Plan negativePairs(boolean pairs) {
    return with(PlanKey.NEGATIVE_PAIRS, pairs);
  }

  /** Whether a negative may be the source, the positive, or a node that the source links to. */
  public Plan uncheckedNegatives(boolean unchecked) {
    return with(PlanKey.UNCHECKED_NEGATIVES, unchecked);
  }

  /** Whether a negative may be a node that does not yet exist at its seed's time. */
  public Plan futureNegatives(boolean future) {
    return with(PlanKey.FUTURE_NEGATIVES, future);
  }

  /** Whether the links that a batch is to predict may also be among its edges. */
  public Plan keepSupervision(boolean keep) {
    return with(PlanKey.KEEP_SUPERVISION, keep);
  }

  /** The relation that holds the links the other way round, where its name does not tell. */
  public Plan reverse(Relation relation) {
    return with(PlanKey.REVERSE, relation.toString());
  }

  /**
   * How many edges of each relation to draw for a node in each hop, the hop next to the seeds
   * first; -1 takes all. The default is 10, 10.
   */
  public Plan fanout(int... perHop) {
    return with(PlanKey.FANOUT, perHop);
  }

  /** The fanout of one relation, named as in the graph. All fanouts have the same length. */
  public Plan fanout(Relation relation, int... perHop) {
    Map<String, Object> fanouts = new HashMap<>(spec.get(PlanKey.FANOUTS));
    fanouts.put(relation.toString(), perHop);
    return with(PlanKey.FANOUTS, fanouts);
  }

  /** In-edges by default. */
  public Plan direction(Direction direction) {
    return with(PlanKey.DIRECTION, direction);
  }

  /** Whether an edge may be drawn more than once. By default it may not. */
  public Plan replace(boolean replace) {
    return with(PlanKey.REPLACE, replace);
  }

  /**
   * Draws edges in proportion to an edge column, in each relation that has it. The {@linkplain
   * io.graphflux.sample package's page} describes the indexes that keep this fast at nodes of high
   * degree.
   */
  public Plan weight(String column) {
    return with(PlanKey.WEIGHT, column);
  }

  /** Whether the nodes of a hop share their draws (LABOR-0), and so reach fewer nodes. */
  public Plan labor(boolean labor) {
    return with(PlanKey.LABOR, labor);
  }

  /** With LABOR, a node picks among only so many consecutive edges. 0, the default, means all. */
  public Plan laborCandidates(int edges) {
    return with(PlanKey.LABOR_CANDIDATES, edges);
  }

  /** Whether each seed gets a subgraph of its own, which the node field {@code batch} names. */
  public Plan disjoint(boolean disjoint) {
    return with(PlanKey.DISJOINT, disjoint);
  }

  /** Directional by default. */
  public Plan subgraph(Subgraph subgraph) {
    return with(PlanKey.SUBGRAPH, subgraph);
  }

  /**
   * Lets a seed see only the nodes and edges whose time, in this column, is earlier than its own.
   * The batch is then disjoint.
   */
  public Plan time(String column) {
    return with(PlanKey.TIME, column);
  }

  /** Whether what happens at the very time of a seed, or of {@link #asOf}, is visible. */
  public Plan inclusive(boolean inclusive) {
    return with(PlanKey.INCLUSIVE, inclusive);
  }

  /** Hides the edges that are more than this much older than their seed, in the column's unit. */
  public Plan timeWindow(long length) {
    return with(PlanKey.TIME_WINDOW, length);
  }

  /** As {@link #timeWindow(long)}, for a column of times with a unit. */
  public Plan timeWindow(Duration length) {
    return with(PlanKey.TIME_WINDOW, length.toString());
  }

  /** Whether a temporal plan takes a node's latest edges, in place of a draw. */
  public Plan mostRecent(boolean mostRecent) {
    return with(PlanKey.MOST_RECENT, mostRecent);
  }

  /** Hides from all seeds what is not earlier than this, in the unit of the graph's times. */
  public Plan asOf(long time) {
    return with(PlanKey.AS_OF, time);
  }

  /** As {@link #asOf(long)}, for a graph whose times have a unit. */
  public Plan asOf(Instant time) {
    return with(PlanKey.AS_OF, time.toString());
  }

  /**
   * Hides each value of a column from the seeds that are not later than its time, which another
   * column of the same type holds. A seed keeps its own {@code y}. It needs {@link #time} or {@link
   * #asOf}.
   */
  public Plan knownAt(String column, String timeColumn) {
    Map<String, String> all = new HashMap<>(spec.get(PlanKey.KNOWN_AT));
    all.put(column, timeColumn);
    return with(PlanKey.KNOWN_AT, all);
  }

  /** Whether every node and edge of a temporal batch carries its {@code y}, and not only seeds. */
  public Plan showLabels(boolean show) {
    return with(PlanKey.SHOW_LABELS, show);
  }

  /**
   * Whether an edge or node with a missing time counts as at time -1, and is not hidden from every
   * seed.
   */
  public Plan showUndated(boolean show) {
    return with(PlanKey.SHOW_UNDATED, show);
  }

  /** Whether the seeds of a split that was made by time also see what is later than its end. */
  public Plan pastSplitEnd(boolean past) {
    return with(PlanKey.PAST_SPLIT_END, past);
  }

  /** The splits whose edges may be followed, or {@code "all"}, in relations that have splits. */
  public Plan visible(String... splits) {
    return with(PlanKey.VISIBLE, splits);
  }

  /** Seeds in a batch; by default 1,024 nodes or links, or 128 graphs. */
  public Plan batchSize(int seeds) {
    return with(PlanKey.BATCH_SIZE, seeds);
  }

  /**
   * The columns to gather, from every type that has them, and {@code e_id} for edge ids. With no
   * names, none. By default, {@code e_id} and every column that is not text.
   */
  public Plan columns(String... names) {
    return with(PlanKey.COLUMNS, names);
  }

  /** The seed of all randomness: the order of seeds, and the draws. It is 0 by default. */
  public Plan seed(long seed) {
    return with(PlanKey.SEED, seed);
  }

  /** Shuffles the seeds anew in each epoch, as is the default, and sets the {@link #seed}. */
  public Plan shuffle(long seed) {
    return seed(seed).with(PlanKey.SHUFFLE, true);
  }

  /** Keeps the seeds in their given order. */
  public Plan noShuffle() {
    return with(PlanKey.SHUFFLE, false);
  }

  /** Whether to leave out a last batch that is short. By default it is kept. */
  public Plan dropLast(boolean dropLast) {
    return with(PlanKey.DROP_LAST, dropLast);
  }

  /** The plan with its format version, keys sorted and defaults left out. */
  public String toJson() {
    return spec.toJson().toString();
  }

  @Internal
  public static Plan read(Json json) {
    return new Plan(PlanSpec.read(json), null);
  }

  @Internal
  public PlanSpec spec() {
    return spec;
  }

  /** The seed table, unless the plan has none or knows only its hash. */
  @Internal
  public Optional<SeedTable> table() {
    return Optional.ofNullable(table);
  }

  @Internal
  public Plan with(SeedTable seeds) {
    return new Plan(spec.with(PlanKey.SEED_TABLE, seeds.hash()), seeds);
  }

  /** This plan with one key of its JSON set. Seeds of any kind replace those that it has. */
  @Internal
  public Plan with(PlanKey<?> key, Object value) {
    return new Plan(spec.with(key, value), table);
  }

  @Internal
  public Plan without(List<PlanKey<?>> keys) {
    return new Plan(spec.without(keys), table);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Plan that && spec.equals(that.spec);
  }

  @Override
  public int hashCode() {
    return spec.hashCode();
  }

  @Override
  public String toString() {
    return toJson();
  }
}
