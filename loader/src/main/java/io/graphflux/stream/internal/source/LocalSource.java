package io.graphflux.stream.internal.source;

import io.graphflux.draw.internal.GraphSnapshot;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.live.internal.History;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.CustomPlan;
import io.graphflux.sample.internal.SampleMaker;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes samples of a graph on threads of this process. */
public final class LocalSource implements SampleSource {
  private final Supplier<Snapshot> snapshots;
  private final BiFunction<Plan, Snapshot, Recipe> check;

  /** Null if it takes no queries. */
  private final @Nullable BiFunction<Plan, Flow, QuerySource> queries;

  /** Makes one sample, with a thread's scratch space. */
  private interface Maker {
    @Nullable SampleBlock make(
        SampleMaker scratch, long epoch, long number, HeldRows held, Reservation reservation);
  }

  private record Recipe(
      SampleSchema schema, Identity identity, long batchCount, List<String> notices, Maker maker) {}

  private LocalSource(
      Supplier<Snapshot> snapshots,
      @Nullable BiFunction<Plan, Flow, QuerySource> queries,
      BiFunction<Plan, Snapshot, Recipe> check) {
    this.snapshots = snapshots;
    this.queries = queries;
    this.check = check;
  }

  public static LocalSource of(Snapshot snapshot) {
    return new LocalSource(() -> snapshot, null, LocalSource::recipe);
  }

  public static LocalSource of(Graph graph) {
    Snapshot snapshot = new GraphSnapshot(graph);
    return new LocalSource(
        () -> snapshot,
        (plan, flow) -> queries(History.of(graph), OptionalLong.empty(), plan, flow),
        LocalSource::recipe);
  }

  /** With no commit, each use takes the latest. */
  public static LocalSource of(History history, OptionalLong commit) {
    return new LocalSource(
        () -> snapshot(history, commit),
        (plan, flow) -> queries(history, commit, plan, flow),
        LocalSource::recipe);
  }

  private static Recipe recipe(Plan plan, Snapshot snapshot) {
    CheckedPlan checked = CheckedPlan.of(plan, snapshot);
    return new Recipe(
        checked.schema(),
        checked.identity(),
        checked.batchCount(),
        checked.notices(),
        (scratch, epoch, number, held, reservation) ->
            scratch.sample(checked, epoch, number, held, reservation));
  }

  public static LocalSource of(Snapshot fixed, long batchCount, CustomSampler sampler) {
    if (batchCount < 0) {
      throw new IllegalArgumentException("The number of batches cannot be " + batchCount + ".");
    }
    return new LocalSource(
        () -> fixed,
        null,
        (plan, snapshot) -> {
          CustomPlan custom =
              snapshot
                  .lifetime()
                  .pinned(() -> new CustomPlan(plan.spec(), snapshot, sampler, batchCount));
          return new Recipe(
              custom.schema(),
              custom.identity(),
              batchCount,
              List.of(),
              (scratch, epoch, number, held, reservation) ->
                  custom.sample(epoch, number, held, reservation));
        });
  }

  private static Snapshot snapshot(History history, OptionalLong commit) {
    return history.snapshot(commit.orElseGet(() -> history.latest().commit()));
  }

  @Override
  public GraphInfo info() {
    return snapshots.get().info();
  }

  @Override
  public GraphFeatures features() {
    return snapshots.get().features();
  }

  @Override
  public OpenSource open(Plan plan, Flow flow) {
    Snapshot snapshot = snapshots.get();
    return new Open(
        snapshot,
        snapshot.lifetime().read(FileCheck.BATCH, () -> check.apply(plan, snapshot)),
        new SamplerThreads(snapshot.info(), flow.threads(), FileCheck.BATCH));
  }

  @Override
  public QuerySource openQueries(Plan plan, Flow flow) {
    if (queries == null) {
      throw new IllegalArgumentException(
          "A sampler of your own picks its seeds, and takes none on demand.");
    }
    return queries.apply(plan, flow);
  }

  private static QuerySource queries(History history, OptionalLong commit, Plan plan, Flow flow) {
    Snapshot snapshot = snapshot(history, commit);
    return new Queries(
        history,
        commit,
        new QueryPlan(plan, snapshot),
        new SamplerThreads(snapshot.info(), flow.threads()));
  }

  private record Queries(
      History history, OptionalLong commit, QueryPlan plan, SamplerThreads threads)
      implements QuerySource {
    @Override
    public Mono<Answer> sample(QueryData query, Requester order) {
      return plan.sample(history, query.orCommit(commit), threads, order);
    }

    @Override
    public void close() {
      threads.close();
    }
  }

  private record Open(Snapshot snapshot, Recipe recipe, SamplerThreads threads)
      implements OpenSource {
    @Override
    public GraphInfo graph() {
      return snapshot.info();
    }

    @Override
    public GraphFeatures features() {
      return snapshot.features();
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
    public void checkFiles() {
      snapshot.lifetime().checkFiles(FileCheck.READ);
    }

    @Override
    public Mono<SampleBlock> sample(long epoch, long number, Requester order) {
      return threads.run(
          order,
          (scratch, reservation) ->
              recipe.maker().make(scratch, epoch, number, order.held(), reservation));
    }

    @Override
    public void close() {
      threads.close();
    }
  }
}
