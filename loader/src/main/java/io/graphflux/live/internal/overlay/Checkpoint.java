package io.graphflux.live.internal.overlay;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Json;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.log.Version;
import io.graphflux.store.internal.StoreFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live part of a store's manifest: its log, its retention, and how far compaction has come. The
 * stored graph has the nodes and edges up to the commit {@code folded}, but the removals and
 * updates only up to {@code floor}, so that every version from there on can be sampled.
 *
 * @param log the name of the log's folder
 * @param ids for each node type and relation, how many ids had been given out at {@code folded}
 * @param overwritten the columns that have updates up to the floor; null if the first release wrote
 *     it
 * @param added what was added up to {@code folded}; null for nothing
 * @param offsets the sources' at {@code folded}; null if the log from the floor on has them all
 */
public record Checkpoint(
    String log,
    long floor,
    long folded,
    long[] ids,
    @Nullable List<Overwritten> overwritten,
    @Nullable List<Added> added,
    @Nullable Map<String, Long> offsets,
    Retention retention) {
  /** As {@link LiveColumn#overwrittenBy}. */
  record Overwritten(int part, String column, List<Long> times) {}

  /** The commit that added a column, or with none a node type or relation. */
  record Added(long commit, String part, @Nullable String column) {}

  private record Stored(
      String log,
      @Json.Count long floor,
      @Json.Count long folded,
      long retainCommits,
      long retainMillis,
      List<Long> ids,
      @Nullable List<Overwritten> overwritten,
      @Nullable List<Added> added,
      @Nullable Map<String, Long> offsets) {}

  /** Of a graph that has had no commit. */
  public static Checkpoint first(String log, Version version) {
    return new Checkpoint(log, 0, 0, version.added(), List.of(), null, null, Retention.defaults());
  }

  /** After a compaction of a state, up to a version that had these offsets. */
  public Checkpoint next(State state, long newFloor, Version upTo, Map<String, Long> offsetsThen) {
    List<Overwritten> all = new ArrayList<>();
    List<Added> later = new ArrayList<>();
    for (Table table : state.tablesAt(upTo.commit())) {
      later.add(new Added(table.since, table.part.toString(), null));
      for (LiveColumn column : table.columns) {
        later.add(new Added(column.since, table.part.toString(), column.name));
        column
            .overwrittenBy(newFloor)
            .map(state::withoutErased)
            .ifPresent(times -> all.add(new Overwritten(table.index, column.name, boxed(times))));
      }
    }
    later.removeIf(each -> each.commit == 0 || each.commit > upTo.commit());
    return new Checkpoint(
        log,
        newFloor,
        upTo.commit(),
        upTo.added(),
        all,
        later,
        new TreeMap<>(offsetsThen),
        retention);
  }

  /** The stored graph's node types and relations, in the order of their numbers. */
  public List<Part> partsOf(GraphInfo graph) {
    Map<String, Long> since =
        Stream.ofNullable(added)
            .flatMap(List::stream)
            .filter(each -> each.column == null)
            .collect(Collectors.toMap(Added::part, Added::commit, Math::min));
    return Part.all(graph).stream()
        .sorted(Comparator.comparingLong(part -> since.getOrDefault(part.toString(), 0L)))
        .toList();
  }

  public boolean isOfFirstRelease() {
    return overwritten == null;
  }

  long @Nullable [] overwrittenIn(int part, String column) {
    return Stream.ofNullable(overwritten)
        .flatMap(List::stream)
        .filter(each -> each.part == part && each.column.equals(column))
        .map(each -> unboxed(each.times))
        .findFirst()
        .orElse(null);
  }

  public static Checkpoint read(Json json) {
    Stored stored = json.as(Stored.class);
    long[] ids = unboxed(json.get("ids").list(count -> count.count(Long.MAX_VALUE)));
    Retention retention =
        Retention.defaults()
            .commits(stored.retainCommits)
            .age(Duration.ofMillis(stored.retainMillis));
    if (!StoreFormat.isLog(stored.log) || stored.floor > stored.folded) {
      throw new IllegalArgumentException("it names no log, or wrong commits");
    }
    return new Checkpoint(
        stored.log,
        stored.floor,
        stored.folded,
        ids,
        stored.overwritten,
        stored.added,
        stored.offsets,
        retention);
  }

  public Checkpoint with(Retention other) {
    return new Checkpoint(log, floor, folded, ids, overwritten, added, offsets, other);
  }

  /** The oldest commit that was retained when a version was the latest. */
  public long oldestAt(State state, Version latest) {
    long since = latest.millis() - retention.age().toMillis();
    long byAge = state.firstCommit(state.floor, version -> version.millis() > since) - 1;
    return Math.min(
        latest.commit(),
        Math.max(state.floor, Math.max(byAge, latest.commit() - retention.commits())));
  }

  public ObjectNode toJson() {
    long millis = Math.max(1, retention.age().toMillis());
    return Json.write(
        new Stored(
            log,
            floor,
            folded,
            retention.commits(),
            millis,
            boxed(ids),
            overwritten,
            added,
            offsets));
  }

  private static List<Long> boxed(long[] numbers) {
    return Arrays.stream(numbers).boxed().toList();
  }

  private static long[] unboxed(List<Long> numbers) {
    return numbers.stream().mapToLong(Long::longValue).toArray();
  }
}
