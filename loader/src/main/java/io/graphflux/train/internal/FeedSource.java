package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Frame;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Sha256;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.SeedParts;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * The recorded batches that a model learns from, and their graph.
 *
 * @param graph the live graph, at its latest version
 * @param checkFiles throws if a batch so far may have been made of damaged bytes
 */
public record FeedSource(Follower follower, Feeding graph, Runnable checkFiles) {
  /** What a model keeps of a batch's plan. Labels and mixing make it disjoint. */
  Plan planOf(Batch batch, GraphInfo info) {
    Plan given = follower.plan(batch.number());
    boolean isDisjoint = batch.nodes(batch.nodeTypes().get(0)).columns().containsKey(Names.BATCH);
    Plan plan =
        given.with(
            given.spec().has(PlanKey.LINKS) ? PlanKey.LINKS : PlanKey.NODE_TYPE,
            SeedParts.of(given.spec(), info).toString());
    return TrainingPlans.toKeep(isDisjoint ? plan.disjoint(true) : plan)
        .without(List.of(PlanKey.BATCH_SIZE, PlanKey.DROP_LAST))
        .noShuffle();
  }

  /** What a batch of another feed is all but sure to differ in. */
  static String hashOf(Batch batch, long[] labels) {
    Sha256 hash = new Sha256();
    Arrays.stream(labels).forEach(hash::add);
    for (String type : batch.nodeTypes()) {
      Frame nodes = batch.nodes(type);
      if (nodes.length() > 0) {
        hash.add(type).add(nodes.column(Names.NODE_ID).buffer());
      }
    }
    return hash.finish();
  }

  /**
   * Refuses a run that took its batches from another feed, or from one that has since been restored
   * to an earlier state.
   */
  void checkSameFeed(Progress progress, ModelSpec spec, Consumer<String> notices) {
    Progress.InFeed last = requireNonNull(progress.inFeed);
    long number = last.lastNumber();
    long recorded = follower.recorded();
    if (number >= recorded) {
      throw new IllegalArgumentException(
          "it has learnt from batch " + number + ", and this feed has only " + recorded);
    }
    String found;
    try {
      found =
          follower
              .replay(number, number + 1)
              .map(
                  batch -> {
                    try (batch) {
                      return hashOf(batch, Labels.of(batch, spec));
                    }
                  })
              .blockLast();
    } catch (GraphFluxException e) {
      LoggerFactory.getLogger(FeedSource.class).debug("Batch {} cannot be replayed", number, e);
      found = null;
    }
    if (found == null) {
      notices.accept(
          "The checkpoint's last batch cannot be replayed, so nothing shows that this is its"
              + " feed.");
    } else if (!found.equals(last.lastHash())) {
      throw new IllegalArgumentException(
          "its batch " + number + " is not this feed's, which is another or was restored");
    }
  }
}
