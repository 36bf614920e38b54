package io.graphflux.train.internal;

import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.sample.NegativeMode;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The plans of one run: the user's, completed for its task, and those of val and test. */
final class TrainingPlans {
  private static final List<PlanKey<?>> OF_NEGATIVES =
      List.of(
          PlanKey.NEGATIVES,
          PlanKey.NEGATIVE_MODE,
          PlanKey.NEGATIVE_PAIRS,
          PlanKey.NEGATIVES_BY_DEGREE,
          PlanKey.NEGATIVE_WEIGHT,
          PlanKey.UNCHECKED_NEGATIVES,
          PlanKey.FUTURE_NEGATIVES);

  private final GraphInfo graph;
  private final Task task;
  private final int edgeFeatures;
  private final Plan training;
  private final Plan evaluation;

  TrainingPlans(
      Plan plan,
      Training.Evaluation sampled,
      GraphInfo graph,
      Feeding feeding,
      Map<String, ModelSpec.Input> inputs) {
    this.graph = graph;
    task = Task.of(plan, graph);
    List<Integer> evalFanout = sampled.fanout();
    int evalNegatives = sampled.negativesFor(plan, task);
    if (plan.spec().get(PlanKey.SAMPLER).equals("walk")) {
      throw new IllegalArgumentException(
          "Walks have no edges for the model to pass messages along. Take another --sampler.");
    }
    Plan completed =
        switch (task) {
          case NODE -> {
            Plan typed = plan.nodeType(SeedParts.of(plan.spec(), graph).toString());
            yield TableLabels.numbered(typed, Labels.stored(typed, graph));
          }
          case LINK ->
              plan.with(PlanKey.LINKS, SeedParts.of(plan.spec(), graph).toString())
                  .negativeMode(NegativeMode.BINARY)
                  .negatives(
                      bringsNegatives(plan) ? 0 : Math.max(1, plan.spec().get(PlanKey.NEGATIVES)));
          case EDGE -> {
            Plan named = plan.with(PlanKey.LINKS, SeedParts.of(plan.spec(), graph).toString());
            yield TableFeatures.made(
                TableLabels.numbered(named, Labels.stored(named, graph)), graph);
          }
          case GRAPH -> plan;
        };
    boolean labelled = task != Task.LINK && Labels.stored(completed, graph).isPresent();
    edgeFeatures = task == Task.EDGE ? edgeFeaturesOf(completed, graph) : 0;
    List<String> others = new ArrayList<>(labelled ? List.of(Names.LABEL) : List.of());
    if (edgeFeatures > 0 && hasStoredEdgeFeatures(completed, graph)) {
      others.add(Names.EDGE_FEATURES);
    }
    training = feeding.withColumns(completed, inputs, others);
    Plan each = training.without(List.of(PlanKey.SEED_WEIGHT, PlanKey.BALANCE));
    Plan sampling =
        cutsSubgraphs(plan)
            ? byNeighbors(each, evalFanout)
            : evalFanout == null ? each : withFanout(each, evalFanout);
    evaluation =
        (task == Task.LINK
                ? sampling.keepSupervision(false).negatives(evalNegatives)
                : task == Task.EDGE ? sampling.keepSupervision(false) : sampling)
            .noShuffle()
            .dropLast(false);
  }

  /**
   * Whether a seed gets only a chance part of its neighbourhood, which is no way to judge a model.
   */
  private static boolean cutsSubgraphs(Plan plan) {
    return List.of("saint", "parts").contains(plan.spec().get(PlanKey.SAMPLER));
  }

  /** The batch size of parts counts no seeds. */
  private static Plan byNeighbors(Plan plan, @Nullable List<Integer> fanout) {
    Plan plain =
        plan.without(
            List.of(
                PlanKey.SAMPLER,
                PlanKey.SAMPLER_OPTIONS,
                PlanKey.SAMPLER_VERSION,
                PlanKey.BATCH_SIZE));
    return fanout == null ? plain : plain.with(PlanKey.FANOUT, fanout);
  }

  /** Refuses a model that would be judged on fewer hops than it has layers. */
  void checkLayers(int layers) {
    if (cutsSubgraphs(training) && evaluation.spec().hops() != layers) {
      throw new IllegalArgumentException(
          "The model has "
              + layers
              + " layers, and is evaluated with the neighbour sampler. Give --eval-fanout as many"
              + " numbers as --layers.");
    }
  }

