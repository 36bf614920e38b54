package io.graphflux.stream.internal.source;

import static java.util.Objects.requireNonNull;

import io.graphflux.feature.FeatureRequest;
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
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.OwnColumns;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.Identity;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Implements {@code SampleSource.withFeatures}: a source with one node column from a user's {@link
 * FeatureSource}. {@link Completing} adds that column to each sample.
 */
public final class OwnFeatures implements SampleSource {
  private final SampleSource inner;
  private final SampleField field;
  private final FeatureSource features;
  private final OwnColumns own;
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
    this.features = requireNonNull(features);
    field = new SampleField(Scope.NODES, type, name, ArrowFields.plain(rowType).asIndex(-1, false));
    own = new OwnColumns(List.of(field), this::read);
  }

  @Override
  public GraphInfo info() {
    return withColumn(inner.info());
  }

  private GraphInfo withColumn(GraphInfo graph) {
    TypeInfo nodes = new Part.Nodes(type).info(graph);
    Map<String, ColumnType> columns = new LinkedHashMap<>(nodes.columns());
    ColumnType replaced = columns.put(name, field.type());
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
          withColumn(graph.graph()), type, name, this::read, List.of(features, version));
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
          completing(open.batches(), flow),
          withColumn(open.graph()),
          schema,
          new Identity(
              new Sha256()
                  .add(without.plan())
                  .add(type)
                  .add(name)
                  .add(field.type().toString())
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
    return new BatchSource.Queries(completing(open.batches(), flow), open.planId());
  }

  @Override
  public BatchSource.Feed openFeed(Flow flow) {
    throw new IllegalArgumentException(
        "Recorded batches have the columns that they were recorded with. Follow the workers"
            + " themselves, and add your column with Transform.gather.");
  }

  private <R> BatchSource<R> completing(BatchSource<R> batches, Flow flow) {
    return new Completing<>(batches, own, this::withColumn, flow);
  }

  /** A row that the source does not write is zeros, and never what an earlier batch left there. */
  private void read(FeatureRequest request) {
    if (request.size() > 0) {
      request.target().zero(0, request.target().size());
      features.read(request);
    }
  }
}
