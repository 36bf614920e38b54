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
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.internal.log.Version;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Checks that a graph, plan or batch fits a saved model. Node types, relations and columns that
 * were added since the model was made are allowed, since it does not read them.
 */
record ModelFit(ModelSpec spec) {
  private static final String IMPORT_LIKE =
      "Import the graph with " + Setting.LIKE + ", naming the store that the model was trained on.";

  void checkGraph(GraphInfo graph) {
    Map<String, ModelSpec.Input> own = ModelSpec.inputsOf(graph, spec.task());
    if (!own.keySet().containsAll(spec.inputs().keySet())) {
      throw otherInputs(own);
    }
    checkRecipes(graph);
    // A list of graphs never grows.
    if (spec.task() == Task.GRAPH
        ? !own.equals(spec.inputs())
        : differs(own, input -> input.features() > 0)) {
      throw otherInputs(own);
    }
    checkClasses(graph);
  }

  private boolean differs(Map<String, ModelSpec.Input> own, Predicate<ModelSpec.Input> among) {
    return spec.inputs().entrySet().stream()
        .anyMatch(
            type -> among.test(type.getValue()) && !type.getValue().equals(own.get(type.getKey())));
  }

  private IllegalArgumentException otherInputs(Map<String, ModelSpec.Input> own) {
    return new IllegalArgumentException(
        "The model takes "
            + ModelSpec.describe(spec.inputs())
            + ", but this graph has "
            + ModelSpec.describe(own)
            + ". Train on this graph.");
  }

  private void checkRecipes(GraphInfo graph) {
    Map<String, String> own = ModelSpec.recipesOf(graph, spec.seeds(), spec.edgeFeatures());
    List<String> differing =
        Stream.concat(
                spec.inputs().entrySet().stream()
                    .filter(type -> type.getValue().features() > 0)
                    .map(Map.Entry::getKey),
                spec.edgeFeatures() > 0 ? Stream.of(spec.seeds().toString()) : Stream.empty())
            .filter(part -> !Objects.equals(own.get(part), spec.recipes().get(part)))
            .toList();
    if (!differing.isEmpty()) {
      throw new SettingException(
          "The features of "
              + Messages.list(differing)
              + " are made from other columns, statistics or categories than those that the model"
              + " learnt on. "
              + IMPORT_LIKE
              + " If that store has been split since, split it as it was.");
    }
  }

  /** The graph may have added classes after the model's, and a seed table after the graph's. */
  private void checkClasses(GraphInfo graph) {
    ColumnType labels = spec.seeds().info(graph).columns().get(spec.label());
    List<String> own = labels == null ? List.of() : labels.classes();
    int shared = Math.min(own.size(), spec.classNames().size());
    if (!own.subList(0, shared).equals(spec.classNames().subList(0, shared))) {
      throw new SettingException(
          "The model has the classes "
              + Messages.list(spec.classNames())
              + ", but this graph has "
              + Messages.list(own)
              + ". "
              + IMPORT_LIKE);
    }
  }

  void checkPlan(Plan given, GraphInfo graph) {
    if (Task.bySeeds(given) != Task.bySeeds(spec.plan())
        || !SeedParts.of(given.spec(), graph).equals(spec.seeds())
        || (spec.task() == Task.GRAPH && given.spec().has(PlanKey.NODE_TYPE))) {
      throw new IllegalArgumentException(
          "The model learnt on "
              + spec.kindOfSeeds("s")
              + ". Leave out --links and --node-type, or train another.");
    }
    if (given.spec().get(PlanKey.DIRECTION) != spec.plan().spec().get(PlanKey.DIRECTION)) {
      throw new IllegalArgumentException(
          "The model learnt along edges of the other direction. Leave out --direction, or train"
              + " another.");
    }
  }

  /** Those of a plan's batches. Further ones are ignored, unless another subgraph made them. */
  void checkRelations(List<Relation> relations, Plan given, Consumer<String> notices) {
    List<Relation> further =
        relations.stream().filter(relation -> !spec.relations().contains(relation)).toList();
    boolean sameSubgraph =
        given.spec().get(PlanKey.SUBGRAPH) == spec.plan().spec().get(PlanKey.SUBGRAPH);
    if (!relations.containsAll(spec.relations()) || !(further.isEmpty() || sameSubgraph)) {
      throw new SettingException(
          "The model has layers for "
              + Messages.list(spec.relations())
              + ", but the batches have "
              + Messages.list(relations)
              + ". Train on this graph, with this "
              + Setting.SUBGRAPH
              + ".");
    }
    if (!further.isEmpty()) {
      notices.accept(
          "The model has no layers for "
              + Messages.list(further)
              + ", and ignores those edges. Train a new model to use them.");
    }
  }

