package io.graphflux.transport.internal;

import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Startup;
import io.graphflux.memory.internal.Block;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.SamplerThreads;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** What a worker does, apart from HTTP: it remembers a few plans, and makes their samples. */
public final class SampleService implements AutoCloseable {
  private static final int MOST_PLANS = 64;

  private final Snapshot snapshot;
  private final SamplerThreads threads;
  private final BlockPool pool;

  /** In order of last use. */
  private final Map<String, CheckedPlan> plans = new LinkedHashMap<>(MOST_PLANS, 0.75f, true);

  public SampleService(Snapshot snapshot, Flow flow) {
    Startup.checkJvm();
    this.snapshot = snapshot;
    threads = new SamplerThreads(snapshot.info(), flow.threads());
    pool = new BlockPool(flow.memory(), () -> {});
  }

  GraphInfo graph() {
    return snapshot.info();
  }

  /** Checks a plan, which may block while its columns are preloaded. */
  PlanReceipt accept(Plan plan) {
    CheckedPlan checked = CheckedPlan.of(plan, snapshot);
    synchronized (plans) {
      plans.put(checked.id(), checked);
      if (plans.size() > MOST_PLANS) {
        plans.remove(plans.keySet().iterator().next());
      }
    }
    return new PlanReceipt(
        checked.id(),
        checked.batchCount(),
        checked.schema(),
        graph().version(),
        DrawKeys.SAMPLER_VERSION,
        threads.count());
  }

  CheckedPlan plan(String id) {
    synchronized (plans) {
      CheckedPlan plan = plans.get(id);
      if (plan == null) {
        throw new Refusal(
            HttpResponseStatus.NOT_FOUND,
            "The plan " + Messages.quote(id) + " is unknown here. POST it to /v1/plans.");
      }
      return plan;
    }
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
