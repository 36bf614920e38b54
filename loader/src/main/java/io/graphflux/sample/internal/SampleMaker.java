package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.DrawKeys;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.Sample;
import io.graphflux.sample.Sampler;
import io.graphflux.sample.Subgraph;
import io.graphflux.sample.SubgraphBuilder;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.seeds.SeedSource;
import io.graphflux.sample.internal.subgraph.BatchTopology;
import io.graphflux.sample.internal.subgraph.HandBuilt;
import io.graphflux.sample.internal.subgraph.SampledIds;
import io.graphflux.sample.internal.subgraph.SubgraphScratch;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the samples of any plan on one graph: it finds the seeds, has the sampler choose the ids,
 * and gathers their rows. An instance is for one thread.
 */
public final class SampleMaker {
  private final SubgraphScratch scratch;

  /** For one of so many threads, which share a bound on their scratch space. */
  public SampleMaker(int threads) {
    scratch = new SubgraphScratch(threads);
  }

  /**
   * One batch's sample without the rows that the trainer holds, or null if the reservation gave it
   * no block. The caller pins the plan's snapshot.
   */
  public @Nullable SampleBlock make(
      CheckedPlan plan,
      long epoch,
      long number,
      long[] positions,
      HeldRows held,
      Reservation reservation) {
    long seed = plan.spec().get(PlanKey.SEED);
    long key = DrawKeys.ofBatch(seed, epoch, number);

    Draft draft = new Draft(epoch, number);
    SeedSource.Start start =
        plan.promise().picksSeeds()
            ? SeedSource.Start.NONE
            : plan.seeds().start(positions, key, draft);
    BatchTopology graph =
        new BatchTopology(plan.visible(), scratch, start, plan.promise().keepsEdgeIds());
    Sampler.Prepared sampler = plan.sampler();
    if (held.drawsHops()) {
      if (positions.length > plan.spec().batchSize()) {
        throw new SettingException("A GPU draws around at most " + Setting.BATCH_SIZE + " seeds.");
      }
      sampler = plan.onDevice().seedsOnly();
      draft.put(Scope.DEVICE, "", SampleField.REQUEST.name(), plan.onDevice().request(start, key));
    }
    Sample sample =
        sampler.sample(graph, new BatchSeeds(seed, epoch, number, positions, start), key);
    SampledIds ids = requireNonNull(sample, "The sampler returned null").ids();
    try {
      ids = checked(ids, plan, graph, start);
      putInputIds(plan, ids, positions, draft);
    } catch (IllegalArgumentException e) {
      throw new SettingException(
          "Sample " + epoch + ":" + number + " does not fit: " + Messages.marked(e), e);
    }
    Clock clock = plan.visible().clock();
    String time = clock.column();
    checkNodes(ids, plan, held, time);
    put(ids, plan, positions.length, draft);
    draft.putSpans(start.spans());
    if (time != null) {
      draft.hideUpdatesAfter(time, clock.latest(), !plan.spec().has(PlanKey.LINKS));
    }
    SampleBlock block = plan.assembly().write(draft, held, reservation);
    // An erasure may have taken a node's values while they were gathered.
    checkNodes(ids, plan, held, time);
    return block;
  }

  private static void checkNodes(
      SampledIds ids, CheckedPlan plan, HeldRows held, @Nullable String time) {
    ids.nodes()
        .forEach(
            (type, nodes) -> {
              plan.snapshot().checkNodes(type, nodes.ids(), nodes.seeds(), time);
              if (held.drawsHops()) {
                plan.snapshot().checkNodes(type, null, 0, time);
              }
            });
  }

  /** A sample with all types and relations, if it keeps what its sampler has declared. */
  private static SampledIds checked(
      SampledIds given, CheckedPlan plan, BatchTopology graph, SeedSource.Start start) {
    CheckedPlan.Promise promise = plan.promise();
    SubgraphBuilder builder = given.builder();
    Subgraph kind = builder == null ? null : graph.kindOf(builder);
    if (promise.edges() == null ? kind == Subgraph.BIDIRECTIONAL : kind != promise.edges()) {
      throw new IllegalArgumentException(
          "Its edges are not of the kind that SamplerSetup.declareEdges was told.");
    }
    SampledIds ids = given;
    if (builder == null) {
      if (plan.spec().isDisjoint()) {
        throw new IllegalArgumentException(
            "In a disjoint plan only a SubgraphBuilder can make it.");
      }
      ids = HandBuilt.fit(given, plan.visible(), plan.assembly()::needsEdgeIds);
      if (!promise.picksSeeds()) {
        ids.nodes().forEach((type, nodes) -> checkSeedsFirst(type, nodes, start));
      }
    }
    checkFields(ids, promise.fields());
    return ids;
  }

