package io.graphflux.train.internal;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.Frame;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.Loader;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A saved reference model's answers for the seeds of a plan, in their order. */
public final class Prediction {
  private static final String IMPORT_LIKE =
      "Import the graph with --like STORE, naming the store that the model learnt on.";

  private final Feeding feeding;
  private final ModelFile file;
  private final ModelSpec spec;
  private final GraphInfo graph;
  private final Part seeds;
  private final Plan plan;

  /** Receives each batch's answers, on the calling thread. */
  public interface Listener {
    /** With a row for each seed. The batch has its seeds' keys, where the graph has any. */
    void predicted(Batch batch, Frame values, long batchCount);
  }

  /** For a plan that started from {@link ModelFile#plan}. */
  public Prediction(Feeding feeding, ModelFile file, Plan given) {
    this.feeding = feeding;
    this.file = file;
    spec = file.spec();
    graph = feeding.source().info();
    Map<String, ModelSpec.Input> inputs = ModelSpec.inputsOf(graph, spec.task());
    if (inputs.keySet().equals(spec.inputs().keySet())) {
      checkRecipes();
    }
    if (!inputs.equals(spec.inputs())) {
      throw new IllegalArgumentException(
          "The model takes "
              + describe(spec.inputs())
              + ", but this graph has "
              + describe(inputs)
              + ". Train on this graph.");
    }
    seeds = SeedParts.of(spec.plan().spec(), graph);
    if (Task.bySeeds(given) != Task.bySeeds(spec.plan())
        || !SeedParts.of(given.spec(), graph).equals(seeds)
        || namesNodesOfAList(given)) {
      throw new IllegalArgumentException(
          "The model learnt on "
              + kindOfSeeds("s")
              + ". Leave out --links and --node-type, or train another.");
    }
    if (given.spec().get(PlanKey.DIRECTION) != spec.plan().spec().get(PlanKey.DIRECTION)) {
      throw new IllegalArgumentException(
          "The model learnt along edges of the other direction. Leave out --direction, or train"
              + " another.");
    }
    if (List.of("walk", "parts").contains(given.spec().get(PlanKey.SAMPLER))) {
      throw new IllegalArgumentException(
          "The sampler "
              + given.spec().get(PlanKey.SAMPLER)
              + " does not give each seed its edges, in the seeds' order. Leave out --sampler.");
    }
    checkClasses();
    Plan made = spec.edgeFeatures() > 0 ? TableFeatures.made(given, graph) : given;
    if (spec.edgeFeatures() > 0
        && TrainingPlans.edgeFeaturesOf(made, graph) != spec.edgeFeatures()) {
      throw new IllegalArgumentException(
          "The model takes an edge_attr of "
              + spec.edgeFeatures()
              + " numbers for each edge. Give the seeds that column, or the raw ones that it is"
              + " made from.");
    }
    List<String> others =
        spec.edgeFeatures() > 0 && given.table().isEmpty()
            ? List.of(ModelSpec.EDGE_FEATURES)
            : List.of();
    plan =
        withKeys(feeding.withColumns(TrainingPlans.withoutNegatives(made), inputs, others))
            .without(List.of(PlanKey.SEED_WEIGHT, PlanKey.BALANCE))
            .noShuffle()
            .dropLast(false);
  }

  private void checkRecipes() {
    Map<String, String> own =
        ModelSpec.recipesOf(graph, SeedParts.of(spec.plan().spec(), graph), spec.edgeFeatures());
    List<String> differing =
        Stream.concat(own.keySet().stream(), spec.recipes().keySet().stream())
            .distinct()
            .filter(part -> !Objects.equals(own.get(part), spec.recipes().get(part)))
            .toList();
    if (!differing.isEmpty()) {
      throw new IllegalArgumentException(
          "The features of "
              + Messages.list(differing)
              + " are made from other columns, statistics or categories than those that the model"
              + " learnt on. "
              + IMPORT_LIKE
              + " If that store has been split since, split it as it was.");
    }
  }

  /** A seed table's labels may have added classes after the graph's. */
  private void checkClasses() {
    List<String> own = Labels.stored(spec.plan(), graph).map(ColumnType::classes).orElse(List.of());
    if (!own.isEmpty()
        && !spec.classNames().isEmpty()
        && !Labels.classNames(spec.plan(), graph, Math.max(own.size(), spec.classes()))
            .equals(spec.classNames())) {
      throw new IllegalArgumentException(
          "The model has the classes "
              + Messages.list(spec.classNames())
              + ", but this graph has "
              + Messages.list(own)
              + ". "
              + IMPORT_LIKE);
    }
  }

  private boolean namesNodesOfAList(Plan given) {
    return spec.task() == Task.GRAPH && given.spec().has(PlanKey.NODE_TYPE);
  }

