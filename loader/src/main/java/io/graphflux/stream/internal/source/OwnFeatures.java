package io.graphflux.stream.internal.source;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.FeatureSource;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.ArrowFields;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import io.graphflux.memory.internal.BlockPool;
import io.graphflux.memory.internal.MemoryWait;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.OwnColumn;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.program.DeviceHops;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A source with one node column of a user's. The source behind it is asked to leave that column
 * out, and threads of this process add it to each sample.
 */
public final class OwnFeatures implements SampleSource {
  private final SampleSource inner;
  private final OwnColumn own;
  private final String type;
  private final String name;
  private final String version;

  public OwnFeatures(
      SampleSource inner,
      String type,
      String name,
      ColumnType rowType,
      String version,
      FeatureSource features) {
    Names.checkColumn(name);
    if (rowType.rowBytes() == 0) {
      throw new IllegalArgumentException(
          "A feature source gives rows of numbers, not of " + rowType + ".");
    }
    this.inner = inner;
    this.type = type;
    this.name = name;
    this.version = requireNonNull(version);
    own =
        new OwnColumn(
            new SampleField(Scope.NODES, type, name, ArrowFields.plain(rowType).asIndex(-1, false)),
            requireNonNull(features));
  }

  @Override
  public GraphInfo info() {
    return withColumn(inner.info());
  }

  private GraphInfo withColumn(GraphInfo graph) {
    TypeInfo nodes = new Part.Nodes(type).info(graph);
    Map<String, ColumnType> columns = new LinkedHashMap<>(nodes.columns());
    ColumnType replaced = columns.put(name, own.field().type());
    if (replaced != null && replaced.element() == ElementType.TEXT) {
      throw new IllegalArgumentException(
          "The column "
              + Messages.quote(name)
              + " of "
              + type
              + " is text. Give your feature source another name.");
    }
    Map<String, TypeInfo> types = new LinkedHashMap<>(graph.nodeTypes());
    types.put(
        type,
        new TypeInfo(nodes.count(), nodes.deleted(), columns, nodes.splits(), nodes.splitEnds()));
    return graph.with(graph.version(), types, graph.relations());
  }

  @Override
  public GraphFeatures features() {
    return withColumn(inner.features());
  }

  private GraphFeatures withColumn(GraphFeatures graph) {
    try {
      return graph.with(
          withColumn(graph.graph()), type, name, own::read, List.of(own.source(), version));
    } catch (RuntimeException e) {
      graph.close();
      throw e;
    }
  }

  private boolean isGatheredBy(Plan plan) {
    return plan.spec().find(PlanKey.COLUMNS).map(columns -> columns.contains(name)).orElse(true);
  }

  /** Without the column's name, unless the graph has a column of that name too. */
  private Plan forGraph(Plan plan) {
    GraphInfo graph = inner.info();
    // A column that does not fit is refused before anything is opened.
    withColumn(graph);

    boolean known =
        Stream.concat(Part.all(graph).stream(), Stream.of(new Part.Graphs()))
            .anyMatch(part -> part.info(graph).columns().containsKey(name));
    return known || !plan.spec().has(PlanKey.COLUMNS)
        ? plan
        : plan.columns(
            plan.spec().get(PlanKey.COLUMNS).stream()
                .filter(each -> !each.equals(name))
                .toArray(String[]::new));
  }

  @Override
  public BatchSource.Epochs open(Plan plan, Flow flow) {
    if (!isGatheredBy(plan)) {
      return inner.open(plan, flow);
    }
    BatchSource.Epochs open = inner.open(forGraph(plan), flow);
    try {
      Identity without = open.identity();
      SampleSchema schema = own.in(open.schema());
      return new BatchSource.Epochs(
          new WithColumn<>(open.batches(), flow),
          withColumn(open.graph()),
          schema,
          new Identity(
              new Sha256()
                  .add(without.plan())
                  .add(type)
                  .add(name)
                  .add(own.field().type().toString())
                  .finish(),
              new Sha256().add(without.reads()).add(version).finish(),
              without.sampler()),
          open.batchCount(),
          open.notices());
    } catch (RuntimeException e) {
      open.batches().close();
      throw e;
    }
  }

  @Override
  public BatchSource.Queries openQueries(Plan plan, Flow flow) {
    if (!isGatheredBy(plan)) {
      return inner.openQueries(plan, flow);
    }
    BatchSource.Queries open = inner.openQueries(forGraph(plan), flow);
    return new BatchSource.Queries(new WithColumn<>(open.batches(), flow), open.planId());
  }

  @Override
  public BatchSource.Feed openFeed(Flow flow) {
    throw new IllegalArgumentException(
        "Recorded batches have the columns that they were recorded with. Follow the workers"
            + " themselves, and add your column with Transform.gather.");
  }

  /** What a trainer holds, and what the source behind this one is then told. */
  private record Asking(HeldRows held, HeldRows withOwn) {}

  private Asking asking(HeldRows held) {
    return new Asking(held, held.with(HeldRows.Entry.unwanted(type, name)));
  }

  /** The threads that add the column, and the memory of samples that wait for them. */
  private final class WithColumn<R> implements BatchSource<R> {
    private final BatchSource<R> batches;
    private final SamplerThreads threads;
    private final BlockPool pool;
    private volatile Asking asking = asking(HeldRows.NONE);

    WithColumn(BatchSource<R> batches, Flow flow) {
      this.batches = batches;
      threads = new SamplerThreads(flow.threads());
      pool = new BlockPool(flow.memory(), () -> {});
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
                        () ->
                            own.addTo(sample, own.in(sample.schema()).holding(held), reservation));
            return block == null ? null : new Answer(block, answer.graphVersion());
          });
    }

    @Override
    public GraphFeatures features() {
      return withColumn(batches.features());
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
}
