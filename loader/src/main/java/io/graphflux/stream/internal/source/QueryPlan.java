package io.graphflux.stream.internal.source;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Sha256;
import io.graphflux.live.Event;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.snapshot.Viewpoint;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.plan.SeedTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A plan that takes its seeds from queries, on any version of one graph. */
public final class QueryPlan {
  private static final String KNOWN = "known";

  private final String id;
  private final Plan plan;
  private final Sampler sampler;

  /** The seeds' node type, or those of the links' two ends. */
  private final List<String> types;

  /** Keeps the snapshot's prepared edges, which it holds only weakly, for the next query. */
  private volatile CheckedPlan latest;

  /**
   * Checks a plan by a trial with no seeds, which may block while its columns are preloaded.
   *
   * @throws IllegalArgumentException if it does not fit the graph
   */
  public QueryPlan(Plan given, Snapshot snapshot, Sampler sampler) {
    this.sampler = sampler;
    Plan bare = Samplers.withVersion(withoutSeeds(given), sampler);
    id = new Sha256().add("on demand").add(bare.toJson()).finish();
    if (bare.spec().has(PlanKey.LINKS)) {
      Relation relation = Relations.named(snapshot.info(), bare.spec().only(PlanKey.LINKS));
      types = List.of(relation.source(), relation.destination());
      plan = bare;
    } else {
      types = List.of(SeedParts.of(bare.spec(), snapshot.info()).toString());
      plan = bare.nodeType(types.get(0));
    }
    Map<String, Column> none = keyColumns(Collections.nCopies(types.size(), List.of()));
    if (plan.spec().has(PlanKey.TIME)) {
      none.put(SeedTable.TIME, Column.of(new long[0]));
    }
    latest = CheckedPlan.once(plan, Frame.of(0, none), snapshot, sampler);
  }

  /** A split stays, since it may be what tells the seeds' node type. */
  public static Plan withoutSeeds(Plan plan) {
    if (plan.spec().has(PlanKey.GRAPHS)) {
      throw new IllegalArgumentException(
          "Seeds on demand are nodes or links, not whole graphs. Give a node or link plan.");
    }
    return Plan.fromJson(
        plan.without(
                List.of(
                    PlanKey.IDS,
                    PlanKey.KEYS,
                    PlanKey.SEED_TABLE,
                    PlanKey.SEED_WEIGHT,
                    PlanKey.BALANCE))
            .toJson());
  }

  public String id() {
    return id;
  }

  public @Nullable Integer samplerVersion() {
    return latest.samplerVersion();
  }

  /** The batch of a query, at a commit that has come. */
  public SampleJob job(History history, QueryData query) {
    Version version =
        query.commit().isPresent() ? history.version(query.commit().getAsLong()) : history.latest();
    return new SampleJob(
        check(history, version.commit(), query), 0, query.draw(), version.text(), null);
  }

  private CheckedPlan check(History history, long commit, QueryData query) {
    List<List<String>> ends = ends(query);
    Map<String, Column> columns = keyColumns(ends);
    if (!query.times().isEmpty()) {
      columns.put(SeedTable.TIME, times(query));
    }
    Snapshot snapshot = snapshot(history, commit, query.events());
    if (query.isolates()) {
      boolean[] known = new boolean[query.keys().size()];
      List<Event> isolated = findUnknown(snapshot, ends, known);
      columns.put(KNOWN, Column.of(known));
      if (!isolated.isEmpty()) {
        snapshot = snapshot(history, commit, query.withMoreEvents(isolated).events());
      }
    }
    CheckedPlan checked =
        CheckedPlan.once(plan, Frame.of(query.keys().size(), columns), snapshot, sampler);
    latest = checked;
    return checked;
  }

  private static Snapshot snapshot(History history, long commit, List<Event> brought) {
    return brought.isEmpty()
        ? history.snapshot(commit)
        : history.snapshot(Viewpoint.at(commit).bringing(brought));
  }

  private List<List<String>> ends(QueryData query) {
    List<String> destinations = query.destinations();
    if ((destinations == null) != (types.size() == 1)) {
      throw new IllegalArgumentException(
          destinations == null
              ? "The plan is of links, so a query gives sources (src) and destinations (dst)."
              : "The plan is of nodes, so a query gives keys, not links.");
    }
    return destinations == null ? List.of(query.keys()) : List.of(query.keys(), destinations);
  }

  private static Map<String, Column> keyColumns(List<List<String>> ends) {
    Map<String, Column> columns = new LinkedHashMap<>();
    columns.put(ends.size() == 1 ? Names.KEY : SeedTable.SOURCE, Column.of(ends.get(0)));
    if (ends.size() == 2) {
      columns.put(SeedTable.DESTINATION, Column.of(ends.get(1)));
    }
    return columns;
  }

  private Column times(QueryData query) {
    if (!plan.spec().has(PlanKey.TIME)) {
      throw new IllegalArgumentException(
          "The query's time would hide nothing, as the plan has none. Give the plan a time"
              + " column.");
    }
    ByteBuffer bytes =
        ByteBuffer.allocate(query.keys().size() * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int seed = 0; seed < query.keys().size(); seed++) {
      bytes.putLong(query.times().get(query.times().size() == 1 ? 0 : seed));
    }
    return Column.of(
        query.dates() ? ColumnType.time(TimeUnit.MICROSECONDS) : ColumnType.of(ElementType.INT64),
        bytes.flip());
  }

  /** Marks the seeds whose keys are all known, and gives a node for each other key. */
  private List<Event> findUnknown(Snapshot snapshot, List<List<String>> ends, boolean[] known) {
    Arrays.fill(known, true);
    List<Event> nodes = new ArrayList<>();
    for (int end = 0; end < ends.size(); end++) {
      String type = types.get(end);
      List<String> keys = ends.get(end);
      int[] ids = snapshot.lifetime().pinned(() -> snapshot.lookUp(type, keys));
      for (int seed = 0; seed < ids.length; seed++) {
        if (ids[seed] < 0) {
          known[seed] = false;
          nodes.add(Event.node(keys.get(seed)).type(type));
        }
      }
    }
    return nodes;
  }
}
