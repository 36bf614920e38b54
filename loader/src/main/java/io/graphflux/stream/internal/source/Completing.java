package io.graphflux.stream.internal.source;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.MemoryWait;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.OwnColumns;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.stream.Flow;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Adds the columns of a user's {@code FeatureSource} to samples. It asks the wrapped source for
 * samples without those columns, holds them in a second pool, and copies each with the columns
 * added.
 */
public final class Completing<R> implements BatchSource<R> {
  private final BatchSource<R> batches;
  private final OwnColumns own;
  private final UnaryOperator<GraphFeatures> withOwn;
  private final SamplerThreads threads;
  private final BlockPool pool;
  private volatile Asking asking;

  /** What a trainer holds, and what the source behind this one is then told. */
  private record Asking(HeldRows held, HeldRows withOwn) {}

  /** {@code withOwn} adds the columns to the source's features. */
  public Completing(
      BatchSource<R> batches, OwnColumns own, UnaryOperator<GraphFeatures> withOwn, Flow flow) {
    this.batches = batches;
    this.own = own;
    this.withOwn = withOwn;
    threads = new SamplerThreads(flow.threads());
    pool = new BlockPool(flow.memory(), () -> {});
    asking = asking(HeldRows.NONE);
  }

  private Asking asking(HeldRows held) {
    HeldRows all = held;
    for (SampleField field : own.fields()) {
      all = all.with(HeldRows.Entry.unwanted(field.owner(), field.name()));
    }
    return new Asking(held, all);
  }

  @Override
  public Mono<Answer> sample(R request, Requester requester) {
    Asking last = asking;
    Asking now = last.held.equals(requester.held()) ? last : asking(requester.held());
    asking = now;
    // No trainer holds these blocks, so the wait for one always ends.
    return Mono.using(
        () -> new PooledRequester(pool, now.withOwn, requester),
        step ->
            step.untilItFits(() -> batches.sample(request, step), MemoryWait.ENDLESS)
                .flatMap(answer -> addTo(answer, requester)),
        PooledRequester::close);
  }

  private Mono<Answer> addTo(Answer answer, Requester requester) {
    SampleBlock sample = answer.block();
    // A worker that did not know what is held has sent everything.
    HeldRows held = sample.schema().held().isEmpty() ? HeldRows.NONE : requester.held();
    return threads.run(
        requester,
        reservation -> {
          SampleBlock block =
              sample
                  .lifetime()
                  .<@Nullable SampleBlock>pinned(
                      () -> own.addTo(sample, own.in(sample.schema()).holding(held), reservation));
          return block == null ? null : new Answer(block, answer.graphVersion());
        });
  }

  @Override
  public GraphFeatures features() {
    return withOwn.apply(batches.features());
  }

  @Override
  public DeviceHops onDevice() {
    return batches.onDevice();
  }

  @Override
  public int parallelism() {
    return Math.max(batches.parallelism(), threads.count());
  }

  @Override
  public void checkGraph() {
    batches.checkGraph();
  }

  @Override
  public void checkFiles() {
    batches.checkFiles();
  }

  @Override
  public void close() {
    batches.close();
    threads.close();
    pool.close();
  }
}
