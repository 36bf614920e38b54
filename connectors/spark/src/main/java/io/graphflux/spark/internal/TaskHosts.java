package io.graphflux.spark.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.jspecify.annotations.Nullable;

/** Spark's name for the host of each running task, which only the driver can find out. */
final class TaskHosts extends SparkListener {
  private final Map<Long, String> hosts = new ConcurrentHashMap<>();

  /** Null until Spark has reported the start of this attempt. */
  @Nullable String of(long attempt) {
    return hosts.get(attempt);
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart start) {
    hosts.put(start.taskInfo().taskId(), start.taskInfo().host());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    hosts.remove(end.taskInfo().taskId());
  }
}
