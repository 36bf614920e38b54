package io.graphflux.live.internal.snapshot;

import io.graphflux.live.Event;
import io.graphflux.live.internal.log.Moment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which version of a live graph a snapshot shows, and what the seeds of one batch see differently.
 *
 * @param nodesOf the nodes that came up to this commit exist, with no edges
 * @param seedMoments by seed, the {@link Moment} before which it sees edges, removals and updates
 * @param ownEdges seed nodes that have the edges they came with, in the commit after theirs
 * @param brought events that are sampled but not stored
 */
public record Viewpoint(
    long commit,
    long nodesOf,
    long @Nullable [] seedMoments,
    @Nullable Nodes ownEdges,
    List<Event> brought,
    Rule rule) {
  /** A node for each seed. */
  public record Nodes(String type, int[] ids) {}

  /** How exactly seeds are kept from what came later. */
  public enum Rule {
    /** Seeds see whole commits, and every update in them, as in the first release. */
    UNDATED_UPDATES,
    /** Seeds see whole commits, but no update that is later than their time. */
    BY_COMMIT,
    /** Each seed sees what came before its own event, also when its negatives are drawn. */
    BY_EVENT
  }

  public Viewpoint {
    boolean fits =
        nodesOf >= commit
            && (seedMoments == null
                ? ownEdges == null
                : Arrays.stream(seedMoments).allMatch(seen -> seen <= Moment.after(commit)))
            && (brought.isEmpty() || (seedMoments == null && nodesOf == commit));
    if (!fits) {
      throw new IllegalArgumentException("A batch cannot see commit " + commit + " in that way.");
    }
  }

  public static Viewpoint at(long commit) {
    return new Viewpoint(commit, commit, null, null, List.of(), Rule.BY_COMMIT);
  }

  public Viewpoint withNodesOf(long laterCommit) {
    return new Viewpoint(commit, laterCommit, seedMoments, ownEdges, brought, rule);
  }

  /** For a disjoint plan. */
  public Viewpoint withSeedMoments(long[] bySeed) {
    return new Viewpoint(commit, nodesOf, bySeed, ownEdges, brought, rule);
  }

  public Viewpoint withOwnEdges(String type, int[] seedIds) {
    return new Viewpoint(commit, nodesOf, seedMoments, new Nodes(type, seedIds), brought, rule);
  }

  public Viewpoint bringing(List<Event> events) {
    return new Viewpoint(commit, nodesOf, seedMoments, ownEdges, events, rule);
  }

  public Viewpoint with(Rule other) {
    return new Viewpoint(commit, nodesOf, seedMoments, ownEdges, brought, other);
  }
}
