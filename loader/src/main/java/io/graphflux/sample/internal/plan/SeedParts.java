package io.graphflux.sample.internal.plan;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.Relations;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Finds the node types or relations that a plan's seeds come from. */
public final class SeedParts {
  private SeedParts() {}

  /**
   * What the seeds are: the list's graphs, or the edges of some relations, or the nodes of some
   * types.
   */
  public static List<Part> all(PlanSpec plan, GraphInfo graph) {
    if (plan.has(PlanKey.GRAPHS)) {
      return List.of(new Part.Graphs());
    }
    PlanKey<List<String>> key = plan.has(PlanKey.LINKS) ? PlanKey.LINKS : PlanKey.NODE_TYPE;
    List<Part> parts = new ArrayList<>();
    for (String name : plan.find(key).orElseGet(() -> List.of(likelyType(plan, graph)))) {
      Part part =
          key.check(
              () ->
                  plan.has(PlanKey.LINKS)
                      ? new Part.Edges(Relations.named(graph, name))
                      : new Part.Nodes(name));
      key.check(() -> part.info(graph));
      if (parts.contains(part)) {
        throw key.refuse(part + " is given twice.");
      }
      parts.add(part);
    }
    return parts;
  }

  /** The same, for a use that takes seeds of one type. */
  public static Part of(PlanSpec plan, GraphInfo graph) {
    plan.findOnly(plan.has(PlanKey.LINKS) ? PlanKey.LINKS : PlanKey.NODE_TYPE);
    return all(plan, graph).get(0);
  }

  /** The only node type that the plan's seeds could be of. */
  private static String likelyType(PlanSpec plan, GraphInfo graph) {
    if (graph.graphs().count() > 1) {
      throw new SettingException(
          "This is a list of graphs. For batches of whole graphs use Plan.graphs, and to sample its"
              + " nodes pass "
              + Setting.NODE_TYPE
              + ".");
    }
    List<String> stored =
        graph.nodeTypes().values().stream()
            .flatMap(type -> type.splits().keySet().stream())
            .distinct()
            .toList();
    boolean byDefault =
        PlanKey.SEED_LISTS.stream().noneMatch(plan::has) && stored.contains(Names.TRAIN);
    String name = plan.find(PlanKey.SEEDS).orElse(byDefault ? Names.TRAIN : Names.ALL);
    Collection<String> types = graph.nodeTypes().keySet();
    if (!SplitNames.meansAll(stored, name)) {
      String split =
          SplitNames.find(stored, name).orElseThrow(() -> SeedList.noSuchSplit(name, stored));
      types =
          types.stream()
              .filter(type -> new Part.Nodes(type).info(graph).splits().containsKey(split))
              .toList();
    }
    return Messages.only(types, "seeds' node type with " + Setting.NODE_TYPE);
  }

  /** Those whose keys name such seeds: the ends of links, or else the seeds themselves. */
  public static List<Part> endsOf(Part seeds) {
    return seeds instanceof Part.Edges edges
        ? List.of(
            new Part.Nodes(edges.relation().source()),
            new Part.Nodes(edges.relation().destination()))
        : List.of(seeds);
  }
}
