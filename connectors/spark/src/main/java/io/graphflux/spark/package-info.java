/** Builds sharded stores from Spark DataFrames, and serves them from the executors. */
@NullMarked
package io.graphflux.spark;

import org.jspecify.annotations.NullMarked;
