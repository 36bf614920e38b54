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
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.OwnColumn;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A source with one node column of a user's. The source behind it is asked to leave that column
 * out, and threads of this process add it to each sample.
 */
public final class OwnFeatures implements SampleSource {
  private static final Duration LOOK_FOR_ROOM = Duration.ofMillis(2);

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
    types.put(type, new TypeInfo(nodes.count(), columns, nodes.splits(), nodes.splitEnds()));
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
  private Plan forGraph(Plan plan, GraphInfo graph) {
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
  public OpenSource open(Plan plan, Flow flow) {
    if (!isGatheredBy(plan)) {
      return inner.open(plan, flow);
    }
    GraphInfo graph = inner.info();
    GraphInfo checked = withColumn(graph);
    return new Batches(inner.open(forGraph(plan, graph), flow), new Adder(checked, flow));
  }

  @Override
  public QuerySource openQueries(Plan plan, Flow flow) {
    if (!isGatheredBy(plan)) {
      return inner.openQueries(plan, flow);
    }
    GraphInfo graph = inner.info();
    GraphInfo checked = withColumn(graph);
    QuerySource queries = inner.openQueries(forGraph(plan, graph), flow);
    Adder adder = new Adder(checked, flow);
    return new QuerySource() {
      @Override
      public Mono<Answer> sample(QueryData query, Requester order) {
        return adder.add(
            order,
            step -> queries.sample(query, step),
            Answer::block,
            (answer, block) -> new Answer(block, answer.plan(), answer.graphVersion()));
      }

      @Override
      public void close() {
        queries.close();
        adder.close();
      }
    };
  }

  @Override
  public FeedSource openFeed(Flow flow) {
    throw new IllegalArgumentException(
        "Recorded batches have the columns that they were recorded with. Follow the workers"
            + " themselves, and add your column with Transform.gather.");
  }

  /** The threads that add the column, and the memory of samples that wait for them. */
  private final class Adder {
    private final SamplerThreads threads;
    private final BlockPool pool;
    private volatile Asking asking = asking(HeldRows.NONE);

    Adder(GraphInfo graph, Flow flow) {
      threads = new SamplerThreads(graph, flow.threads());
      pool = new BlockPool(flow.memory(), () -> {});
    }

    <T> Mono<T> add(
        Requester order,
        Function<Requester, Mono<T>> ask,
        Function<T, SampleBlock> sampleOf,
        BiFunction<T, SampleBlock, T> with) {
      Asking last = asking;
      Asking now = last.held.equals(order.held()) ? last : asking(order.held());
      asking = now;
      return Mono.using(
          () -> new PooledRequester(pool, now.withOwn, order),
          step ->
              ask.apply(step)
                  // Samples that wait for a thread fill the pool, and will soon have left it.
                  .repeatWhenEmpty(tries -> tries.delayElements(LOOK_FOR_ROOM))
                  .flatMap(
                      answer ->
                          addTo(sampleOf.apply(answer), order)
                              .map(block -> with.apply(answer, block))),
          PooledRequester::close);
    }

    private Mono<SampleBlock> addTo(SampleBlock sample, Requester order) {
      // A worker that did not know what is held has sent everything.
      HeldRows held = sample.schema().held().isEmpty() ? HeldRows.NONE : order.held();
      return threads.run(
          order,
          (scratch, reservation) ->
              sample
                  .lifetime()
                  .<@Nullable SampleBlock>pinned(
                      () -> own.addTo(sample, own.in(sample.schema()).holding(held), reservation)));
    }

    void close() {
      threads.close();
      pool.close();
    }
  }

  /** What a trainer holds, and what the source behind this one is then told. */
  private record Asking(HeldRows held, HeldRows withOwn) {}

  private Asking asking(HeldRows held) {
    return new Asking(held, held.with(HeldRows.Entry.unwanted(type, name)));
  }

  private final class Batches implements OpenSource {
    private final OpenSource batches;
    private final Adder adder;
    private final Identity identity;

    Batches(OpenSource batches, Adder adder) {
      this.batches = batches;
      this.adder = adder;
      Identity without = batches.identity();
      identity =
          new Identity(
              new Sha256()
                  .add(without.plan())
                  .add(type)
                  .add(name)
                  .add(own.field().type().toString())
                  .finish(),
              new Sha256().add(without.reads()).add(version).finish(),
              without.sampler());
    }

    @Override
    public Mono<SampleBlock> sample(long epoch, long number, Requester order) {
      return adder.add(
          order,
          step -> batches.sample(epoch, number, step),
          sample -> sample,
          (sample, block) -> block);
    }

    @Override
    public GraphInfo graph() {
      return withColumn(batches.graph());
    }

    @Override
    public GraphFeatures features() {
      return withColumn(batches.features());
    }

    @Override
    public SampleSchema schema() {
      return own.in(batches.schema());
    }

    @Override
    public Identity identity() {
      return identity;
    }

    @Override
    public List<String> notices() {
      return batches.notices();
    }

    @Override
    public long batchCount() {
      return batches.batchCount();
    }

    @Override
    public int parallelism() {
      return Math.max(batches.parallelism(), adder.threads.count());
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
      adder.close();
    }
  }
}
