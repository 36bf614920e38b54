package io.graphflux.sample.internal.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values of a plan's keys, and their JSON. Immutable. */
public final class PlanSpec {
  public static final PlanSpec DEFAULTS = new PlanSpec(Map.of());

  private static final String VERSION = "version";
  private static final int FORMAT_VERSION = 1;
  private static final int SEEDS_IN_A_BATCH = 1024;
  private static final int GRAPHS_IN_A_BATCH = 128;

  private final Map<PlanKey<?>, Object> values;

  private PlanSpec(Map<PlanKey<?>, Object> values) {
    this.values = values;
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
    json.allowOnly(Stream.concat(Stream.of(VERSION), PlanKey.byName().keySet().stream()).toList());
    if (PlanKey.SEED_LISTS.stream().filter(key -> json.get(key.name()).isPresent()).count() > 1) {
      throw new IllegalArgumentException("give only one of seeds, ids, keys and seed_table");
    }
    PlanSpec spec = DEFAULTS;
    for (PlanKey<?> key : PlanKey.byName().values()) {
      Json value = json.get(key.name());
      spec = value.isPresent() ? spec.put(key, key.read(value)) : spec;
    }
    return spec;
  }

  /** With a key set to anything that has its JSON. A seed list replaces any other. */
  public PlanSpec with(PlanKey<?> key, Object value) {
    return put(key, key.read(Json.of(Json.tree(Map.of(key.name(), value))).get(key.name())));
  }

  /** With these keys back at their defaults. */
  public PlanSpec without(Collection<? extends PlanKey<?>> keys) {
    Map<PlanKey<?>, Object> rest = new HashMap<>(values);
    keys.forEach(rest::remove);
    return new PlanSpec(rest);
  }

  private PlanSpec put(PlanKey<?> key, Object value) {
    PlanSpec copy = without(PlanKey.SEED_LISTS.contains(key) ? PlanKey.SEED_LISTS : List.of(key));
    if (!value.equals(key.defaultValue())) {
      copy.values.put(key, value);
    }
    return copy;
  }

  /** The value, unless it is the default. */
  @SuppressWarnings("unchecked") // Only a key's own reader makes its values.
  public <T> Optional<T> find(PlanKey<T> key) {
    return Optional.ofNullable((T) values.get(key));
  }

  /** The value of a key that is set, or has a default. */
  public <T> T get(PlanKey<T> key) {
    return find(key).orElseGet(() -> requireNonNull(key.defaultValue()));
  }

  /** The name in a key that may hold several, for a use that takes one. */
  public Optional<String> findOnly(PlanKey<List<String>> key) {
    if (find(key).orElse(List.of()).size() > 1) {
      throw key.refuse(
          "Only loaders of batches take several; training, queries and feeds take one.");
    }
    return find(key).map(names -> names.get(0));
  }

  public String only(PlanKey<List<String>> key) {
    return findOnly(key).orElseThrow();
  }

  /** Whether a key has another value than its default. */
  public boolean has(PlanKey<?> key) {
    return values.containsKey(key);
  }

  public int batchSize() {
    return find(PlanKey.BATCH_SIZE).orElse(defaultBatchSize());
  }

  /** The length of the fanouts. The plan check refuses those that differ. */
  public int hops() {
    return get(PlanKey.FANOUTS).values().stream().findFirst().orElse(get(PlanKey.FANOUT)).size();
  }

  /** Whether each seed has nodes of its own. */
  public boolean isDisjoint() {
    return has(PlanKey.DISJOINT) || has(PlanKey.TIME) || has(PlanKey.GRAPHS);
  }

  private int defaultBatchSize() {
    return get(PlanKey.GRAPHS) ? GRAPHS_IN_A_BATCH : SEEDS_IN_A_BATCH;
  }

  /**
   * Sorted keys, and no defaults, so that a key added later leaves the ids of plans as they are.
   */
  public ObjectNode toJson() {
    return (ObjectNode) Json.tree(canonical());
  }

  private Map<String, Object> canonical() {
    Map<String, Object> json = new TreeMap<>(Map.of(VERSION, FORMAT_VERSION));
    values.forEach(
        (key, value) ->
            json.put(
                key.name(),
                value instanceof Enum<?> choice ? choice.name().toLowerCase(Locale.ROOT) : value));
    for (PlanKey<List<String>> key : List.of(PlanKey.NODE_TYPE, PlanKey.LINKS)) {
      find(key)
          .filter(names -> names.size() == 1)
          .ifPresent(names -> json.put(key.name(), names.get(0)));
    }
    // Another sampler may have another default.
    if (!has(PlanKey.SAMPLER)) {
      json.remove(PlanKey.BATCH_SIZE.name(), defaultBatchSize());
    }
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlanSpec that && canonical().equals(that.canonical());
  }

  @Override
  public int hashCode() {
    return canonical().hashCode();
  }
}
