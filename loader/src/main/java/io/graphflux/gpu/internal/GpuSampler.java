package io.graphflux.gpu.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.BatchOrigin;
import io.graphflux.stream.internal.source.Answer;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.PooledRequester;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.SamplerThreads;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * A batch source that samples the hops on a GPU. The CPU source that it wraps finds each batch's
 * seeds, and makes the whole batch while the GPU does not have the edges.
 */
final class GpuSampler implements BatchSource<BatchSource.InEpoch> {
  private static final Logger LOG = LoggerFactory.getLogger(GpuSampler.class);

  private final Gpu gpu;
  private final Flow flow;
  private final BatchSource.Epochs cpu;

  private final HeldRows idsOnly;
  private final HeldRows seedsOnly;
  private final SamplerThreads threads;

  /** For the samples that have only seeds. */
  private final BlockPool pool;

  /** Kept here, since the plan's schema remembers only that of the seeds. */
  private volatile SampleSchema lastSchema;

  private volatile @Nullable Lanes lanes;
  private volatile boolean hasTried;
  private boolean closed;

  GpuSampler(Gpu gpu, Flow flow, BatchSource.Epochs cpu) {
    this.gpu = gpu;
    this.flow = flow;
    this.cpu = cpu;

    idsOnly = HeldRows.idsOnly(cpu.graph());
    seedsOnly = idsOnly.drawingHops();
    lastSchema = cpu.schema();
    threads = new SamplerThreads(Math.max(flow.threads(), Lanes.MOST));
    pool = new BlockPool(Long.MAX_VALUE, () -> {});
  }

  static GpuMismatchException mismatch(Gpu gpu) {
    return new GpuMismatchException(
        "A batch that "
            + gpu
            + " sampled differs from the CPU's. Pass "
            + Setting.SAMPLE_ON.to(SampleOn.CPU)
            + ".");
  }

  boolean isOn() {
    return lanes != null;
  }

  /**
   * Brings the edges to the GPU and proves it on the first batch, unless that was tried before. If
   * the GPU cannot sample and the flow does not ask for it, the CPU goes on.
   */
  void start() throws InterruptedException {
    gpu.tables.filling.lockInterruptibly();
    try {
      if (!hasTried && cpu.batchCount() > 0) {
        open();
      }
    } finally {
      gpu.tables.filling.unlock();
    }
  }

  private void open() throws InterruptedException {
    boolean isAsked = flow.sampleOn() == SampleOn.GPU;
    try {
      DeviceHops hops = cpu.batches().onDevice();
      if (isAsked && gpu.freeBytes() < Lanes.MOST * hops.program().scratchBytes()) {
        gpu.drawnAhead.moveToHost();
        gpu.drawnBuffers.keepOnly(0);
        gpu.buffers.keepOnly(0);
      }
      // Memory that was just released must be gone before it is counted on.
      gpu.awaitReleases();
      long room = isAsked ? gpu.tables.roomForNow(flow.deviceMemory()) : roomBesideFeatures();
      Lanes opened =
          new Lanes(
              gpu,
              hops.program(),
              cpu.schema(),
              ResidentEdges.of(gpu, hops, room, isAsked),
              isAsked);
      boolean isUsed = false;
      try {
        prove(opened);
        isUsed = use(opened);
      } finally {
        if (!isUsed) {
          opened.close();
        }
      }
    } catch (IllegalArgumentException e) {
      BatchOrigin.refuseGpu(flow, Messages.marked(e));
      LOG.debug("The CPU samples. {}", Messages.reason(e));
    } catch (GpuMismatchException e) {
      throw e;
    } catch (GraphFluxException | OutOfMemoryError e) {
      BatchOrigin.refuseGpu(flow, Messages.marked(e));
      LOG.warn("{} cannot sample, so the CPU does. {}", gpu, Messages.reason(e));
    }
    if (!isAsked) {
      hasTried = true;
    }
  }

  /**
   * Rows that a table lacks are gathered on the host, so the edges leave the tables what they need,
   * or else half.
   */
  private long roomBesideFeatures() {
    GraphFeatures features = features();
    long room = gpu.tables.room(flow.deviceMemory());
    long needed =
        cpu.schema().fields().stream()
            .filter(
                field ->
                    field.canBeHeld()
                        && !gpu.tables.has(features.identityOf(field.owner(), field.name())))
            .mapToLong(
                field ->
                    new Part.Nodes(field.owner()).info(cpu.graph()).count()
                        * field.type().rowBytes())
            .sum();
    return Math.max(room - needed, room / 2);
  }

