package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.Utils;

/** What the jobs that import, serve and write all need from Spark. */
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
    return new GraphFluxException(
        what
            + " "
            + ownFailure(reason)
                .map(Throwable::getMessage)
                .orElseGet(() -> Messages.reason(reason)),
        failed);
  }

  /** What a task threw itself, without Spark's wrapping. */
  static Optional<GraphFluxException> ownFailure(Throwable wrapped) {
    for (Throwable cause = wrapped; cause != null; cause = cause.getCause()) {
      if (cause instanceof GraphFluxException own) {
        return Optional.of(own);
      }
    }
    return Optional.empty();
  }

  /** A folder of this process's, which Spark removes when the application ends. */
  static Path localDisk() {
    return Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
  }
}