  /** A learnt vector belongs to a node id, which must stand for the same node in this graph. */
  void checkNodeIds(Feeding feeding, GraphInfo graph, Consumer<String> notices) {
    if (spec.inputs().values().stream().allMatch(input -> input.embedded() == 0)) {
      return;
    }
    long commit = Version.commitOf(spec.graphVersion());
    Optional<String> then = versionAt(commit, feeding, graph);
    if (then.filter(spec.graphVersion()::equals).isPresent()) {
      return;
    }
    boolean followed = commit > 0 && spec.keyHashes().isEmpty();
    Map<String, ModelSpec.Input> own = ModelSpec.inputsOf(graph, spec.task());
    if (!followed && differs(own, input -> input.embedded() > 0)) {
      throw otherInputs(own);
    }
    if (followed && then.isPresent()) {
      throw new IllegalArgumentException(
          "The model learnt a vector for each node id on a live graph whose commit "
              + commit
              + " is not this graph's. Train on this graph.");
    }
    if (spec.keyHashes().isEmpty()) {
      notices.accept(
          "The model learnt a vector for each node id on another version of the graph, and was"
              + " saved without their keys. Its answers hold only if the nodes have the same ids"
              + " here.");
    } else if (!spec.keyHashes().equals(ModelSpec.keyHashesOf(spec.inputs(), feeding, graph))) {
      throw new IllegalArgumentException(
          "The model learnt a vector for each node id, and this graph has other keys at those ids."
              + " Import its nodes in the same order, or train on this graph.");
    }
  }

  /** The version that a graph had at a commit, if it has come so far and still retains it. */
  private static Optional<String> versionAt(long commit, Feeding feeding, GraphInfo graph) {
    long own = Version.commitOf(graph.version());
    if (commit < 0 || own <= commit) {
      return Optional.of(graph.version()).filter(version -> own == commit);
    }
    // The answer to any query names its version. A key of digits suits every graph.
    String type = graph.nodeTypes().keySet().iterator().next();
    Plan plan = Plan.nodes().nodeType(type).fanout().visible(Names.ALL).columns();
    try (OnDemand queries = OnDemand.of(feeding.source(), plan, feeding.onHost());
        Batch batch = queries.get(Query.nodes("0").isolateUnknown().commit(commit))) {
      return Optional.of(batch.position().identity().reads());
    } catch (GraphFluxException | IllegalArgumentException e) {
      LoggerFactory.getLogger(ModelFit.class).debug("Commit {} cannot be read", commit, e);
      return Optional.empty();
    }
  }

  /** All that a batch itself tells, but for its labels and the features of its seeds. */
  void checkBatch(Batch batch, Consumer<String> notices) {
    if (!hasItsSeeds(batch)) {
      throw new IllegalArgumentException(
          "The model learnt on "
              + spec.kindOfSeeds("s")
              + ", and the batch has other seeds"
              + (spec.task().isOfLinks() ? ", or triplets." : "."));
    }
    checkRelations(batch.relations(), spec.plan(), notices);
    spec.inputs().forEach((type, input) -> checkInput(batch, type, input));
    if (spec.task() == Task.GRAPH || spec.plan().spec().has(PlanKey.SAMPLER)) {
      return;
    }
    int hops = batch.numSampledNodes(batch.nodeTypes().get(0)).length - 1;
    int needed = Math.min(spec.layers(), spec.plan().spec().hops());
    if (hops < needed) {
      throw new IllegalArgumentException(
          "The model takes " + needed + " hops, and the batch has " + hops + ".");
    }
    if (spec.plan().spec().has(PlanKey.TIME)
        != batch.seeds().columns().containsKey(Names.SEED_TIME)) {
      throw new IllegalArgumentException(
          spec.plan().spec().has(PlanKey.TIME)
              ? "The model's plan has a time, and the batch's has none."
              : "The batch's plan has a time, and the model's has none.");
    }
  }

  private boolean hasItsSeeds(Batch batch) {
    List<String> links =
        batch.sample().schema().fields().stream()
            .filter(
                field -> List.of(Names.EDGE_LABEL_INDEX, Names.SRC_INDEX).contains(field.name()))
            .map(SampleField::owner)
            .toList();
    return switch (spec.task()) {
      case LINK, EDGE -> links.equals(List.of(spec.linksInBatches().toString()));
      case NODE ->
          links.isEmpty()
              && batch.nodeTypes().contains(spec.target())
              && batch.batchSize(spec.target()) == batch.seeds().length();
      case GRAPH ->
          batch.sample().schema().fields().stream()
              .anyMatch(field -> field.name().equals(Names.PTR));
    };
  }

  private static void checkInput(Batch batch, String type, ModelSpec.Input input) {
    int width = widthOf(batch.nodes(type), Names.FEATURES);
    if (input.features() > 0 && width != input.features()) {
      throw new IllegalArgumentException(
          "The model takes an x of "
              + input.features()
              + " numbers for "
              + type
              + ", and the batch has "
              + (width == 0 ? "none" : "one of " + width)
              + ".");
    }
  }

  /** The numbers in each row of a column; 0 if it is text, or not there. */
  static int widthOf(Frame rows, String name) {
    Column column = rows.columns().get(name);
    return column == null || column.type().rowBytes() == 0 ? 0 : column.type().width();
  }

  void checkEdgeFeatures(Frame seeds) {
    if (spec.edgeFeatures() > 0 && widthOf(seeds, Names.EDGE_FEATURES) != spec.edgeFeatures()) {
      throw lacksEdgeFeatures();
    }
  }

  IllegalArgumentException lacksEdgeFeatures() {
    return new IllegalArgumentException(
        "The model takes an edge_attr of "
            + spec.edgeFeatures()
            + " numbers for each edge. Give the seeds that column, or the raw ones that it is made"
            + " from.");
  }
}