  private static void checkSeedsFirst(String type, SampledIds.Nodes nodes, SeedSource.Start start) {
    int[] seeds = start.nodes().getOrDefault(type, SeedSource.Nodes.NONE).ids();
    if (!Arrays.equals(seeds, 0, seeds.length, nodes.ids().array(), 0, nodes.seeds())) {
      throw new IllegalArgumentException(
          "Its nodes of "
              + Messages.quote(type)
              + " must start with the "
              + seeds.length
              + " seeds, and count them.");
    }
  }

  private static void checkFields(SampledIds ids, Set<SampleField> declared) {
    if (!ids.fields().keySet().equals(declared)) {
      throw new IllegalArgumentException(
          "It has the extras and fields "
              + describe(ids.fields().keySet())
              + ", but should have "
              + describe(declared)
              + ", as declared or as in the first sample.");
    }
    ids.fields()
        .forEach(
            (field, content) -> {
              long rows =
                  switch (field.scope()) {
                    case NODES -> requireNonNull(ids.nodes().get(field.owner())).ids().size();
                    case EDGES ->
                        requireNonNull(ids.edges().get(Relation.parse(field.owner())))
                            .sources()
                            .size();
                    default -> content.rows();
                  };
              if (content.rows() != rows) {
                throw new IllegalArgumentException(
                    "Its field "
                        + Messages.quote(field.name())
                        + " has "
                        + content.rows()
                        + " values for the "
                        + rows
                        + " rows of "
                        + field.owner()
                        + ".");
              }
            });
  }

  private static String describe(Set<SampleField> fields) {
    return Messages.list(
        fields.stream()
            .map(field -> (field.owner() + " " + field.name()).strip() + "=" + field.type())
            .toList());
  }

  private static void putInputIds(CheckedPlan plan, SampledIds ids, long[] positions, Draft draft) {
    long[] inputIds = ids.inputIds();
    if (plan.promise().picksSeeds()) {
      long seeds = ids.nodes().values().stream().mapToLong(SampledIds.Nodes::seeds).sum();
      inputIds = inputIds == null ? LongStream.range(0, seeds).toArray() : inputIds;
      // A function's seeds may be links or graphs, which the loader cannot count.
      if (inputIds.length != seeds && plan.spec().has(PlanKey.SAMPLER)) {
        throw new IllegalArgumentException(
            "It has " + inputIds.length + " input ids for " + seeds + " seeds.");
      }
    } else if (inputIds == null) {
      inputIds = positions;
    } else {
      throw new IllegalArgumentException("It has input ids, which the plan gives.");
    }
    draft.put(Scope.SEEDS, "", Names.INPUT_ID, Content.of(inputIds));
  }

  private static void put(SampledIds ids, CheckedPlan plan, int seeds, Draft draft) {
    PlanSpec spec = plan.spec();
    ids.nodes()
        .forEach(
            (type, nodes) -> {
              draft.putNodes(
                  type,
                  nodes.ids(),
                  nodes.counts(),
                  spec.has(PlanKey.GRAPHS) ? seeds : nodes.seeds());
              if (spec.has(PlanKey.LINKS)) {
                // The sampler saw a row for each end of a link, and a batch has one for each link.
                int[] rows = nodes.seedRows().array();
                for (int local = 0; local < nodes.seedRows().size(); local++) {
                  rows[local] %= seeds;
                }
              }
              draft.putSeedRows(type, nodes.seedRows());
            });
    ids.edges().forEach(draft::putEdges);
    ids.fields()
        .forEach(
            (field, content) -> draft.put(field.scope(), field.owner(), field.name(), content));
  }
}
