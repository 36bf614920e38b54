package io.graphflux.live.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import io.graphflux.live.Retention;
import io.graphflux.store.internal.StoreFormat;
import java.time.Duration;

/**
 * What a live store's manifest says beyond its graph. That graph has the nodes and edges up to the
 * commit {@code folded}, but the removals and updates only up to {@code floor}, so that every
 * version from there on can be sampled.
 *
 * @param log the name of the log's folder
 * @param ids for each node type and relation, how many ids had been given out at {@code folded}
 */
record Checkpoint(String log, long floor, long folded, long[] ids, Retention retention) {
  static Checkpoint read(Json json) {
    Checkpoint checkpoint =
        new Checkpoint(
            json.get("log").text(),
            json.get("floor").count(Long.MAX_VALUE),
            json.get("folded").count(Long.MAX_VALUE),
            json.get("ids").list(count -> count.count(Long.MAX_VALUE)).stream()
                .mapToLong(Long::longValue)
                .toArray(),
            Retention.defaults()
                .commits(json.get("retain_commits").int64())
                .age(Duration.ofMillis(json.get("retain_millis").int64())));
    if (!StoreFormat.isLog(checkpoint.log) || checkpoint.floor > checkpoint.folded) {
      throw new IllegalArgumentException("it names no log, or wrong commits");
    }
    return checkpoint;
  }

  Checkpoint with(Retention other) {
    return new Checkpoint(log, floor, folded, ids, other);
  }

  /** The oldest commit that was retained when a version was the latest. */
  long oldestAt(State state, Version latest) {
    long since = latest.millis() - retention.age().toMillis();
    long byAge = state.firstCommit(state.floor, version -> version.millis() > since) - 1;
    return Math.min(
        latest.commit(),
        Math.max(state.floor, Math.max(byAge, latest.commit() - retention.commits())));
  }

  ObjectNode toJson() {
    return Json.newObject()
        .put("log", log)
        .put("floor", floor)
        .put("folded", folded)
        .put("retain_commits", retention.commits())
        .put("retain_millis", Math.max(1, retention.age().toMillis()))
        .set("ids", Json.tree(ids));
  }
}
