package io.graphflux.sample.internal.subgraph;

import io.graphflux.draw.internal.Candidates;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Clock;
import io.graphflux.sample.internal.visibility.EdgeVisibility;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The relations that a plan follows, and the nodes that it may see. Shared by all threads. */
public final class VisibleGraph {
  private final PlanSpec plan;
  private final Snapshot snapshot;
  private final Clock clock;
  private final List<String> nodeTypes;
  private final Map<Relation, FollowedRelation> relations = new LinkedHashMap<>();
  private final Map<String, Candidates> existing = new ConcurrentHashMap<>();
  private volatile @Nullable List<Mirror> mirrors;

  public VisibleGraph(PlanSpec plan, Snapshot snapshot, EdgeVisibility visibility, Clock clock) {
    this.plan = plan;
    this.snapshot = snapshot;
    this.clock = clock;
    nodeTypes = List.copyOf(snapshot.info().nodeTypes().keySet());
    for (Relation relation : snapshot.info().relations().keySet()) {
      FollowedRelation followed =
          new FollowedRelation(
              visibility.toDraw(relation), snapshot, clock, plan.get(PlanKey.LABOR_CANDIDATES));
      if (relations.put(followed.arrivesAs(), followed) != null) {
        throw PlanKey.DIRECTION.refuse(
            "Two relations would both arrive as "
                + followed.arrivesAs()
                + ". Rename "
                + relation
                + ".");
      }
    }
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public Clock clock() {
    return clock;
  }

  public boolean isDisjoint() {
    return plan.isDisjoint();
  }

  public List<String> nodeTypes() {
    return nodeTypes;
  }

  /** As batches name them. */
  public Set<Relation> relations() {
    return relations.keySet();
  }

  public Collection<FollowedRelation> followed() {
    return relations.values();
  }

  public FollowedRelation followed(Relation arrivesAs) {
    return Messages.named(relations, arrivesAs, "relation");
  }

  /** The relations of a bidirectional batch. */
  public List<Mirror> mirrors() {
    List<Mirror> known = mirrors;
    if (known == null) {
      known = Mirror.of(List.copyOf(followed()), plan, snapshot);
      mirrors = known;
    }
    return known;
  }

  public int nodeCount(String type) {
    return (int) new Part.Nodes(type).info(snapshot.info()).count();
  }

  long edgeCount(Relation arrivesAs) {
    return snapshot.edgeIdBound(followed(arrivesAs).view().relation());
  }

  /** A type's nodes, in the order of the times from which they exist. */
  Candidates existing(String type) {
    return existing.computeIfAbsent(
        type,
        absent -> snapshot.nodes(type, clock.columnOf(new Part.Nodes(type)), clock.hidesUndated()));
  }

  /** Refuses an id that a sampler gave, before it is followed. */
  void checkNodes(String type, int[] ids) {
    int count = nodeCount(type);
    int outside = firstOutside(ids, count);
    if (outside >= 0) {
      throw new IllegalArgumentException("It has " + NodeSet.outOfRange(ids[outside], type, count));
    }
  }

  /** The place of the first value that is not from 0 to below a bound, or -1. */
  static int firstOutside(int[] values, int bound) {
    int signs = 0;
    for (int value : values) {
      signs |= value | (bound - 1 - value);
    }
    return signs >= 0
        ? -1
        : IntStream.range(0, values.length)
            .filter(i -> values[i] < 0 || values[i] >= bound)
            .findFirst()
            .orElse(-1);
  }
}
