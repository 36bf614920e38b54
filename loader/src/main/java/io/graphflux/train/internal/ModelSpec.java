package io.graphflux.train.internal;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Sha256;
import io.graphflux.nn.LayerKind;
import io.graphflux.sample.Direction;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.SampleSchema;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A reference model's architecture, task and plan: all but its weights.
 *
 * @param plan how its batches are sampled, with no seeds or columns
 * @param label the column that it learnt its classes from
 * @param classes how many it tells apart; 0 where it predicts links
 * @param classNames one for each class, or none
 * @param inputs by node type
 * @param edgeFeatures the width of a seed's edge_attr, where it classifies edges that have one
 * @param relations as its batches name them
 * @param graphVersion that it learnt on
 * @param keyHashes of each type whose vectors it learnt by node id; a model of version 1 has none,
 *     nor has one that followed a feed
 * @param recipes by node type or relation, the meaning of the recipe of the features that it takes
 */
record ModelSpec(
    Plan plan,
    LayerKind kind,
    int layers,
    int hidden,
    String label,
    int classes,
    List<String> classNames,
    Map<String, Input> inputs,
    int edgeFeatures,
    List<Relation> relations,
    String graphVersion,
    Map<String, String> keyHashes,
    Map<String, String> recipes) {

  static final int MOST_CLASSES = 1 << 16;

  /**
   * What a node type's first state is: its {@code x}, of so many numbers; else a learnt vector for
   * each of so many nodes, and zeros for later ones; else, with neither, the number 1.
   */
  record Input(@Json.Count int features, @Json.Count(Integer.MAX_VALUE) long embedded) {
    @Override
    public String toString() {
      return features > 0 ? "x of " + features : embedded > 0 ? embedded + " nodes, no x" : "no x";
    }
  }

  private record Stored(
      String conv,
      @Json.Count(Hyperparameters.MOST_LAYERS) int layers,
      @Json.Count(Hyperparameters.WIDEST) int hidden,
      @Nullable String label,
      @Json.Count(MOST_CLASSES) int classes,
      @Json.Count(Integer.MAX_VALUE / 2) @Nullable Integer edgeFeatures,
      String graphVersion,
      List<String> classNames,
      JsonNode plan,
      Map<String, Input> inputs,
      @Nullable Map<String, String> keyHashes,
      @Nullable Map<String, String> recipes,
      List<String> relations) {}

  /**
   * The inputs that a task takes from a graph. Whole graphs are new to the model, so it learns no
   * vector for their nodes.
   */
  static Map<String, Input> inputsOf(GraphInfo graph, Task task) {
    Map<String, Input> inputs = new TreeMap<>();
    graph
        .nodeTypes()
        .forEach(
            (type, nodes) -> {
              ColumnType x = nodes.columns().get(Names.FEATURES);
              boolean hasFeatures = x != null && x.rowBytes() > 0;
              inputs.put(
                  type,
                  new Input(
                      x != null && hasFeatures ? x.width() : 0,
                      hasFeatures || task == Task.GRAPH ? 0 : nodes.count()));
            });
    return inputs;
  }

  /** Those of each node type's x, and of the edge_attr of the seeds if a model takes that. */
  static Map<String, String> recipesOf(GraphInfo graph, Part seeds, int edgeFeatures) {
    Map<String, String> recipes = new TreeMap<>();
    for (Part part : Part.all(graph)) {
      boolean ofNodes = part instanceof Part.Nodes;
      Optional.ofNullable(
              part.info(graph).columns().get(ofNodes ? Names.FEATURES : Names.EDGE_FEATURES))
          .filter(type -> ofNodes || (part.equals(seeds) && edgeFeatures > 0))
          .flatMap(ColumnType::recipe)
          .ifPresent(recipe -> recipes.put(part.toString(), recipe.meaning()));
    }
    return recipes;
  }

  /** For each type with learnt vectors, a hash of its keys in the order of their ids. */
  static Map<String, String> keyHashesOf(
      Map<String, Input> inputs, Feeding feeding, GraphInfo graph) {
    Map<String, String> hashes = new TreeMap<>();
    inputs.forEach(
        (type, input) -> {
          if (input.embedded() > 0) {
            Sha256 hash = new Sha256();
            if (new Part.Nodes(type).info(graph).columns().containsKey(Names.KEY)) {
              Plan keys = Labels.everyRow(Plan.nodes(Names.ALL).nodeType(type)).columns(Names.KEY);
              try (Loader loader = Loader.of(feeding.source(), keys, feeding.onHost())) {
                loader.forEach(
                    0,
                    batch ->
                        batch
                            .nodes(type)
                            .column(Names.KEY)
                            .values()
                            .buffers(0)
                            .forEach(bytes -> hash.add(bytes.buffer())));
              }
            }
            hashes.put(type, hash.finish());
          }
        });
    return hashes;
  }

  static List<Relation> relationsOf(SampleSchema schema) {
    return schema.fields().stream()
        .filter(field -> field.scope() == Scope.RELATION)
        .map(SampleField::owner)
        .distinct()
        .sorted()
        .map(Relation::parse)
        .toList();
  }

  /** The same model, as it goes on learning from other batches. */
  ModelSpec learningOn(Plan other, String version, Map<String, String> hashes) {
    return with(other, label, inputs, version, hashes);
  }

  /** The same model, as it takes the place of another. */
  ModelSpec learning(ModelSpec other) {
    return with(other.plan, other.label, inputs, other.graphVersion, other.keyHashes);
  }

  /** With so many learnt vectors for each type that has any, and never fewer than it has. */
  ModelSpec withVectors(ToLongFunction<String> count) {
    Map<String, Input> grown = new TreeMap<>(inputs);
    grown.replaceAll(
        (type, input) ->
            input.embedded() == 0
                ? input
                : new Input(0, Math.max(input.embedded(), count.applyAsLong(type))));
    return with(plan, label, grown, graphVersion, keyHashes);
  }

  private ModelSpec with(
      Plan other,
      String column,
      Map<String, Input> grown,
      String version,
      Map<String, String> hashes) {
    return new ModelSpec(
        other,
        kind,
        layers,
        hidden,
        column,
        classes,
        classNames,
        grown,
        edgeFeatures,
        relations,
        version,
        hashes,
        recipes);
  }

  /** What a user calls each class. */
  List<String> namesOrNumbers() {
    return classNames.isEmpty()
        ? IntStream.range(0, classes).mapToObj(Integer::toString).toList()
        : classNames;
  }

  /** For example "movie (x of 3), user (90 nodes, no x)". */
  static String describe(Map<String, Input> inputs) {
    return Messages.list(
        inputs.entrySet().stream()
            .map(type -> type.getKey() + " (" + type.getValue() + ")")
            .toList());
  }

  Task task() {
    return Task.bySeeds(plan) == Task.LINK && classes > 0 ? Task.EDGE : Task.bySeeds(plan);
  }

  /** The type of a node task's seeds. */
  String target() {
    return plan.spec().only(PlanKey.NODE_TYPE);
  }

  /** The relation of a link task's seeds, as the graph names it. */
  Relation links() {
    return Relation.parse(plan.spec().only(PlanKey.LINKS));
  }

  /** The same, as batches name it. */
  Relation linksInBatches() {
    return plan.spec().get(PlanKey.DIRECTION) == Direction.OUT
        ? Relations.turned(links())
        : links();
  }

  /** What its seeds are. */
  Part seeds() {
    return switch (task()) {
      case NODE -> new Part.Nodes(target());
      case LINK, EDGE -> new Part.Edges(links());
      case GRAPH -> new Part.Graphs();
    };
  }

  /** For example "nodes of type user", with the ending "s". */
  String kindOfSeeds(String ending) {
    boolean plain =
        task() == Task.GRAPH
            || seeds().equals(new Part.Nodes(Graph.DEFAULT_TYPE))
            || seeds().equals(new Part.Edges(Relation.DEFAULT));
    return task() + ending + (plain ? "" : " of type " + seeds());
  }

  /** For example "the fraud of nodes of type payment (2 classes)". */
  String describeTask() {
    return task() == Task.LINK
        ? "which " + kindOfSeeds("s") + " exist"
        : "the " + label + " of " + kindOfSeeds("s") + " (" + classes + " classes)";
  }

  /** The width of each node type's first state. */
  Map<String, Integer> inputWidths() {
    Map<String, Integer> widths = new TreeMap<>();
    inputs.forEach(
        (type, input) ->
            widths.put(type, input.embedded() > 0 ? hidden : Math.max(1, input.features())));
    return widths;
  }

  int[] layerWidths() {
    return IntStream.range(0, layers)
        .map(layer -> layer == layers - 1 && task() == Task.NODE ? classes : hidden)
        .toArray();
  }

  ObjectNode toJson() {
    return Json.write(
        new Stored(
            kind.name().toLowerCase(Locale.ROOT),
            layers,
            hidden,
            label,
            classes,
            edgeFeatures,
            graphVersion,
            classNames,
            plan.spec().toJson(),
            inputs,
            keyHashes,
            recipes,
            relations.stream().map(Relation::toString).toList()));
  }

  static ModelSpec read(Json json) {
    Map<String, LayerKind> kinds = new TreeMap<>();
    Arrays.stream(LayerKind.values())
        .forEach(kind -> kinds.put(kind.name().toLowerCase(Locale.ROOT), kind));
    Stored stored = json.as(Stored.class);
    ModelSpec spec =
        new ModelSpec(
            Plan.read(json.get("plan")),
            Messages.named(kinds, stored.conv, "conv"),
            stored.layers,
            stored.hidden,
            requireNonNullElse(stored.label, Names.LABEL),
            stored.classes,
            stored.classNames,
            new TreeMap<>(stored.inputs),
            requireNonNullElse(stored.edgeFeatures, 0),
            stored.relations.stream().map(Relation::parse).toList(),
            stored.graphVersion,
            requireNonNullElse(stored.keyHashes, Map.of()),
            requireNonNullElse(stored.recipes, Map.of()));
    spec.check();
    return spec;
  }

  private void check() {
    if (layers == 0 || hidden == 0 || (classes == 0) != (task() == Task.LINK)) {
      throw new IllegalArgumentException("its layers, hidden width or classes fit no model");
    }
    if (!classNames.isEmpty() && classNames.size() != classes) {
      throw new IllegalArgumentException("it has not one name for each class");
    }
    if (task() == Task.NODE
        && plan.spec().findOnly(PlanKey.NODE_TYPE).filter(inputs::containsKey).isEmpty()) {
      throw new IllegalArgumentException("its plan names none of its node types");
    }
    for (Relation relation : relations) {
      if (!inputs.keySet().containsAll(List.of(relation.source(), relation.destination()))) {
        throw new IllegalArgumentException("it lacks an input for " + Messages.quote(relation));
      }
    }
  }
}
