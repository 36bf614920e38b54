package io.graphflux.train.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Reads the labels of a task's batches. A negative label means unlabelled, and counts in no loss or
 * score.
 */
final class Labels {
  static final String NODE_NORM = "node_norm";

  private static final int SEEDS_AT_ONCE = 1 << 12;

  private Labels() {}

  /** For each row of the model's logits: a class, or for a pair whether it is a link. */
  static long[] of(Batch batch, ModelSpec spec) {
    if (spec.task() == Task.LINK) {
      Column given = batch.edgeLabel();
      return LongStream.range(0, given.length())
          .mapToDouble(given::getDouble)
          .mapToLong(label -> label > 0 ? 1 : label == 0 ? 0 : -1)
          .toArray();
    }
    return checked(classesOf(batch, spec.plan(), spec.label()), spec);
  }

  /**
   * Whether the loss is over all nodes of a subgraph, each weighted by GraphSAINT's {@code
   * node_norm}.
   */
  static boolean areWeighted(Batch batch, ModelSpec spec) {
    return spec.task() == Task.NODE
        && !batch.seeds().columns().containsKey(Names.LABEL)
        && batch.nodes(spec.target()).columns().containsKey(NODE_NORM);
  }

  /** In such a batch, each node's class. One of weight 0 is not among the seeds, and has none. */
  static long[] ofNodes(Batch batch, ModelSpec spec) {
    Frame nodes = batch.nodes(spec.target());
    Column norms = nodes.column(NODE_NORM);
    Column classes = nodes.column(Names.LABEL);
    return checked(
        LongStream.range(0, nodes.length())
            .map(row -> norms.getDouble(row) > 0 ? classes.getLong(row) : -1)
            .toArray(),
        spec);
  }

  private static long[] checked(long[] labels, ModelSpec spec) {
    long largest = Arrays.stream(labels).max().orElse(-1);
    if (largest >= spec.classes()) {
      throw new GraphFluxException(
          "A seed's "
              + spec.label()
              + " is "
              + largest
              + ", and the model has only the classes 0 to "
              + (spec.classes() - 1)
              + ". Train a new model; with --follow, pass --classes.");
    }
    return labels;
  }

  /** A seed's own column, from its table, its list or its label, comes before its node's. */
  static Optional<Column> column(Batch batch, Plan plan, String name) {
    return Optional.ofNullable(batch.seeds().columns().get(name))
        .or(
            () ->
                plan.spec()
                    .findOnly(PlanKey.NODE_TYPE)
                    .filter(type -> Task.bySeeds(plan) == Task.NODE)
                    .map(type -> batch.nodes(type).columns().get(name)));
  }

  private static long[] classesOf(Batch batch, Plan plan, String name) {
    Column column =
        column(batch, plan, name)
            .filter(found -> found.type().width() == 1 && found.type().rowBytes() > 0)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The seeds have no column "
                            + Messages.quote(name)
                            + " of class numbers. They have: "
                            + Messages.list(batch.seeds().columns().keySet())
                            + "."));
    return LongStream.range(0, batch.seeds().length())
        .map(
            column.type().element().isFloatingPoint()
                ? row -> whole(column.getDouble(row), name)
                : column::getLong)
        .toArray();
  }

  private static long whole(double label, String name) {
    if (!Double.isNaN(label) && label != Math.rint(label)) {
      throw new IllegalArgumentException(
          "A seed's " + name + " is " + label + ". The model learns classes, numbered from 0.");
    }
    return Double.isNaN(label) ? -1 : (long) label;
  }

  /** The type of the graph's own labels for a plan's seeds, if it has any. */
  static Optional<ColumnType> stored(Plan plan, GraphInfo graph) {
    return Optional.ofNullable(
        SeedParts.of(plan.spec(), graph).info(graph).columns().get(Names.LABEL));
  }

  /** Labels with no class names are read through the source, which may be workers. */
  static int countClasses(Task task, Plan plan, SampleSource source, GraphInfo graph, Flow flow) {
    Optional<ColumnType> stored = stored(plan, graph);
    Optional<Column> ofTable = plan.table().map(table -> table.frame().columns().get(Names.LABEL));
    List<ColumnType> types =
        Stream.concat(stored.stream(), ofTable.map(Column::type).stream()).toList();
    if (types.isEmpty()
        || types.stream().anyMatch(type -> !type.element().isInteger() || type.width() != 1)) {
      throw new IllegalArgumentException(
          "Training needs "
              + (task == Task.EDGE ? "an " : "a ")
              + task
              + " column y with one class number for each "
              + task
              + ". Import the graph with --label.");
    }
    long largest =
        Math.max(
            ofTable.map(column -> Arrays.stream(column.toLongArray()).max().orElse(0)).orElse(0L),
            stored
                .map(
                    type ->
                        type.classes().isEmpty()
                            ? largestStored(plan, source, flow)
                            : type.classes().size() - 1L)
                .orElse(0L));
    if (largest >= ModelSpec.MOST_CLASSES) {
      throw new IllegalArgumentException(
          "Column y has more than "
              + Messages.count(ModelSpec.MOST_CLASSES)
              + " classes. Number the classes from 0.");
    }
    return (int) largest + 1;
  }

  /** A name for each class, if the graph's labels or else the seed table's have any. */
  static List<String> classNames(Plan plan, GraphInfo graph, int classes) {
    List<String> names =
        stored(plan, graph)
            .or(
                () ->
                    plan.table()
                        .map(table -> table.frame().columns().get(Names.LABEL))
                        .map(Column::type))
            .map(ColumnType::classes)
            .orElse(List.of());
    return padded(names, classes);
  }

  /** A class past the names is called by its number. With no names, there are none. */
  static List<String> padded(List<String> names, int classes) {
    return IntStream.range(0, names.isEmpty() ? 0 : classes)
        .mapToObj(number -> number < names.size() ? names.get(number) : Integer.toString(number))
        .toList();
  }

  private static long largestStored(Plan plan, SampleSource source, Flow flow) {
    Plan all =
        switch (Task.bySeeds(plan)) {
          case GRAPH -> Plan.graphs(Names.ALL);
          case NODE ->
              everyRow(Plan.nodes(Names.ALL).nodeType(plan.spec().only(PlanKey.NODE_TYPE)));
          case LINK, EDGE ->
              everyRow(
                  Plan.links(Relation.parse(plan.spec().only(PlanKey.LINKS)), Names.ALL)
                      .keepSupervision(true));
        };
    AtomicLong largest = new AtomicLong();
    try (Loader labels = Loader.of(source, all.columns(Names.LABEL), flow)) {
      labels.forEach(
          0,
          batch ->
              largest.accumulateAndGet(
                  Arrays.stream(classesOf(batch, all, Names.LABEL)).max().orElse(0), Math::max));
    }
    return largest.get();
  }

  /** The seeds in order, with no neighbours. */
  static Plan everyRow(Plan seeds) {
    return seeds.fanout().visible(Names.ALL).batchSize(SEEDS_AT_ONCE).noShuffle();
  }
}
