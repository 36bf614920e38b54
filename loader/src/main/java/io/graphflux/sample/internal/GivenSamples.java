package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.CustomSampler;
import io.graphflux.sample.Plan;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.SamplerSetup;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanRules;
import io.graphflux.sample.internal.subgraph.HandBuilt;
import io.graphflux.sample.internal.subgraph.SampledIds;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Adapts a {@link CustomSampler} function to a {@link Sampler}, whose items are the batch numbers.
 */
public final class GivenSamples implements Sampler {
  private final long batchCount;
  private final CustomSampler function;

  public GivenSamples(long batchCount, CustomSampler function) {
    if (batchCount < 0) {
      throw new IllegalArgumentException("The number of batches cannot be " + batchCount + ".");
    }
    this.batchCount = batchCount;
    this.function = function;
  }

  /** The function has no name, so the id knows only the fields and the number of batches. */
  public CheckedPlan check(Plan plan, Snapshot snapshot) {
    PlanRules.allowOnly(
        plan.spec(),
        List.of(PlanKey.COLUMNS),
        "With a sampler of your own, a plan names only the columns.");
    String anyType = snapshot.info().nodeTypes().keySet().iterator().next();
    CheckedPlan checked =
        CheckedPlan.of(
            plan.with(PlanKey.IDS, List.of()).nodeType(anyType).visible(Names.ALL).noShuffle(),
            snapshot,
            this);
    checked.rename(
        new Sha256().add(batchCount).add(ByteBuffer.wrap(checked.schema().message())).finish());
    return checked;
  }

  @Override
  public String name() {
    return "function";
  }

  /** Takes the extras, and whether there are edge ids, from the first sample. */
  @Override
  public Prepared prepare(SamplerSetup given) {
    SampledIds first =
        (batchCount == 0
                ? Sample.builder().build()
                : requireNonNull(function.sample(0, 0), "The sampler returned null"))
            .ids();
    Setup setup = (Setup) given;
    setup.batchOwnItems(batchCount, 1);
    setup.fields.addAll(first.fields().keySet());
    setup.readsEdges = false;
    setup.hasEdgeIds = HandBuilt.hasEdgeIds(first);
    return (graph, seeds, key) -> function.sample(seeds.epoch(), seeds.number());
  }
}
