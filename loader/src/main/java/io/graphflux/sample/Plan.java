package io.graphflux.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Json;
import io.graphflux.sample.internal.PlanSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the batches are: seeds, sampling, columns, batch size and shuffle seed. A batch is a pure
 * function of the graph's version, the plan, the epoch and the batch's number.
 *
 * <p>A plan is immutable, and each method gives a new one. A value that could fit no graph throws
 * {@link IllegalArgumentException} at once; the rest is checked when a loader is made.
 */
public final class Plan {
  private final PlanSpec spec;

  private Plan(PlanSpec spec) {
    this.spec = spec;
  }

  /** Seeds are the split {@code train} if there is one, and otherwise all nodes. */
  public static Plan nodes() {
    return read(Json.of(Json.newObject()));
  }

  /** Seeds are the nodes of a split, or with {@code "all"} every node. */
  public static Plan nodes(String split) {
    return nodes().with(PlanSpec.SEEDS, split);
  }

  /**
   * Seeds are these nodes, which may repeat. They keep their order only with {@link #noShuffle}.
   */
  public static Plan nodeIds(int... ids) {
    return nodes().with(PlanSpec.IDS, ids);
  }

  /** As {@link #nodeIds}, for the nodes with these keys. */
  public static Plan nodeKeys(List<String> keys) {
    return nodes().with(PlanSpec.KEYS, keys);
  }

  /** Reads what {@link #toJson} wrote. An unknown key is an error. */
  public static Plan fromJson(String json) {
    try {
      return read(Json.parse(json.getBytes(UTF_8)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("The plan cannot be read: " + e.getMessage(), e);
    }
  }

  /** The seeds' node type. It is needed only where more than one could be meant. */
  public Plan nodeType(String type) {
    return with(PlanSpec.NODE_TYPE, type);
  }

  /**
   * How many in-edges of each relation to draw for a node in each hop, the hop next to the seeds
   * first; -1 takes all. The default is 10, 10.
   */
  public Plan fanout(int... perHop) {
    return with(PlanSpec.FANOUT, perHop);
  }

  /** Whether an edge may be drawn more than once. By default it may not. */
  public Plan replace(boolean replace) {
    return with(PlanSpec.REPLACE, replace);
  }

  /** Seeds in a batch; 1,024 by default. */
  public Plan batchSize(int seeds) {
    return with(PlanSpec.BATCH_SIZE, seeds);
  }

  /**
   * The columns to gather, from every type that has them, and {@code e_id} for edge ids. With no
   * names, none. By default, {@code e_id} and every column that is not text.
   */
  public Plan columns(String... names) {
    return with(PlanSpec.COLUMNS, names);
  }

  /** The seed of all randomness: the order of seeds, and the draws. It is 0 by default. */
  public Plan seed(long seed) {
    return with(PlanSpec.SEED, seed);
  }

  /** Shuffles the seeds anew in each epoch, as is the default, and sets the {@link #seed}. */
  public Plan shuffle(long seed) {
    return seed(seed).with(PlanSpec.SHUFFLE, true);
  }

  /** Keeps the seeds in their given order. */
  public Plan noShuffle() {
    return with(PlanSpec.SHUFFLE, false);
  }

  /** Whether to leave out a last batch that is short. By default it is kept. */
  public Plan dropLast(boolean dropLast) {
    return with(PlanSpec.DROP_LAST, dropLast);
  }

  /** The plan with its format version, keys sorted and defaults left out. */
  public String toJson() {
    return spec.toJson().toString();
  }

  @Internal
  public static Plan read(Json json) {
    return new Plan(PlanSpec.read(json));
  }

  @Internal
  public PlanSpec spec() {
    return spec;
  }

  /** This plan with one key of its JSON set. Seeds of any kind replace those that it has. */
  @Internal
  public Plan with(String key, Object value) {
    ObjectNode json = spec.toJson();
    if (PlanSpec.KINDS_OF_SEEDS.contains(key)) {
      json.remove(PlanSpec.KINDS_OF_SEEDS);
    }
    return read(Json.of(json.set(key, Json.tree(value))));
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
