package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;

/** Refuses a Spark that lacks methods which the connector calls, before any of them is linked. */
public final class SparkVersion {
  private SparkVersion() {}

  /** Takes {@code SparkSession.version()}, to which vendors add a suffix. */
  public static void check(String found) {
    if (!found.matches("4\\.[1-9].*")) {
      throw new GraphFluxException(
          "This is Spark "
              + found
              + ", and graphflux-spark supports Spark 4.1 and later 4.x. Use one of those, or write"
              + " the tables as Parquet and run graphflux import.");
    }
  }
}
