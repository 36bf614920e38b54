package io.graphflux.spark.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Submits Spark jobs, waits for them, and turns their failures into errors of one line. */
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

  /** Gives the task's own message if it has one, and otherwise the first line of Spark's. */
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
}
