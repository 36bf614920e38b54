package io.graphflux.train.internal;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.Batch;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.plan.SeedTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The label that {@code train --follow} learns. A null component is inferred from the first batch.
 *
 * @param label a column of the seeds, or else of the seed nodes
 * @param classes how many values that column takes
 */
public record FeedTarget(@Nullable String label, @Nullable Integer classes) {
  /** The seed field that marks the seeds that a feeder drew from earlier batches. */
  static final String MIXED = "mixed";

  /** The seed fields that batches bring by themselves, beside those of {@link Names}. */
  private static final Set<String> NO_LABELS = Set.of(MIXED, SeedTable.TIME);

  public FeedTarget {
    if (classes != null) {
      Messages.inRange("number of --classes", classes, 2, ModelSpec.MOST_CLASSES);
    }
  }

  /** The flags that were given, each after a space. */
  String flags() {
    return (label == null ? "" : " --label " + label)
        + (classes == null ? "" : " --classes " + classes);
  }

  /** A new model for a feed that starts with this batch. */
  ModelSpec specFor(Batch first, Plan plan, GraphInfo graph, Hyperparameters settings) {
    Part seeds = SeedParts.of(plan.spec(), graph);
    boolean ofLinks = seeds instanceof Part.Edges;
    boolean againstNegatives =
        ofLinks && label == null && first.seeds().columns().containsKey(Names.NEGATIVE_VALID);
    if (againstNegatives && classes != null) {
      throw new IllegalArgumentException(
          "The batches have negatives, so the model learns which links exist. Leave out --classes,"
              + " or name a --label.");
    }
    String column = againstNegatives ? Names.LABEL : labelOf(first, plan, seeds.info(graph));
    ColumnType stored = seeds.info(graph).columns().get(column);
    List<String> named = stored == null || againstNegatives ? List.of() : stored.classes();
    int count = againstNegatives ? 0 : requireNonNullElse(classes, Math.max(2, named.size()));
    int edgeFeatures =
        ofLinks && !againstNegatives ? ModelFit.widthOf(first.seeds(), Names.EDGE_FEATURES) : 0;
    Map<String, ModelSpec.Input> inputs = new TreeMap<>();
    for (String type : first.nodeTypes()) {
      int width = ModelFit.widthOf(first.nodes(type), Names.FEATURES);
      inputs.put(type, new ModelSpec.Input(width, width > 0 ? 0 : Math.max(1, idsIn(first, type))));
    }
    return new ModelSpec(
        plan,
        settings.kind(),
        settings.layers(),
        settings.hidden(),
        column,
        count,
        Labels.padded(named, count),
        inputs,
        edgeFeatures,
        ModelSpec.relationsOf(first.sample().schema()),
        graph.version(),
        Map.of(),
        ModelSpec.recipesOf(graph, seeds, edgeFeatures));
  }

  /** One more than a batch's largest node id of a type. */
  static long idsIn(Batch batch, String type) {
    return Arrays.stream(batch.nodes(type).column(Names.NODE_ID).toLongArray()).max().orElse(-1)
        + 1;
  }

  /** A late label is the one seed field that neither the graph nor the sampler brings. */
  private String labelOf(Batch batch, Plan plan, TypeInfo seeds) {
    if (label != null) {
      return label;
    }
    List<String> late =
        batch.seeds().columns().keySet().stream()
            .filter(name -> !Names.isBatchField(name) && !NO_LABELS.contains(name))
            .filter(name -> !seeds.columns().containsKey(name))
            .filter(name -> plan.spec().find(PlanKey.TIME).filter(name::equals).isEmpty())
            .toList();
    if (late.size() > 1) {
      throw new IllegalArgumentException(
          "The feed has the labels " + Messages.list(late) + ". Choose one with --label.");
    }
    if (late.isEmpty() && Labels.column(batch, plan, Names.LABEL).isEmpty()) {
      throw new IllegalArgumentException(
          "The recorded batches have no late labels, no y and no negatives to learn from. Feed with"
              + " --labels or --negatives, or name a column with --label.");
    }
    return late.isEmpty() ? Names.LABEL : late.get(0);
  }
}
