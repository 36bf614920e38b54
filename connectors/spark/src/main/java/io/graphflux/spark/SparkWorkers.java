package io.graphflux.spark;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.spark.internal.EpochWriter;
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
 * of each shard. A task copies its shard to local disk and serves it, and holds its slot until the
 * workers are closed. When an executor is lost, Spark runs its tasks elsewhere.
 *
 * <p>Whoever starts the workers closes them, after the loaders that use them. The session stays the
 * caller's, and the store is only read. Any thread may call any method.
 */
public final class SparkWorkers implements AutoCloseable {
  private static final int MOST_REPLICAS = 16;

  private final WorkerJob job;

  private SparkWorkers(WorkerJob job) {
    this.job = job;
  }

  /** Workers for the sharded store at a path on any of Hadoop's file systems. */
  public static Builder builder(SparkSession spark, String store) {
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
    private @Nullable String token;
    private WorkerSettings.@Nullable Pems pems;
    private Duration slotTimeout = Duration.ofMinutes(1);

    private Builder(SparkSession spark, String store) {
      this.spark = spark;
      this.store = store;
      threads = spark.sparkContext().getConf().getInt("spark.task.cpus", 1);
    }

    /** How many workers hold each shard; 1 by default. */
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
     * Each worker's budget for batches, outside the heap; 512 MiB by default. It may use as much
     * again to answer the other workers.
     */
    public Builder memory(long bytes) {
      memory = Flow.defaults().memory(bytes).memory();
      return this;
    }

    /** Listens on each executor's own address, and not on loopback. That takes a {@link #token}. */
    public Builder beyondLoopback() {
      beyondLoopback = true;
      return this;
    }

    /**
     * The token that the workers ask for. It travels inside the tasks, and is in no setting, log or
     * description of Spark's.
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
     * How long a start, or a write, waits for the task slots that it needs; a minute by default.
     */
    public Builder slotTimeout(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException(
            "The slot timeout must be positive, not " + timeout + ".");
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
            "Beyond loopback, anyone who can reach an executor could read the graph. Set a token.");
      }
      return new SparkWorkers(
          WorkerJob.start(
              spark,
              store,
              new WorkerSettings(replicas, threads, memory, beyondLoopback, token, pems),
              slotTimeout));
    }
  }

  /**
   * The workers as a loader's source, with their token and TLS. It follows them as they come and
   * go, and has five minutes' {@link Workers#patience} for a lost shard to be fetched again. It
   * needs no closing, and serves until the workers are closed.
   *
   * @throws GraphFluxException if the job has failed for good
   */
  public Workers source() {
    return job.source();
  }

  /**
   * Where the workers listen now, as {@code HOST:PORT}, for a trainer in another process. Any of
   * them serves any batch.
   *
   * @throws GraphFluxException if the job has failed for good
   */
  public List<String> addresses() {
    return job.addresses();
  }

  /**
   * Has the cluster write an epoch's batches as Arrow files, which {@link SampleSource#ofFiles}
   * reads. That takes at least one task slot beside the workers'. An epoch that the folder already
   * has is left as it is.
   *
   * @param folder on any of Hadoop's file systems, for the epochs of one plan on one graph
   * @throws IllegalArgumentException if the folder has the samples of another plan or graph
   * @throws GraphFluxException if it cannot be written, or no slot comes free in time
   */
  public void writeEpoch(Plan plan, long epoch, String folder) {
    EpochWriter.write(job, plan, epoch, folder);
  }

  /** Ends the job, and removes the executors' copies of the shards. It can be called twice. */
  @Override
  public void close() {
    job.close();
  }
}