  /** The width of the seeds' {@code edge_attr}, from their table or else their relation; or 0. */
  static int edgeFeaturesOf(Plan plan, GraphInfo graph) {
    ColumnType type =
        plan.table().isPresent()
            ? Optional.ofNullable(plan.table().get().frame().columns().get(Names.EDGE_FEATURES))
                .map(Column::type)
                .orElse(null)
            : SeedParts.of(plan.spec(), graph).info(graph).columns().get(Names.EDGE_FEATURES);
    return type == null || type.rowBytes() == 0 ? 0 : type.width();
  }

  static boolean hasStoredEdgeFeatures(Plan plan, GraphInfo graph) {
    return SeedParts.of(plan.spec(), graph).info(graph).columns().containsKey(Names.EDGE_FEATURES);
  }

  int edgeFeatures() {
    return edgeFeatures;
  }

  static boolean hasNegatives(Plan plan) {
    return OF_NEGATIVES.stream().anyMatch(plan.spec()::has) || bringsNegatives(plan);
  }

  private static boolean bringsNegatives(Plan plan) {
    return !plan.spec().has(PlanKey.NEGATIVES)
        && plan.table().stream()
            .flatMap(table -> table.frame().columns().keySet().stream())
            .anyMatch(
                name -> name.equals(Names.EDGE_LABEL) || name.startsWith(SeedTable.NEGATIVES));
  }

  private static Plan withFanout(Plan plan, List<Integer> fanout) {
    if (Task.bySeeds(plan) == Task.GRAPH) {
      throw new IllegalArgumentException("Whole graphs are not sampled. Leave out --eval-fanout.");
    }
    PlanSpec spec = plan.spec();
    if (spec.has(PlanKey.SAMPLER)
        && !(spec.get(PlanKey.SAMPLER).equals("shadow")
            && spec.get(PlanKey.SAMPLER_OPTIONS).getOrDefault("by", "hops").equals("hops"))) {
      throw new IllegalArgumentException(
          "The sampler "
              + spec.get(PlanKey.SAMPLER)
              + " also samples val and test, and has no fanout. Leave out --eval-fanout.");
    }
    if (fanout.size() != plan.spec().hops() || fanout.stream().anyMatch(edges -> edges < -1)) {
      throw new IllegalArgumentException(
          "The model has a layer for each hop, so --eval-fanout needs as many as --fanout, each 0"
              + " or more, or -1 for all.");
    }
    return plan.with(PlanKey.FANOUT, fanout).with(PlanKey.FANOUTS, Map.of());
  }

  Plan training() {
    return training;
  }

  /** The plan of a split, if the graph has that split, and labels and any times for it. */
  Optional<Plan> evaluation(String split) {
    return SplitNames.find(
            SeedParts.of(training.spec(), graph).info(graph).splits().keySet(), split)
        .filter(name -> task == Task.LINK || Labels.stored(training, graph).isPresent())
        .filter(
            name ->
                edgeFeatures == 0
                    || edgeFeatures == edgeFeaturesOf(evaluation.with(PlanKey.SEEDS, name), graph))
        .filter(name -> !splitsLackTimes())
        .map(name -> evaluation.with(PlanKey.SEEDS, name));
  }

  /** Whether the plan is temporal, and only a seed table can give its seeds times. */
  boolean splitsLackTimes() {
    PlanSpec spec = training.spec();
    Part seeds = SeedParts.of(training.spec(), graph);
    return spec.has(PlanKey.TIME)
        && !spec.has(PlanKey.AS_OF)
        && Stream.concat(Stream.of(seeds), SeedParts.endsOf(seeds).stream())
            .noneMatch(part -> part.info(graph).columns().containsKey(spec.get(PlanKey.TIME)));
  }

  /** What a saved model keeps: how it was evaluated, less the seeds, negatives and columns. */
  Plan toKeep() {
    return toKeep(evaluation);
  }

  static Plan toKeep(Plan plan) {
    return withoutNegatives(plan)
        .without(
            List.of(PlanKey.SEEDS, PlanKey.IDS, PlanKey.KEYS, PlanKey.SEED_TABLE, PlanKey.COLUMNS));
  }

  static Plan withoutNegatives(Plan plan) {
    return plan.without(OF_NEGATIVES);
  }
}
