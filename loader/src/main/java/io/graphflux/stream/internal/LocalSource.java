package io.graphflux.stream.internal;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.CustomPlan;
import io.graphflux.sample.internal.Identity;
import io.graphflux.sample.internal.SampleBlock;
import io.graphflux.sample.internal.SampleSchema;
import io.graphflux.sample.internal.Sampler;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes samples of a snapshot on threads of this process. */
public final class LocalSource implements SampleSource {
  private final Snapshot snapshot;
  private final Function<Plan, Recipe> check;

  /** Makes one sample, with a thread's scratch space. */
  private interface Maker {
    @Nullable SampleBlock make(Sampler scratch, long epoch, long number, Reservation reservation);
  }

  private record Recipe(
      SampleSchema schema, Identity identity, long batchCount, List<String> notices, Maker maker) {}

  private LocalSource(Snapshot snapshot, Function<Plan, Recipe> check) {
    this.snapshot = snapshot;
    this.check = check;
  }

  public static LocalSource of(Snapshot snapshot) {
    return new LocalSource(
        snapshot,
        plan -> {
          CheckedPlan checked = CheckedPlan.of(plan, snapshot);
          return new Recipe(
              checked.schema(),
              checked.identity(),
              checked.batchCount(),
              checked.notices(),
              (scratch, epoch, number, reservation) ->
                  scratch.sample(checked, epoch, number, reservation));
        });
  }

  public static LocalSource of(Snapshot snapshot, long batchCount, CustomSampler sampler) {
    if (batchCount < 0) {
      throw new IllegalArgumentException("The number of batches cannot be " + batchCount + ".");
    }
    return new LocalSource(
        snapshot,
        plan -> {
          CustomPlan custom =
              snapshot
                  .lifetime()
                  .pinned(() -> new CustomPlan(plan.spec(), snapshot, sampler, batchCount));
          return new Recipe(
              custom.schema(),
              custom.identity(),
              batchCount,
              List.of(),
              (scratch, epoch, number, reservation) -> custom.sample(epoch, number, reservation));
        });
  }

  @Override
  public GraphInfo info() {
    return snapshot.info();
  }

  @Override
  public OpenSource open(Plan plan, Flow flow) {
    return new Open(
        snapshot, check.apply(plan), new SamplerThreads(snapshot.info(), flow.threads()));
  }

  private record Open(Snapshot snapshot, Recipe recipe, SamplerThreads threads)
      implements OpenSource {
    @Override
    public GraphInfo graph() {
      return snapshot.info();
    }

    @Override
    public SampleSchema schema() {
      return recipe.schema();
    }

    @Override
    public Identity identity() {
      return recipe.identity();
    }

    @Override
    public long batchCount() {
      return recipe.batchCount();
    }

    @Override
    public List<String> notices() {
      return recipe.notices();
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
    public Mono<SampleBlock> sample(long epoch, long number, Order order) {
      return threads.run(
          order,
          (scratch, reservation) -> recipe.maker().make(scratch, epoch, number, reservation));
    }

    @Override
    public void close() {
      threads.close();
    }
  }
}