  private synchronized boolean use(Lanes opened) {
    if (!closed) {
      lanes = opened;
      hasTried = true;
      if (gpu.tables.isFirstToTell("sampler")) {
        LOG.info(
            Setting.spell(
                "{} samples the batches, from {}. Set " + Setting.SAMPLE_ON + " to choose."),
            gpu,
            opened);
      }
    }
    return !closed;
  }

  private void prove(Lanes opened) throws InterruptedException {
    InEpoch first = new InEpoch(0, 0);
    try (PooledRequester forWhole = new PooledRequester(pool, idsOnly, null);
        PooledRequester forSeeds = new PooledRequester(pool, seedsOnly, null);
        PooledRequester forDrawn = new PooledRequester(pool, idsOnly, null)) {
      SampleBlock expected = requireNonNull(cpu.batches().sample(first, forWhole).block()).block();
      SampleBlock seeds = requireNonNull(cpu.batches().sample(first, forSeeds).block()).block();
      SampleBlock drawn = complete(opened, seeds, idsOnly, forDrawn);
      if (drawn == null) {
        throw new SettingException(gpu + " has no room for the edges and a batch.");
      }
      for (SampleField field : cpu.schema().fields()) {
        if (!field.canBeHeld()
            && expected.column(field).contentHash() != drawn.column(field).contentHash()) {
          throw mismatch(gpu);
        }
      }
    }
    pool.shrinkTo(0);
  }

  @Override
  public Mono<Answer> sample(InEpoch request, Requester requester) {
    if (!isOn() && flow.sampleOn() != SampleOn.GPU) {
      return cpu.batches().sample(request, requester);
    }
    return Mono.using(
        () -> new PooledRequester(pool, seedsOnly, requester),
        step ->
            cpu.batches()
                .sample(request, step)
                .flatMap(
                    seeds ->
                        threads.run(
                            requester,
                            reservation -> answer(seeds, requester.held(), reservation))),
        PooledRequester::close);
  }

  /** With null, the window asks again. */
  private @Nullable Answer answer(Answer seeds, HeldRows held, Reservation reservation) {
    try {
      if (!isOn()) {
        start();
      }
      Lanes current = lanes;
      SampleBlock sample =
          current == null ? null : complete(current, seeds.block(), held, reservation);
      return sample == null ? null : new Answer(sample, seeds.graphVersion());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  /** Null if the sample got no block, or the edges are gone. */
  private @Nullable SampleBlock complete(
      Lanes current, SampleBlock seeds, HeldRows held, Reservation reservation)
      throws InterruptedException {
    SampleBlock sample = null;
    DrawnHops hops = null;
    seeds.lifetime().pin();
    try {
      hops = draw(current, seeds).orElse(null);
      if (hops == null) {
        stop(current);
      } else {
        sample =
            new DrawnSample(cpu.batches().onDevice(), seeds, hops, features())
                .write(schemaHolding(held), reservation);
      }
      return sample;
    } finally {
      seeds.lifetime().unpin();
      if (hops != null && sample == null) {
        hops.close();
      }
    }
  }

  /**
   * The CPU takes over. If the flow asks for the GPU, the next request starts it again, with less
   * room.
   */
  private synchronized void stop(Lanes gone) {
    if (gone.equals(lanes)) {
      lanes = null;
      hasTried = closed || flow.sampleOn() != SampleOn.GPU;
      gone.close();
    }
  }

  private Optional<DrawnHops> draw(Lanes current, SampleBlock seeds) throws InterruptedException {
    try {
      return current.draw(seeds.column(SampleField.REQUEST).rows().chunk(0));
    } catch (DeviceBuffers.NoRoom e) {
      if (flow.sampleOn() == SampleOn.GPU) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private SampleSchema schemaHolding(HeldRows held) {
    SampleSchema schema = lastSchema;
    if (!schema.held().equals(held)) {
      schema = cpu.schema().holding(held);
      lastSchema = schema;
    }
    return schema;
  }

  @Override
  public GraphFeatures features() {
    return cpu.batches().features();
  }

  @Override
  public int parallelism() {
    return isOn() ? threads.count() : cpu.batches().parallelism();
  }

  @Override
  public void checkGraph() {
    cpu.batches().checkGraph();
  }

  @Override
  public void checkFiles() {
    cpu.batches().checkFiles();
  }

  /** It leaves the source behind it open. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      Optional.ofNullable(lanes).ifPresent(this::stop);
    }
    threads.close();
    pool.close();
  }
}
