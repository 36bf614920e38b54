package io.graphflux.spark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import io.graphflux.internal.Threads;
import io.graphflux.shard.internal.ShardManifest;
import io.graphflux.store.internal.Manifest;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The driver's side of the workers: it submits their job, watches it, and ends it. */
public final class WorkerJob implements AutoCloseable {
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(30);
  private static final Duration WAIT_FOR_JOB_END = Duration.ofSeconds(2);
  private static final int LARGEST_MANIFEST = 256 << 20;

  private final SparkSession session;
  private final JavaSparkContext spark;
  private final WorkerRegistry registry;
  private final WorkerTask task;
  private final Workers source;
  private final int count;
  private final Duration slotTimeout;
  private volatile Future<?> job;
  private volatile boolean closed;
  private volatile @Nullable GraphFluxException failure;

  private WorkerJob(
      SparkSession session, HadoopFolder store, WorkerSettings settings, Duration slotTimeout) {
    this.session = session;
    spark = JavaSparkContext.fromSparkContext(session.sparkContext());
    this.slotTimeout = slotTimeout;
    byte[] stored = manifest(store);
    ShardManifest manifest = ShardManifest.of(store, Manifest.parse(store, stored));
    count = manifest.layout().shardCount() * settings.replicas();
    registry = new WorkerRegistry(spark);
    source = settings.patientClient(registry.lists());
    task =
        new WorkerTask(
            store,
            new String(stored, UTF_8),
            registry.driverHost(),
            registry.open(settings),
            settings);
    job = CompletableFuture.completedFuture(null);
  }

  /** Waits until every worker listens. */
  public static WorkerJob start(
      SparkSession session, String store, WorkerSettings settings, Duration slotTimeout) {
    Startup.checkJvm();
    WorkerJob workers =
        new WorkerJob(session, HadoopFolder.of(store, session), settings, slotTimeout);
    try {
      workers.submit();
      workers.awaitAll();
    } catch (RuntimeException e) {
      workers.close();
      throw e;
    }
    Threads.named("spark-workers").newThread(workers::watch).start();
    return workers;
  }

  private static byte[] manifest(HadoopFolder store) {
    try (InputStream in = store.fileSystem().open(store.resolve(StoreFormat.MANIFEST))) {
      return in.readNBytes(LARGEST_MANIFEST);
    } catch (IOException e) {
      throw new GraphFluxException(
          "Cannot read the store " + store + ": " + Messages.clause(e) + ".", e);
    }
  }

  private synchronized void submit() {
    if (!closed) {
      job =
          Jobs.submit(
              spark,
              "GraphFlux workers for " + task.store().path().getName(),
              count,
              numbers -> numbers.foreachAsync(task));
    }
  }

  /** The slot timeout covers the wait for task slots, and not the copying of shards. */
  private void awaitAll() {
    long allRan = System.nanoTime();
    try {
      while (registry.addresses().size() < count && !Jobs.ends(job)) {
        registry.expire();
        long running = registry.running();
        if (running == count) {
          allRan = System.nanoTime();
        } else if (isHopeless(count) || isLate(allRan)) {
          throw new GraphFluxException(
              "The workers need "
                  + count
                  + " task slots at once, one for each replica of each shard, and got "
                  + running
                  + ". "
                  + TaskSlots.of(spark).advice());
        }
      }
    } catch (ExecutionException e) {
      throw Jobs.failure("The workers cannot start.", e);
    }
  }

  /** Whether there are fewer slots than this, and no more can come. */
  boolean isHopeless(int slots) {
    TaskSlots all = TaskSlots.of(spark);
    return spark.isLocal() && all.isKnown() && all.count() < slots;
  }

  /** Whether a write has waited too long for any of its tasks to run. */
  boolean haveNoWriter(long began) {
    return isLate(began) && isLate(registry.writerHeard());
  }

  private boolean isLate(long waitingSince) {
    return Duration.ofNanos(System.nanoTime() - waitingSince).compareTo(slotTimeout) > 0;
  }

  /**
   * Spark gives a job up once one task has failed a few times, however long ago. So a job whose
   * workers have all been up is submitted again, unless somebody cancelled it.
   */
  private void watch() {
    boolean served = true;
    while (!closed) {
      try {
        if (Jobs.ends(job)) {
          return;
        }
        registry.expire();
        served |= registry.addresses().size() == count;
      } catch (ExecutionException e) {
        GraphFluxException cause = Jobs.failure("The workers have stopped.", e);
        if (closed || spark.sc().isStopped() || !served || isCancelled(e)) {
          fail(cause);
          return;
        }
        LoggerFactory.getLogger(WorkerJob.class).warn("{} They start again.", cause.getMessage());
        served = false;
        registry.renew();
        submit();
      }
    }
  }

  private static boolean isCancelled(ExecutionException failed) {
    return failed.getCause() instanceof SparkThrowable known
        && "SPARK_JOB_CANCELLED".equals(known.getCondition());
  }

  private void fail(GraphFluxException cause) {
    if (!closed) {
      failure = cause;
      LoggerFactory.getLogger(WorkerJob.class).error("{}", cause.getMessage());
    }
  }

  /** Throws if the workers are gone for good. */
  void check() {
    if (closed) {
      throw new IllegalStateException("The workers are closed.");
    }
    GraphFluxException cause = failure;
    if (cause != null) {
      throw new GraphFluxException(Messages.reason(cause), cause);
    }
  }

  public Workers source() {
    check();
    return source;
  }

  public List<String> addresses() {
    check();
    return registry.addresses();
  }

  SparkSession session() {
    return session;
  }

  JavaSparkContext spark() {
    return spark;
  }

  WorkerTask task() {
    return task;
  }

  int count() {
    return count;
  }

  /**
   * Waits for the tasks to leave the registry, which they do after removing their copies.
   * Cancelling the job would not wait for that.
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    registry.dismiss();
    long start = System.nanoTime();
    long lastHeard = start;
    while (!spark.sc().isStopped()
        && System.nanoTime() - start < LONGEST_CLOSE.toNanos()
        && System.nanoTime() - lastHeard < WAIT_FOR_JOB_END.toNanos()
        && (registry.running() > 0 || !job.isDone())
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      registry.expire();
      lastHeard = registry.running() > 0 ? System.nanoTime() : lastHeard;
    }
    if (!spark.sc().isStopped()) {
      job.cancel(true);
    }
    registry.close();
  }
}
