package io.graphflux.spark;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.spark.internal.EpochWriter;
import io.graphflux.spark.internal.SparkVersion;
import io.graphflux.spark.internal.WorkerJob;
import io.graphflux.spark.internal.WorkerSettings;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.Access;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Workers for a sharded store, which run on the executors as one Spark job: a task for each replica
 * of each shard. A task copies its shard to Spark's local disk, checks it, and serves it from the
 * mapped files. It needs Spark 4.1 or a later 4.x, and the driver's {@code SparkContext}, which a
 * Spark Connect client lacks.
 *
 * <pre>{@code
 * try (SparkWorkers workers = SparkWorkers.builder(spark, "hdfs:///graphs/payments")
 *         .beyondLoopback().token(secret).start();
 *     Loader loader = Loader.of(workers.source(), plan)) {
 *   loader.forEach(0, batch -> step(batch));
 * }
 * }</pre>
 *
 * <p>The workers hold shards &times; replicas task slots until they are closed. Any other job needs
 * slots beside those.
 *
 * <p>When an executor is lost, Spark runs its tasks elsewhere, and {@link #source} and the other
 * workers learn the new addresses. The trainer gets every batch once. If Spark gives the job up
 * after {@code spark.task.maxFailures} losses, the driver submits it again. If that job fails
 * before all workers are up, the driver logs the cause, and {@link #source} and {@link #addresses}
 * throw it.
 *
 * <p>Whoever starts the workers closes them, after the loaders that use them. The session stays the
 * caller's, and the store is only read. Any thread may call any method.
 */
public final class SparkWorkers implements AutoCloseable {
  private static final int MOST_REPLICAS = 16;
  private static final int LAST_PORT = 65_535;

  private final WorkerJob job;

  private SparkWorkers(WorkerJob job) {
    this.job = job;
  }

  /**
   * Workers for the sharded store at a path on any of Hadoop's file systems.
   *
   * @throws GraphFluxException if this version of Spark is not supported
   */
  public static Builder builder(SparkSession spark, String store) {
    SparkVersion.check(spark.version());
    return new Builder(spark, store);
  }

  /** The settings of workers that have not started yet. Each method changes it and returns it. */
  public static final class Builder {
    private final SparkSession spark;
    private final String store;
    private int replicas = 1;
    private int threads;
    private long memory = 512L << 20;
    private boolean beyondLoopback;
    private int driverPort;
    private @Nullable String token;
    private WorkerSettings.@Nullable Pems pems;
    private Duration slotTimeout = Duration.ofMinutes(1);

    private Builder(SparkSession spark, String store) {
      this.spark = spark;
      this.store = store;
      threads = spark.sparkContext().getConf().getInt("spark.task.cpus", 1);
    }

    /**
     * How many workers hold each shard; 1 by default. Spark deals them to its executors in turn, so
     * they run on different executors if those have free slots.
     */
    public Builder replicas(int count) {
      replicas = Messages.inRange("number of replicas", count, 1, MOST_REPLICAS);
      return this;
    }

    /** Each worker's sampling threads; {@code spark.task.cpus} by default. */
    public Builder threads(int count) {
      threads = Flow.defaults().threads(count).threads();
      return this;
    }

    /**
     * Each worker's budget for batches; 512 MiB by default. It may use as much again to answer the
     * other workers. Both lie outside the heap, so count them in {@code
     * spark.executor.memoryOverhead}. A task of {@code writeEpoch} may also use twice this. No task
     * caches rows of other shards.
     */
    public Builder memory(long bytes) {
      memory = Flow.defaults().memory(bytes).memory();
      return this;
    }

    /**
     * Each worker listens on a free port of its executor's own address, and not on loopback. Any
     * cluster of several machines needs this, and it needs a {@link #token}.
     */
    public Builder beyondLoopback() {
      beyondLoopback = true;
      return this;
    }

    /**
     * The port on which the driver tells the tasks where the workers are; by default any free one.
     * It is on loopback, or with {@link #beyondLoopback} on Spark's address for the driver. Its
     * messages are encrypted with a random key, which travels as the {@link #token} does.
     */
    public Builder driverPort(int port) {
      driverPort = Messages.inRange("driver's port", port, 0, LAST_PORT);
      return this;
    }

    /**
     * The bearer token that the workers ask for, also of each other; none by default. It travels
     * inside the tasks, and is in no setting, log or job description of Spark's. To encrypt the
     * tasks on their way, set {@code spark.network.crypto.enabled} or Spark's RPC over TLS.
     */
    public Builder token(String secret) {
      Access.defaults().token(secret);
      token = secret;
      return this;
    }

    /**
     * Speaks only TLS. Each executor has the three PEM files at these paths, and the driver has
     * {@code trusted}.
     *
     * @param certificates for the executor's host name, or on loopback for 127.0.0.1
     */
    public Builder tls(Path certificates, Path key, Path trusted) {
      pems = new WorkerSettings.Pems(certificates.toString(), key.toString(), trusted.toString());
      return this;
    }

    /**
     * How long {@link #start} and {@link SparkWorkers#writeEpoch} wait for task slots, before the
     * error that says how many they need; a minute by default.
     */
    public Builder slotTimeout(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException("slotTimeout() must be positive, not " + timeout + ".");
      }
      slotTimeout = timeout;
      return this;
    }

    /**
     * Starts the job, and waits until every worker listens. The caller closes the result.
     *
     * @throws GraphFluxException if the store cannot be read, or the cluster has too few task slots
     */
    public SparkWorkers start() {
      if (beyondLoopback && token == null) {
        throw new IllegalArgumentException(
            "With beyondLoopback(), anyone who can reach an executor could read the graph. Call"
                + " token().");
      }
      return new SparkWorkers(
          WorkerJob.start(
              spark,
              store,
              new WorkerSettings(
                  replicas, threads, memory, beyondLoopback, driverPort, token, pems),
              slotTimeout));
    }
  }

  /**
   * The workers as a loader's source, with their token and TLS. It follows them as they come and
   * go. If a lost shard has no replica, it waits up to five minutes for the new copy, which {@link
   * Workers#patience} changes. It needs no closing, and serves until the workers are closed.
   *
   * @throws GraphFluxException if the job has failed for good
   */
  public Workers source() {
    return job.source();
  }

  /**
   * Where the workers listen now, as {@code HOST:PORT}, for {@code Workers.at} or {@code --workers}
   * in another process. Any worker serves any batch, so the list works for as long as one of them
   * lives. A worker that comes back has a new address.
   *
   * @throws GraphFluxException if the job has failed for good
   */
  public List<String> addresses() {
    return job.addresses();
  }

  /**
   * Has the cluster write an epoch's batches as Arrow files, which {@link SampleSource#ofFiles}
   * reads, so that training needs neither Spark nor the graph. The writing tasks are clients of the
   * workers. They need at least one task slot beside the workers', and each has {@link
   * Builder#memory} as its budget.
   *
   * <p>An epoch appears whole or not at all, and one that the folder already has is left as it is,
   * so a run that failed can be repeated. Only one writer may write an epoch at a time.
   *
   * <p>The trainer needs only {@code graphflux-loader}, and the folder on a disk or a mount ({@code
   * hdfs dfs -get}). It gets the batches and positions that the workers would give, for any ranks.
   * Its plan must have the same keys and values as the one that was written. Another plan, a
   * missing epoch and a damaged file each give an error that names it. {@code
   * pyarrow.ipc.open_file} opens the files too, with a record batch for each sample.
   *
   * @param folder on any of Hadoop's file systems, for the epochs of one plan on one graph
   * @throws IllegalArgumentException if the folder has the samples of another plan or graph
   * @throws GraphFluxException if it cannot be written, or no slot comes free in time
   */
  public void writeEpoch(Plan plan, long epoch, String folder) {
    EpochWriter.write(job, plan, epoch, folder);
  }

  /**
   * Ends the job, and removes the executors' copies of the shards. A killed executor's copy is
   * removed with the application's other local files. It can be called twice.
   */
  @Override
  public void close() {
    job.close();
  }
}
