package io.graphflux.transport.internal.server;

import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Region;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.plan.SeedTable;
import io.graphflux.stream.internal.source.QueryPlan;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The plans, seed tables and lists of held rows that a worker remembers. A table is forgotten
 * together with the plans that name it, so that none holds on to a table that no longer counts.
 */
final class PlanCache {
  private static final int MOST_PLANS = 64;
  private static final int MOST_HELD = 1024;
  private static final long MOST_HELD_BYTES = 256 << 20;

  /** What a column takes beside its values, so that tiny tables are bounded too. */
  private static final int COLUMN_BYTES = 4 << 10;

  private final long tableBytes;

  /** All in order of last use. */
  private final Map<String, Entry> plans = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

  private final Map<String, SeedTable> tables = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);
  private final Map<String, QueryPlan> queryPlans = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);
  private final Map<String, HeldRows> heldRows = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);
  private long held;

  private record Entry(String key, CheckedPlan plan, Optional<SeedTable> table) {}

  PlanCache(long tableBytes) {
    this.tableBytes = tableBytes;
  }

  synchronized void add(SeedTable table) {
    keep(table);
    trim(table, null);
  }

  /** A plan keeps its table's ids and times in a form of its own, so it counts the table again. */
  synchronized void add(CheckedPlan plan, String version, Optional<SeedTable> table) {
    String key = keyOf(plan.id(), version);
    forgetPlan(key);
    plans.put(key, new Entry(key, plan, table));
    if (plans.size() > MOST_PLANS) {
      forgetPlan(plans.keySet().iterator().next());
    }
    table.ifPresent(
        seeds -> {
          keep(seeds);
          held += size(seeds);
          trim(seeds, key);
        });
  }

  synchronized SeedTable table(String hash) {
    SeedTable table = tables.get(hash);
    if (table == null) {
      throw new Refusal(
          HttpResponseStatus.NOT_FOUND,
          "The seed table is unknown here. PUT it to " + Protocol.TABLES + "/" + hash + ".");
    }
    return table;
  }

  synchronized void add(QueryPlan plan) {
    queryPlans.put(plan.id(), plan);
    if (queryPlans.size() > MOST_PLANS) {
      queryPlans.remove(queryPlans.keySet().iterator().next());
    }
  }

  synchronized void add(HeldRows rows) {
    heldRows.put(rows.hash(), rows);
    while (heldRows.size() > MOST_HELD
        || heldRows.values().stream().mapToLong(each -> each.toJson().length).sum()
            > MOST_HELD_BYTES) {
      heldRows.remove(heldRows.keySet().iterator().next());
    }
  }

  /** None if the hash is unknown, since a whole sample is as right. */
  synchronized HeldRows heldRows(String hash) {
    return heldRows.getOrDefault(hash, HeldRows.NONE);
  }

  synchronized QueryPlan queryPlan(String id) {
    return Optional.ofNullable(queryPlans.get(id)).orElseThrow(() -> unknown(id, "?seeds=none"));
  }

  private static Refusal unknown(String id, String parameters) {
    return new Refusal(
        HttpResponseStatus.NOT_FOUND,
        "The plan "
            + Messages.quote(id)
            + " is unknown here. POST it to "
            + Protocol.PLANS
            + parameters
            + ".");
  }

  private static String keyOf(String id, String version) {
    return id + "/" + version;
  }

  synchronized CheckedPlan plan(String id, String version) {
    Entry entry = plans.get(keyOf(id, version));
    if (entry == null) {
      throw unknown(id, "");
    }
    entry.table().ifPresent(this::keep);
    return entry.plan();
  }

  /** Adds a table, or notes its use. */
  private void keep(SeedTable table) {
    if (tables.putIfAbsent(table.hash(), table) == null) {
      held += size(table);
    }
  }

  /** What was just added stays, whatever its size, so that its client can go on. */
  private void trim(SeedTable newest, @Nullable String newestPlan) {
    while (held > tableBytes && tables.size() > 1) {
      SeedTable oldest = tables.values().iterator().next();
      plansOn(oldest).forEach(this::forgetPlan);
      tables.remove(oldest.hash());
      held -= size(oldest);
    }
    for (String id : plansOn(newest)) {
      if (held > tableBytes && newestPlan != null && !id.equals(newestPlan)) {
        forgetPlan(id);
      }
    }
  }

  private List<String> plansOn(SeedTable table) {
    return plans.values().stream()
        .filter(entry -> entry.table().map(SeedTable::hash).equals(Optional.of(table.hash())))
        .map(Entry::key)
        .toList();
  }

  private void forgetPlan(String id) {
    held -=
        Optional.ofNullable(plans.remove(id)).flatMap(Entry::table).map(PlanCache::size).orElse(0L);
  }

  private static long size(SeedTable table) {
    long size = 0;
    for (Column column : table.frame().columns().values()) {
      size += COLUMN_BYTES;
      for (int chunk = 0; chunk < column.values().chunkCount(); chunk++) {
        size += column.values().buffers(chunk).stream().mapToLong(Region::size).sum();
      }
    }
    return size;
  }
}
