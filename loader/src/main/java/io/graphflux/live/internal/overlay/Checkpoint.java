package io.graphflux.live.internal.overlay;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.log.Version;
import io.graphflux.store.internal.StoreFormat;
import java.time.Duration;
import java.util.ArrayList;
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
  record Overwritten(int part, String column, long[] times) {
    public static Overwritten read(Json json) {
      return new Overwritten(
          json.get("part").int32(),
          json.get("column").text(),
          json.get("times").list(Json::int64).stream().mapToLong(Long::longValue).toArray());
    }

    public ObjectNode toJson() {
      return Json.newObject()
          .put("part", part)
          .put("column", column)
          .set("times", Json.tree(times));
    }
  }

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
            .ifPresent(times -> all.add(new Overwritten(table.index, column.name, times)));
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
        .map(Overwritten::times)
        .findFirst()
        .orElse(null);
  }

  public static Checkpoint read(Json json) {
    Checkpoint checkpoint =
        new Checkpoint(
            json.get("log").text(),
            json.get("floor").count(Long.MAX_VALUE),
            json.get("folded").count(Long.MAX_VALUE),
            json.get("ids").list(count -> count.count(Long.MAX_VALUE)).stream()
                .mapToLong(Long::longValue)
                .toArray(),
            json.get("overwritten").optional(all -> all.list(Overwritten::read)).orElse(null),
            Retention.defaults()
                .commits(json.get("retain_commits").int64())
                .age(Duration.ofMillis(json.get("retain_millis").int64())));
    if (!StoreFormat.isLog(checkpoint.log) || checkpoint.floor > checkpoint.folded) {
      throw new IllegalArgumentException("it names no log, or wrong commits");
    }
    return checkpoint;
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
    ObjectNode json =
        Json.newObject()
            .put("log", log)
            .put("floor", floor)
            .put("folded", folded)
            .put("retain_commits", retention.commits())
            .put("retain_millis", Math.max(1, retention.age().toMillis()))
            .set("ids", Json.tree(ids));
    if (overwritten != null) {
      json.putArray("overwritten").addAll(overwritten.stream().map(Overwritten::toJson).toList());
    }
    return json;
  }
}
