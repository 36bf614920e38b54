package io.graphflux.live.internal;

import io.graphflux.live.Event;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot shows: a version, and how one batch departs from it.
 *
 * @param nodesOf the nodes that came up to this commit exist, with no edges
 * @param seedCommits by seed, the last commit whose edges, removals and columns it sees
 * @param ownEdges seed nodes that have the edges they came with, in the commit after theirs
 * @param brought events that are sampled but not stored
 */
public record Viewpoint(
    long commit,
    long nodesOf,
    long @Nullable [] seedCommits,
    @Nullable Nodes ownEdges,
    List<Event> brought) {

  /** A node for each seed. */
  public record Nodes(String type, List<String> keys) {}

  public Viewpoint {
    boolean fits =
        nodesOf >= commit
            && (seedCommits == null
                ? ownEdges == null
                : Arrays.stream(seedCommits).allMatch(seen -> seen <= commit))
            && (brought.isEmpty() || (seedCommits == null && nodesOf == commit));
    if (!fits) {
      throw new IllegalArgumentException("A batch cannot see commit " + commit + " in that way.");
    }
  }

  public static Viewpoint at(long commit) {
    return new Viewpoint(commit, commit, null, null, List.of());
  }

  public Viewpoint withNodesOf(long laterCommit) {
    return new Viewpoint(commit, laterCommit, seedCommits, ownEdges, brought);
  }

  /** For a disjoint plan. */
  public Viewpoint withSeedCommits(long[] bySeed) {
    return new Viewpoint(commit, nodesOf, bySeed, ownEdges, brought);
  }

  public Viewpoint withOwnEdges(String type, List<String> seedKeys) {
    return new Viewpoint(commit, nodesOf, seedCommits, new Nodes(type, seedKeys), brought);
  }

  public Viewpoint bringing(List<Event> events) {
    return new Viewpoint(commit, nodesOf, seedCommits, ownEdges, events);
  }
}
