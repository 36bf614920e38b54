package io.graphflux.stream.internal.source;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.live.internal.History;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.GivenSamples;
import io.graphflux.sample.internal.Samplers;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes samples of a graph on threads of this process. */
public class LocalSource implements SampleSource {
  private final History history;
  private final OptionalLong commit;

  /** With no commit, each use takes the latest. */
  public LocalSource(History history, OptionalLong commit) {
    this.history = history;
    this.commit = commit;
  }

  /** Gathers a graph's columns for the samples that a function gives. */
  public static SampleSource of(Graph graph, long batchCount, CustomSampler function) {
    GivenSamples samples = new GivenSamples(batchCount, function);
    return new LocalSource(History.of(graph), OptionalLong.empty()) {
      @Override
      CheckedPlan check(Plan plan, Snapshot snapshot, Flow flow) {
        return samples.check(plan, snapshot);
      }

      @Override
      public BatchSource.Queries openQueries(Plan plan, Flow flow) {
        throw new IllegalArgumentException(
            "A sampler of your own picks its seeds, and takes none on demand.");
      }
    };
  }

  private Snapshot snapshot() {
    return history.snapshot(commit.orElseGet(() -> history.latest().commit()));
  }

  @Override
  public GraphInfo info() {
    return snapshot().info();
  }

  @Override
  public GraphFeatures features() {
    return snapshot().features();
  }

  CheckedPlan check(Plan plan, Snapshot snapshot, Flow flow) {
    return CheckedPlan.of(plan, snapshot, Samplers.find(plan, flow.samplers()));
  }

  @Override
  public BatchSource.Epochs open(Plan plan, Flow flow) {
    Snapshot snapshot = snapshot();
    CheckedPlan checked =
        snapshot.lifetime().read(FileCheck.BATCH, () -> check(plan, snapshot, flow));
    return new BatchSource.Epochs(
        new Batches<>(
            () -> snapshot,
            new SamplerThreads(flow.threads(), FileCheck.BATCH),
            request -> SampleJob.inEpoch(checked, request.epoch(), request.number()),
            checked::onDevice),
        snapshot.info(),
        checked.schema(),
        checked.identity(),
        checked.batchCount(),
        checked.notices());
  }

  @Override
  public BatchSource.Queries openQueries(Plan plan, Flow flow) {
    QueryPlan checked = new QueryPlan(plan, snapshot(), Samplers.find(plan, flow.samplers()));
    return new BatchSource.Queries(
        new Batches<>(
            this::snapshot,
            new SamplerThreads(flow.threads()),
            query -> checked.job(history, query.orCommit(commit)),
            null),
        checked.id());
  }

  private record Batches<R>(
      Supplier<Snapshot> graph,
      SamplerThreads threads,
      Function<R, SampleJob> jobs,
      @Nullable Supplier<DeviceHops> hops)
      implements BatchSource<R> {
    @Override
    public DeviceHops onDevice() {
      return hops == null ? BatchSource.super.onDevice() : hops.get();
    }

    @Override
    public Mono<Answer> sample(R request, Requester requester) {
      return threads.sample(() -> jobs.apply(request), requester);
    }

    @Override
    public GraphFeatures features() {
      return graph.get().features();
    }

    @Override
    public int parallelism() {
      return threads.count();
    }

    @Override
    public void checkGraph() {
      graph.get().lifetime().checkOpen();
    }

    @Override
    public void checkFiles() {
      graph.get().lifetime().checkFiles(FileCheck.READ);
    }

    @Override
    public void close() {
      threads.close();
    }
  }
}
