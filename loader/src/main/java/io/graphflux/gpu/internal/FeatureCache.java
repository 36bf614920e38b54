package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.Threads;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.HandOff;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.source.BatchSource;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uploads one loader's batches to a GPU, and manages the {@link Table}s that cache their features
 * there. A background thread starts the GPU's sampler and fills the tables; until then batches
 * carry all their features. It closes with its loader.
 */
public final class FeatureCache implements BatchOrigin.Holder {
  private static final Logger LOG = LoggerFactory.getLogger(FeatureCache.class);
  private static final ThreadFactory THREADS = Threads.named("table-filler");
  private static final Duration LONGEST_CLOSE = Duration.ofSeconds(10);
  private static final Duration SOONEST_RETRY = Duration.ofSeconds(1);
  private static final double NEWEST_WEIGHT = 1.0 / 16;

  /**
   * Filling again, after a failure or for a graph that changes, takes at most one part in so many
   * of the time.
   */
  private static final int REFILL_DIVISOR = 10;

  private final Gpu gpu;
  private final BatchOrigin origin;
  private final Optional<GpuSampler> sampler;
  private final ExecutorService filler = Executors.newSingleThreadExecutor(THREADS);

  /** For every list that was offered, as long as a sample may still name it. */
  private final Map<HeldRows, CachedFeatures> holdings = new WeakHashMap<>();

  /** In how many batches the trainer has read each column on the host, which makes it wait. */
  private final Map<SampleField, Integer> hostReads = new HashMap<>();

  private volatile HeldRows offered = HeldRows.NONE;
  private CachedFeatures holding = new CachedFeatures(List.of(), request -> {});
  private State state;
  private double firstHitShare;
  private double hitShare;
  private long refillFrom = System.nanoTime();
  private boolean hasFailed;

  private @Nullable RuntimeException fault;

  private enum State {
    EMPTY,
    FILLING,
    SETTLED,
    /** Its tables are no longer offered, and go with the last batch that was made for them. */
    RETIRING,
    CLOSED
  }

  private FeatureCache(Gpu gpu, BatchOrigin origin) {
    this.gpu = gpu;
    this.origin = origin;
    state = origin.flow().deviceMemory().equals(OptionalLong.of(0)) ? State.SETTLED : State.EMPTY;
    sampler =
        origin
            .epochs()
            .filter(epochs -> origin.flow().sampleOn() != SampleOn.CPU)
            .map(epochs -> new GpuSampler(gpu, origin.flow(), epochs));
    gpu.tables.loaderOpened();
  }

  public static FeatureCache of(Gpu gpu, BatchOrigin origin) {
    return origin.holder(gpu, FeatureCache.class, () -> new FeatureCache(gpu, origin));
  }

  /** A loader's stream from a position on, with the next batch always on its way. */
  public Pull<GpuBatch> open(Loader loader, Position start, long endEpoch) {
    return new HandOff<>(loader.open(start, endEpoch, this), this::upload, GpuBatch::batch);
  }