  private Plan withKeys(Plan given) {
    boolean hasKeys =
        SeedParts.endsOf(seeds).stream()
            .anyMatch(part -> part.info(graph).columns().containsKey(Names.KEY));
    return hasKeys
        ? given.columns(
            Stream.concat(given.spec().get(PlanKey.COLUMNS).stream(), Stream.of(Names.KEY))
                .toArray(String[]::new))
        : given;
  }

  private static String describe(Map<String, ModelSpec.Input> inputs) {
    return Messages.list(
        inputs.entrySet().stream()
            .map(type -> type.getKey() + " (" + type.getValue() + ")")
            .toList());
  }

  public Plan plan() {
    return plan;
  }

  public GraphInfo graph() {
    return graph;
  }

  /** For example "140 nodes (--seeds train)". */
  public String describeSeeds(long count) {
    PlanSpec given = plan.spec();
    String usual = seeds.info(graph).splits().containsKey(Names.TRAIN) ? Names.TRAIN : Names.ALL;
    String list =
        Stream.of(PlanKey.SEED_TABLE, PlanKey.KEYS)
            .filter(given::has)
            .map(key -> Setting.spell(key.toString()))
            .findFirst()
            .orElse(
                given.has(PlanKey.IDS)
                    ? "the plan's ids"
                    : "--seeds " + given.find(PlanKey.SEEDS).orElse(usual));
    return Messages.count(count) + " " + kindOfSeeds(count == 1 ? "" : "s") + " (" + list + ")";
  }

  private String kindOfSeeds(String ending) {
    boolean plain =
        spec.task() == Task.GRAPH
            || seeds.equals(new Part.Nodes(Graph.DEFAULT_TYPE))
            || seeds.equals(new Part.Edges(Relation.DEFAULT));
    return spec.task() + ending + (plain ? "" : " of type " + seeds);
  }

  /** Gives each seed's probabilities, of each class or of being a link; or else its embedding. */
  public void run(boolean embeddings, Consumer<String> notices, Listener listener) {
    try (Loader loader =
        Loader.of(feeding.source(), plan, feeding.flow().filler(false).ordered(true))) {
      check(loader, notices);
      try (NDManager manager = Devices.newManager(feeding.device())) {
        ReferenceModel model = file.load(manager);
        DeviceLoader.of(loader, manager, feeding.transforms(spec.inputs(), manager))
            .forEach(
                0,
                batch ->
                    listener.predicted(
                        batch.batch(), answers(model, batch, embeddings), loader.batchCount()));
      }
    }
  }

  private void check(Loader loader, Consumer<String> notices) {
    List<Relation> relations = ModelSpec.relationsOf(loader.schema());
    if (!relations.equals(spec.relations())) {
      throw new IllegalArgumentException(
          "The model has layers for "
              + Messages.list(spec.relations())
              + ", but the batches have "
              + Messages.list(relations)
              + ". Train on this graph, with this --subgraph.");
    }
    if (loader.batchCount() == 0) {
      throw new IllegalArgumentException("The plan has no seeds. Choose other --seeds.");
    }
    loader.notices().forEach(notices);
    if (graph.version().equals(spec.graphVersion())
        || spec.inputs().values().stream().allMatch(input -> input.embedded() == 0)) {
      return;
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

  private Frame answers(ReferenceModel model, DeviceBatch batch, boolean embeddings) {
    Map<String, Column> columns = new LinkedHashMap<>();
    if (embeddings) {
      columns.put("embedding", rows(model.embed(batch), batch));
    } else if (spec.task() == Task.LINK) {
      columns.put("score", rows(Activation.sigmoid(model.logits(batch, false)), batch));
    } else {
      NDArray logits = model.logits(batch, false);
      Column scores = rows(logits.softmax(1), batch);
      columns.put("class", classes(logits.argMax(1).toLongArray()));
      columns.put("scores", scores);
    }
    return Frame.of(batch.batch().seeds().length(), columns);
  }

  private Column classes(long[] numbers) {
    List<String> names = spec.classNames();
    return names.isEmpty()
        ? Column.of(numbers)
        : Column.of(Arrays.stream(numbers).mapToObj(number -> names.get((int) number)).toList());
  }

  /** A table's own negatives come after its links, and are left out. */
  private static Column rows(NDArray values, DeviceBatch batch) {
    float[] all = Torch.head(values, values, batch.batch().seeds().length()).toFloatArray();
    for (float value : all) {
      if (!Float.isFinite(value)) {
        throw new GraphFluxException(
            "The model gives "
                + value
                + " in batch "
                + batch.batch().number()
                + ". Check x for missing or huge values.");
      }
    }
    return values.getShape().dimension() == 1
        ? Column.of(all)
        : Column.of(all, (int) values.size(1));
  }
}
