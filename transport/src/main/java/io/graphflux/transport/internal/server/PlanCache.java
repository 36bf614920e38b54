package io.graphflux.transport.internal.server;

import io.graphflux.frame.Column;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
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
  private final long copyBytes;

  /** All in order of last use. */
  private final Map<Key, Entry> plans = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

  private final Map<String, SeedTable> tables = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

  private final Map<String, HeldRows> heldRows = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);
  private long held;

  /** A plan for queries has no version, since it serves all of its graph's. */
  private record Key(History history, String id, @Nullable String version) {}

  /** The plan is a {@link CheckedPlan}, or for queries a {@link QueryPlan}. */
  private record Entry(Key key, Object plan, Optional<SeedTable> table, EdgeCopies copies) {}

  /** {@code copyBytes} bounds the copies of edges that the plans hold. */
  PlanCache(long tableBytes, long copyBytes) {
    this.tableBytes = tableBytes;
    this.copyBytes = copyBytes;
  }

  synchronized void add(SeedTable table) {
    keep(table);
    trim(table, null);
  }

  /** A plan keeps its table's ids and times in a form of its own, so it counts the table again. */
  synchronized void add(
      CheckedPlan plan, Versions.Found found, Optional<SeedTable> table, EdgeCopies copies) {
    Key key = keyOf(plan.id(), found);
    add(new Entry(key, plan, table, copies));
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

  synchronized void add(QueryPlan plan, History history, EdgeCopies copies) {
    add(new Entry(new Key(history, plan.id(), null), plan, Optional.empty(), copies));
  }

  /** What was just added stays, whatever its size, and so do the plans that share its copies. */
  private void add(Entry entry) {
    forgetPlan(entry.key);
    plans.put(entry.key, entry);
    if (plans.size() > MOST_PLANS) {
      forgetPlan(plans.keySet().iterator().next());
    }
    long own = EdgeCopies.bytesOf(Stream.of(entry.copies));
    for (Entry old : List.copyOf(plans.values())) {
      if (copiedBytes() <= copyBytes) {
        return;
      }
      if (EdgeCopies.bytesOf(Stream.of(entry.copies, old.copies)) > own) {
        forgetPlan(old.key);
      }
    }
  }

  private long copiedBytes() {
    return EdgeCopies.bytesOf(plans.values().stream().map(Entry::copies));
  }

  /** Forgets those of some graphs, and gives the bytes of the copies that they held. */
  synchronized long forgetPlans(Predicate<History> graphs) {
    long before = copiedBytes();
    plans.keySet().stream()
        .filter(key -> graphs.test(key.history))
        .toList()
        .forEach(this::forgetPlan);
    return before - copiedBytes();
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

  synchronized QueryPlan queryPlan(String id, History history) {
    Entry entry = plans.get(new Key(history, id, null));
    if (entry == null) {
      throw unknown(id, "?seeds=none");
    }
    return (QueryPlan) entry.plan;
  }

  /** Throws unless it has the plan for some version. */
  synchronized void checkKnown(String id) {
    if (plans.keySet().stream().noneMatch(key -> key.id.equals(id))) {
      throw unknown(id, "");
    }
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

  private static Key keyOf(String id, Versions.Found found) {
    return new Key(found.history(), id, found.version().text());
  }

  synchronized CheckedPlan plan(String id, Versions.Found found) {
    Entry entry = plans.get(keyOf(id, found));
    if (entry == null) {
      throw unknown(id, "");
    }
    entry.table().ifPresent(this::keep);
    return (CheckedPlan) entry.plan;
  }

  /** Adds a table, or notes its use. */
  private void keep(SeedTable table) {
    if (tables.putIfAbsent(table.hash(), table) == null) {
      held += size(table);
    }
  }

  /** What was just added stays, whatever its size, so that its client can go on. */
  private void trim(SeedTable newest, @Nullable Key newestPlan) {
    while (held > tableBytes && tables.size() > 1) {
      SeedTable oldest = tables.values().iterator().next();
      plansOn(oldest).forEach(this::forgetPlan);
      tables.remove(oldest.hash());
      held -= size(oldest);
    }
    for (Key key : plansOn(newest)) {
      if (held > tableBytes && newestPlan != null && !key.equals(newestPlan)) {
        forgetPlan(key);
      }
    }
  }

  private List<Key> plansOn(SeedTable table) {
    return plans.values().stream()
        .filter(entry -> entry.table().map(SeedTable::hash).equals(Optional.of(table.hash())))
        .map(Entry::key)
        .toList();
  }

  private void forgetPlan(Key key) {
    held -=
        Optional.ofNullable(plans.remove(key))
            .flatMap(Entry::table)
            .map(PlanCache::size)
            .orElse(0L);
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