  /** If the flow asks for the GPU, this waits until it samples. */
  @Override
  public Optional<BatchSource<BatchSource.InEpoch>> sampler() {
    try {
      if (origin.flow().sampleOn() == SampleOn.GPU && !sampler.orElseThrow().isOn()) {
        sampler.orElseThrow().start();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GraphFluxException(
          "The thread was interrupted while " + gpu + " took the edges.", e);
    }
    return sampler.map(Function.identity());
  }

  @Override
  public HeldRows offered() {
    return offered;
  }

  /** Starts to copy a batch that was made with what this offered. */
  public GpuBatch upload(Batch batch) {
    HeldRows leftOut = batch.sample().schema().held();
    DeviceSample onDevice = holdingOf(leftOut).upload(gpu, batch.sample(), this::readOnHost);
    review(leftOut, onDevice, gpu.tables.countBatch());
    return new GpuBatch(batch, onDevice);
  }

  private synchronized CachedFeatures holdingOf(HeldRows leftOut) {
    if (fault != null) {
      throw fault;
    }
    return holdings.getOrDefault(leftOut, holding);
  }

  private synchronized void review(HeldRows leftOut, DeviceSample sample, boolean trainerIsWarm) {
    if (state == State.SETTLED && !holding.tables().isEmpty()) {
      if (!leftOut.isEmpty()) {
        hitShare += NEWEST_WEIGHT * (sample.hitShareOfHeld() - hitShare);
      }
      boolean gaveWay = holding.tables().stream().anyMatch(table -> !table.lifetime().isOpen());
      if (gaveWay || isStale()) {
        offered = HeldRows.NONE;
        state = State.RETIRING;
      }
    }
    if (state == State.RETIRING && leftOut.isEmpty()) {
      releaseTables();
      state = State.EMPTY;
    }
    if (trainerIsWarm || origin.flow().deviceMemory().isPresent()) {
      startFilling();
    }
  }

  /** Whether most of what hit at first has since changed, or was overtaken by new nodes. */
  private boolean isStale() {
    return origin.followsCommits()
        && hitShare < firstHitShare / 2
        && System.nanoTime() - refillFrom >= 0;
  }

  /** One read may be a look at a batch. After a second, the column is cheaper to send. */
  private synchronized void readOnHost(SampleField column) {
    if (hostReads.merge(column, 1, Integer::sum) == 2 && state == State.SETTLED) {
      LOG.debug("The trainer reads {} on the host, so {} no longer holds it.", column.name(), gpu);
      offer();
    }
  }

  private synchronized boolean isWorthHolding(SampleField column) {
    return hostReads.getOrDefault(column, 0) < 2;
  }

  private void offer() {
    Map<Boolean, List<Table>> byWorth =
        holding.tables().stream()
            .collect(Collectors.partitioningBy(table -> isWorthHolding(table.field())));
    requireNonNull(byWorth.get(false)).forEach(gpu.tables::release);
    holding = new CachedFeatures(requireNonNull(byWorth.get(true)), holding.source());
    offered = CachedFeatures.rowsOf(holding.tables());
    holdings.put(offered, holding);
  }

  private void startFilling() {
    if (state == State.EMPTY && (!hasFailed || System.nanoTime() - refillFrom >= 0)) {
      state = State.FILLING;
      filler.execute(this::fill);
    }
  }

  /** Starts the sampler and fills the tables now, unless that is done, and waits for it. */
  public void awaitTables() {
    sampler();
    awaitFilling();
  }

  private synchronized void awaitFilling() {
    startFilling();
    try {
      while (state == State.FILLING) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether it holds all that it is going to, and a batch has left that out. */
  public synchronized boolean isSettledFor(Batch batch) {
    return (state == State.SETTLED || hasFailed)
        && batch.sample().schema().held().equals(offered)
        && batch.sample().drawn().isPresent() == sampler.filter(GpuSampler::isOn).isPresent();
  }

  private void fill() {
    long start = System.nanoTime();
    try {
      gpu.tables.filling.lockInterruptibly();
      try {
        if (sampler.isPresent()) {
          sampler.get().start();
        }
        // Tables that were just released must be gone before their memory is counted on.
        gpu.awaitReleases();
        GraphFeatures features = origin.features();
        try (TableFiller once = new TableFiller(gpu, origin, features)) {
          settle(once.fill(this::isWorthHolding), features, System.nanoTime() - start);
        }
      } finally {
        gpu.tables.filling.unlock();
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failed(e, System.nanoTime() - start);
    }
  }

  private synchronized void settle(TableFiller.Filled filled, FeatureSource source, long nanos) {
    holding = new CachedFeatures(filled.tables(), source);
    if (state == State.CLOSED) {
      releaseTables();
      return;
    }
    state = State.SETTLED;
    hasFailed = false;
    firstHitShare = filled.hitShare();
    hitShare = firstHitShare;
    refillFrom = System.nanoTime() + REFILL_DIVISOR * nanos;
    offer();
    if (!filled.tables().isEmpty() && gpu.tables.isFirstToTell("features")) {
      LOG.info(
          Setting.spell(
              "{} holds {} of features: {}. Set "
                  + Setting.DEVICE_MEMORY
                  + " to hold more or less."),
          gpu,
          Messages.bytes(filled.tables().stream().mapToLong(Table::bytes).sum()),
          filled.tables().stream().map(Table::toString).collect(joining(", ")));
    }
    notifyAll();
  }

  /** Whole batches are as right, so only a table that gave a wrong one fails the stream. */
  private synchronized void failed(Throwable cause, long nanos) {
    if (state == State.CLOSED) {
      return;
    }
    if (cause instanceof GpuMismatchException mismatch) {
      fault = mismatch;
    } else if (!hasFailed) {
      LOG.warn(
          "{} holds no features for now, and batches bring their own: {}",
          gpu,
          Messages.reason(cause));
    }
    hasFailed = true;
    state = fault == null ? State.EMPTY : State.SETTLED;
    refillFrom = System.nanoTime() + Math.max(SOONEST_RETRY.toNanos(), REFILL_DIVISOR * nanos);
    notifyAll();
  }

  private void releaseTables() {
    holding.tables().forEach(gpu.tables::release);
    holding = new CachedFeatures(List.of(), holding.source());
  }

  @Override
  public void close() {
    synchronized (this) {
      state = State.CLOSED;
      offered = HeldRows.NONE;
      releaseTables();
      notifyAll();
    }
    filler.shutdownNow();
    Threads.shutDown(filler, LONGEST_CLOSE);
    sampler.ifPresent(GpuSampler::close);
    gpu.tables.loaderClosed();
    gpu.awaitReleases();
  }
}
