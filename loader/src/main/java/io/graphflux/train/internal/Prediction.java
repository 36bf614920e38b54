package io.graphflux.train.internal;

import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.device.DeviceLoader;
import io.graphflux.device.Devices;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.stream.Loader;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs a saved reference model on the seeds of a plan, in their order: {@code graphflux predict}.
 */
public final class Prediction {
  private final Feeding feeding;
  private final ModelFile file;
  private final ModelSpec spec;
  private final ModelFit fit;
  private final GraphInfo graph;
  private final Part seeds;
  private final Plan plan;

  /** Receives each batch's answers, on the calling thread. */
  public interface Listener {
    /** With a row for each seed. The batch has its seeds' keys, where the graph has any. */
    void predicted(Batch batch, Frame values, long batchCount);
  }

  /** For a plan that started from {@link ModelFile#plan}. The caller keeps the file open. */
  public Prediction(Feeding feeding, ModelFile file, Plan given) {
    this.feeding = feeding;
    this.file = file;
    spec = file.spec();
    graph = feeding.source().info();
    seeds = spec.seeds();
    fit = new ModelFit(spec);
    fit.checkGraph(graph);
    fit.checkPlan(given, graph);
    if (List.of("walk", "parts").contains(given.spec().get(PlanKey.SAMPLER))) {
      throw new IllegalArgumentException(
          "The sampler "
              + given.spec().get(PlanKey.SAMPLER)
              + " does not give each seed its edges, in the seeds' order. Leave out --sampler.");
    }
    Plan made = spec.edgeFeatures() > 0 ? TableFeatures.made(given, graph) : given;
    if (spec.edgeFeatures() > 0
        && TrainingPlans.edgeFeaturesOf(made, graph) != spec.edgeFeatures()) {
      throw fit.lacksEdgeFeatures();
    }
    List<String> others =
        spec.edgeFeatures() > 0 && given.table().isEmpty()
            ? List.of(Names.EDGE_FEATURES)
            : List.of();
    plan =
        withKeys(feeding.withColumns(TrainingPlans.withoutNegatives(made), spec.inputs(), others))
            .without(List.of(PlanKey.SEED_WEIGHT, PlanKey.BALANCE))
            .noShuffle()
            .dropLast(false);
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
    return Messages.count(count)
        + " "
        + spec.kindOfSeeds(count == 1 ? "" : "s")
        + " ("
        + list
        + ")";
  }

  /** Gives each seed's probabilities, of each class or of being a link; or else its embedding. */
  public void run(boolean embeddings, Consumer<String> notices, Listener listener) {
    try (Loader loader =
        Loader.of(feeding.source(), plan, feeding.flow().filler(false).ordered(true))) {
      check(loader, notices);
      try (NDManager manager = Devices.newManager(feeding.device());
          Scorer scorer = new Scorer(file, graph, manager)) {
        DeviceLoader.of(loader, manager, feeding.transforms(spec.inputs(), manager))
            .forEach(
                0,
                batch ->
                    listener.predicted(
                        batch.batch(),
                        embeddings ? scorer.embeddings(batch) : scorer.scores(batch, null),
                        loader.batchCount()));
      }
    }
  }

  private void check(Loader loader, Consumer<String> notices) {
    fit.checkRelations(ModelSpec.relationsOf(loader.schema()), plan, notices);
    if (loader.batchCount() == 0) {
      throw new IllegalArgumentException("The plan has no seeds. Choose other --seeds.");
    }
    loader.notices().forEach(notices);
    fit.checkNodeIds(feeding, graph, notices);
  }
}
