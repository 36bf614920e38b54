package io.graphflux.transport.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.PlanKey;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SeedTable;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.SamplerThreads;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * What a worker does, apart from HTTP: it remembers a few plans and seed tables, and makes their
 * samples.
 */
public final class SampleService implements AutoCloseable {

  private final Snapshot snapshot;
  private final SamplerThreads threads;
  private final BlockPool pool;

  private final PlanCache cache;

  /** {@code tableBytes} bounds the seed tables that are remembered. */
  public SampleService(Snapshot snapshot, Flow flow, long tableBytes) {
    Startup.checkJvm();
    cache = new PlanCache(tableBytes);
    this.snapshot = snapshot;
    threads = new SamplerThreads(snapshot.info(), flow.threads());
    pool = new BlockPool(flow.memory(), () -> {});
  }

  GraphInfo graph() {
    return snapshot.info();
  }

  /** Checks a plan, which may block while its columns are preloaded. */
  PlanReceipt accept(Plan plan) {
    Optional<SeedTable> table = plan.spec().find(PlanKey.SEED_TABLE).map(cache::table);
    CheckedPlan checked = CheckedPlan.of(table.map(plan::with).orElse(plan), snapshot);
    cache.add(checked, table);
    return new PlanReceipt(
        checked.id(),
        checked.batchCount(),
        checked.schema(),
        graph().version(),
        DrawKeys.SAMPLER_VERSION,
        threads.count(),
        checked.notices());
  }

  void accept(SeedTable table) {
    cache.add(table);
  }

  CheckedPlan plan(String id) {
    return cache.plan(id);
  }

  /** Makes a sample and has it sent. Its block closes when the sending ends, however it ends. */
  Mono<Void> sample(
      CheckedPlan plan, long epoch, long number, Function<SampleBlock, Mono<Void>> send) {
    return Mono.using(
        Disposables::composite,
        owned ->
            threads
                .sample(plan, epoch, number, size -> reserve(size, owned))
                .switchIfEmpty(
                    Mono.error(
                        () ->
                            new Refusal(
                                HttpResponseStatus.SERVICE_UNAVAILABLE,
                                "The worker's memory budget is full. Ask again, or raise its"
                                    + " --memory.")))
                .flatMap(send),
        Disposable::dispose);
  }

  private @Nullable Block reserve(long size, Disposable.Composite owned) {
    Block block = pool.tryReserve(size);
    if (block != null && !owned.add(block::close)) {
      block.close();
    }
    return block;
  }

  public int blocksInUse() {
    return pool.blocksInUse();
  }

  @Override
  public void close() {

    pool.close();
    threads.close();
  }
}
