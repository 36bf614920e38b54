package io.graphflux.live.internal.overlay;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.log.Version;
import io.graphflux.store.internal.StoreFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a live store's manifest says beyond its graph. That graph has the nodes and edges up to the
 * commit {@code folded}, but the removals and updates only up to {@code floor}, so that every
 * version from there on can be sampled.
 *
 * @param log the name of the log's folder
 * @param ids for each node type and relation, how many ids had been given out at {@code folded}
 * @param overwritten the columns that have updates up to the floor; null if the first release wrote
 *     it
 */
public record Checkpoint(
    String log,
    long floor,
    long folded,
    long[] ids,
    @Nullable List<Overwritten> overwritten,
    Retention retention) {
  /** As {@link LiveColumn#overwritten}. */
  record Overwritten(int part, String column, List<Long> times) {}

  private record Stored(
      String log,
      @Json.Count long floor,
      @Json.Count long folded,
      long retainCommits,
      long retainMillis,
      List<Long> ids,
      @Nullable List<Overwritten> overwritten) {}

  /** Of a graph that has had no commit. */
  public static Checkpoint first(String log, Version version) {
    return new Checkpoint(log, 0, 0, version.added(), List.of(), Retention.defaults());
  }

  /** After a compaction of a state. */
  public Checkpoint next(State state, long newFloor, Version upTo) {
    List<Overwritten> all = new ArrayList<>();
    for (Table table : state.tables) {
      for (LiveColumn column : table.columns) {
        column
            .overwrittenBy(newFloor)
            .ifPresent(times -> all.add(new Overwritten(table.index, column.name, boxed(times))));
      }
    }
    return new Checkpoint(log, newFloor, upTo.commit(), upTo.added(), all, retention);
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
        stored.log, stored.floor, stored.folded, ids, stored.overwritten, retention);
  }

  public Checkpoint with(Retention other) {
    return new Checkpoint(log, floor, folded, ids, overwritten, other);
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
        new Stored(log, floor, folded, retention.commits(), millis, boxed(ids), overwritten));
  }

  private static List<Long> boxed(long[] numbers) {
    return Arrays.stream(numbers).boxed().toList();
  }

  private static long[] unboxed(List<Long> numbers) {
    return numbers.stream().mapToLong(Long::longValue).toArray();
  }
}
