package io.graphflux.feed.internal;

import io.graphflux.frame.Column;
import io.graphflux.internal.Setting;
import io.graphflux.live.internal.History;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/**
 * Drops from a batch the seeds whose time is older than the earliest column values that the graph
 * retains.
 */
final class LateSeeds {
  private LateSeeds() {}

  static Recording drop(Recording batch, List<String> gathered, History history) {
    PlanSpec plan = batch.plan().spec();
    String time = plan.find(PlanKey.TIME).orElse("");
    Column times = batch.seeds().columns().get(time);
    if (times == null) {
      return batch;
    }
    List<String> read = new ArrayList<>(gathered);
    read.add(time);
    read.addAll(plan.get(PlanKey.KNOWN_AT).values());
    plan.find(PlanKey.WEIGHT).ifPresent(read::add);
    long from = history.valuesRetainedFrom(time, read);
    int[] kept =
        IntStream.range(0, batch.size()).filter(row -> times.getLong(row) > from).toArray();
    if (kept.length == batch.size()) {
      return batch;
    }
    LoggerFactory.getLogger(LateSeeds.class)
        .warn(
            Setting.spell(
                "{} seeds are in no batch, since the graph retains earlier values only for times"
                    + " after {}. Feed with a longer retention ("
                    + Setting.RETAIN
                    + ")."),
            batch.size() - kept.length,
            from);
    return batch.only(kept);
  }
}
