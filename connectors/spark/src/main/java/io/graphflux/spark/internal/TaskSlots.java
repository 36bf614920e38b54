package io.graphflux.spark.internal;

import org.apache.spark.api.java.JavaSparkContext;

/**
 * How many tasks the cluster can run at once. Spark gives its number of cores only as the default
 * parallelism, so that number is unknown where the user has set the parallelism.
 */
record TaskSlots(int count, boolean isKnown) {
  /** On a cluster, Spark never gives a lower parallelism, even with no executor. */
  private static final int LEAST_PARALLELISM = 2;

  static TaskSlots of(JavaSparkContext spark) {
    int cores = spark.defaultParallelism();
    return new TaskSlots(
        cores / spark.getConf().getInt("spark.task.cpus", 1),
        !spark.getConf().contains("spark.default.parallelism")
            && (spark.isLocal() || cores > LEAST_PARALLELISM));
  }

  /** The end of an error about too few slots. */
  String advice() {
    return (isKnown ? "The cluster has " + count + ". " : "")
        + "Add executors or cores, end other jobs, use fewer shards or replicas, or raise"
        + " slotTimeout().";
  }
}
