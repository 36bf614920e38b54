package io.graphflux.sample.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A plan's seeds on one graph: their type, their number, and the node at each position. */
record SeedList(Seeds seeds, String type, long count, Function<long[], int[]> nodesAt) {
  static SeedList of(PlanSpec plan, Snapshot snapshot) {
    String nodeType = plan.find(PlanKey.NODE_TYPE).orElse(null);
    if (nodeType == null && snapshot.info().graphs().count() > 1) {
      throw new IllegalArgumentException(
          "This is a list of graphs, and batches of whole graphs are not supported. To sample its"
              + " nodes, pass --node-type.");
    }
    Map<String, TypeInfo> types = snapshot.info().nodeTypes();
    if (nodeType != null) {
      types = Map.of(nodeType, Messages.named(types, nodeType, "node type"));
    }
    Seeds seeds =
        plan.has(PlanKey.IDS)
            ? new Seeds.Ids(plan.get(PlanKey.IDS))
            : plan.has(PlanKey.KEYS)
                ? new Seeds.Keys(plan.get(PlanKey.KEYS))
                : new Seeds.Named(
                    plan.find(PlanKey.SEEDS)
                        .orElse(typesWith(types, Names.TRAIN).isEmpty() ? Names.ALL : Names.TRAIN));
    if (seeds instanceof Seeds.Named named && !named.split().equals(Names.ALL)) {
      return ofSplit(named, types, snapshot);
    }
    String type = onlyType(types.keySet());
    long nodeCount = requireNonNull(types.get(type)).count();
    if (seeds instanceof Seeds.Ids listed) {
      return ofNodes(seeds, type, checkIds(listed.ids(), type, nodeCount));
    }
    if (seeds instanceof Seeds.Keys listed) {
      return ofNodes(seeds, type, lookUp(listed.keys(), type, snapshot));
    }
    return new SeedList(
        seeds,
        type,
        nodeCount,
        positions -> Arrays.stream(positions).mapToInt(Math::toIntExact).toArray());
  }

  private static SeedList ofSplit(
      Seeds.Named seeds, Map<String, TypeInfo> types, Snapshot snapshot) {
    String split = seeds.split();
    List<String> owners = typesWith(types, split);
    if (owners.isEmpty()) {
      List<String> known =
          types.values().stream()
              .flatMap(type -> type.splits().keySet().stream())
              .distinct()
              .toList();
      throw new IllegalArgumentException(
          "There is no split "
              + Messages.quote(split)
              + ". There are: "
              + Messages.list(known)
              + ". Pass --seeds all, or run graphflux split.");
    }
    String type = onlyType(owners);
    long count = Messages.named(requireNonNull(types.get(type)).splits(), split, "split");
    return new SeedList(
        seeds, type, count, positions -> snapshot.findSeeds(type, split, positions));
  }

  private static SeedList ofNodes(Seeds seeds, String type, int[] ids) {
    return new SeedList(
        seeds,
        type,
        ids.length,
        positions -> Arrays.stream(positions).mapToInt(position -> ids[(int) position]).toArray());
  }

  private static int[] checkIds(List<Integer> ids, String type, long nodeCount) {
    for (int id : ids) {
      if (id < 0 || id >= nodeCount) {
        throw new IllegalArgumentException("A seed has " + NodeSet.outOfRange(id, type, nodeCount));
      }
    }
    return ids.stream().mapToInt(Integer::intValue).toArray();
  }

  private static int[] lookUp(List<String> keys, String type, Snapshot snapshot) {
    int[] ids = snapshot.lookUp(type, keys);
    TypeInfo nodes = requireNonNull(snapshot.info().nodeTypes().get(type));
    for (int i = 0; i < ids.length; i++) {
      if (ids[i] < 0) {
        String range =
            nodes.columns().containsKey(Names.KEY)
                ? ""
                : " Its keys are its ids, which run from 0 to " + (nodes.count() - 1) + ".";
        throw new IllegalArgumentException(
            "Seed "
                + Messages.quote(keys.get(i))
                + " is not a key of node type "
                + Messages.quote(type)
                + "."
                + range);
      }
    }
    return ids;
  }

  private static List<String> typesWith(Map<String, TypeInfo> types, String split) {
    return types.entrySet().stream()
        .filter(type -> type.getValue().splits().containsKey(split))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String onlyType(Collection<String> types) {
    return Messages.only(types, "seeds' node type with --node-type");
  }
}
