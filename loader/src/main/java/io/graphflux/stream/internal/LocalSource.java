package io.graphflux.stream.internal;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SampleSchema;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import reactor.core.publisher.Mono;

/** Samples a snapshot on threads of this process. */
public record LocalSource(Snapshot snapshot) implements SampleSource {
  @Override
  public GraphInfo info() {
    return snapshot.info();
  }

  @Override
  public OpenSource open(Plan plan, Flow flow) {
    return new Open(
        snapshot,
        CheckedPlan.of(plan, snapshot),
        new SamplerThreads(snapshot.info(), flow.threads()));
  }

  private record Open(Snapshot snapshot, CheckedPlan plan, SamplerThreads threads)
      implements OpenSource {
    @Override
    public GraphInfo graph() {
      return snapshot.info();
    }

    @Override
    public SampleSchema schema() {
      return plan.schema();
    }

    @Override
    public long batchCount() {
      return plan.batchCount();
    }

    @Override
    public int parallelism() {
      return threads.count();
    }

    @Override
    public void checkGraph() {
      snapshot.lifetime().checkOpen();
    }

    @Override
    public Mono<SampleBlock> sample(long epoch, long number, Reservation reservation) {
      return threads.sample(plan, epoch, number, reservation);
    }

    @Override
    public void close() {
      threads.close();
    }
  }
}
