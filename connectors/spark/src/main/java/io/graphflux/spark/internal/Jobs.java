package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** What the jobs of workers and of writers both need from Spark. */
final class Jobs {
  private static final String DESCRIPTION = "spark.job.description";

  private Jobs() {}

  /** Submits a job of one task for each number below {@code tasks}, under a name in Spark's UI. */
  static <T> T submit(
      JavaSparkContext spark, String name, int tasks, Function<JavaRDD<Integer>, T> action) {
    String before = spark.getLocalProperty(DESCRIPTION);
    spark.setJobDescription(name);
    try {
      return action.apply(spark.parallelize(IntStream.range(0, tasks).boxed().toList(), tasks));
    } finally {
      spark.setLocalProperty(DESCRIPTION, before);
    }
  }

  /** How many tasks the executors that there are now can run at once. */
  static int slots(JavaSparkContext spark) {
    SparkContext context = spark.sc();
    return context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  /** Whether the job is over, after a short wait for that. */
  static boolean ends(Future<?> job) throws ExecutionException {
    try {
      job.get(50, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (CancellationException e) {
      throw new ExecutionException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException("Interrupted while waiting for Spark.", e);
    }
  }

  /** A task's own words if it has any, and otherwise the first line of Spark's. */
  static GraphFluxException failure(String what, ExecutionException failed) {
    Throwable reason = Objects.requireNonNullElse(failed.getCause(), failed);
    for (Throwable cause = reason; cause != null; cause = cause.getCause()) {
      if (cause instanceof GraphFluxException) {
        return new GraphFluxException(what + " " + cause.getMessage(), failed);
      }
    }
    return new GraphFluxException(what + " " + Messages.reason(reason), failed);
  }
}
