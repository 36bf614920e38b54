package io.graphflux.experiments.internal.spec;

import io.graphflux.internal.Sizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One worker and its link. An unlimited bandwidth and a kill that never comes are infinite. */
public record WorkerSpec(
    int threads,
    double slowMillis,
    double delayMillis,
    double bytesPerSecond,
    double killAtSeconds) {
  private static final int MOST = 64;

  /** Together they stay below the silence after which a worker counts as failed. */
  private static final int LONGEST_MILLIS = 2000;

  static List<WorkerSpec> read(Yaml groups) {
    List<WorkerSpec> workers = new ArrayList<>();
    for (Yaml group : groups.list()) {
      group.allowOnly("count", "threads", "slow_ms", "delay_ms", "bandwidth", "kill_at_seconds");
      Yaml bandwidth = group.get("bandwidth");
      WorkerSpec worker =
          new WorkerSpec(
              group.get("threads").whole(1, 1, 256),
              group.get("slow_ms").number(0, 0, LONGEST_MILLIS),
              group.get("delay_ms").number(0, 0, LONGEST_MILLIS),
              bandwidth.isPresent() ? (double) size(bandwidth) : Double.POSITIVE_INFINITY,
              group.get("kill_at_seconds").number(Double.POSITIVE_INFINITY, 0, 3600));
      workers.addAll(Collections.nCopies(group.get("count").whole(1, 0, MOST), worker));
      if (workers.size() > MOST) {
        throw group.error("an experiment has at most " + MOST + " workers.");
      }
    }
    return workers;
  }

  public boolean needsLink() {
    return slowMillis > 0 || delayMillis > 0 || Double.isFinite(bytesPerSecond);
  }

  static long size(Yaml size) {
    String text = size.text("");
    long bytes = size.check(() -> Sizes.parse(text));
    if (bytes < 1) {
      throw size.error("it must be at least one byte.");
    }
    return bytes;
  }
}
