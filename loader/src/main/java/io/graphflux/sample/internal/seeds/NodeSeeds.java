package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Frontier;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SeedSource that are nodes of one type. */
public final class NodeSeeds implements SeedSource {
  private final Clock clock;
  private final @Nullable TableRows table;
  private final Part.Nodes part;
  private final PlanSpec resolved;
  private final long count;
  private final Function<long[], int[]> nodesAt;

  public NodeSeeds(PlanSpec plan, Snapshot snapshot, Clock clock, @Nullable TableRows table) {
    this.clock = clock;
    this.table = table;
    part = new Part.Nodes(typeOf(plan, snapshot.info()));
    PlanSpec typed = plan.with(PlanKey.NODE_TYPE, part.type());
    if (table == null && !plan.has(PlanKey.IDS) && !plan.has(PlanKey.KEYS)) {
      SeedList list = SeedList.of(plan, part, snapshot);
      resolved = typed.with(PlanKey.SEEDS, list.split());
      count = list.count();
      nodesAt =
          positions ->
              Arrays.stream(list.idsAt().apply(positions)).mapToInt(Math::toIntExact).toArray();
    } else {
      int[] ids =
          table == null ? listed(plan, part, snapshot) : table.takeNodes(Names.KEY, part.type());
      resolved = typed;
      count = ids.length;
      nodesAt = positions -> SeedList.take(ids, positions);
    }
    if (table == null || !table.hasTimes()) {
      clock.checkSeedsHaveTimes(part);
    }
  }

  /** The type that the plan names, or else the only one that its seeds could be of. */
  public static String typeOf(PlanSpec plan, GraphInfo graph) {
    if (plan.has(PlanKey.NODE_TYPE)) {
      PlanKey.NODE_TYPE.check(
          () -> Messages.named(graph.nodeTypes(), plan.get(PlanKey.NODE_TYPE), "node type"));
      return plan.get(PlanKey.NODE_TYPE);
    }
    if (graph.graphs().count() > 1) {
      throw new IllegalArgumentException(
          "This is a list of graphs. For batches of whole graphs use Plan.graphs, and to sample its"
              + " nodes pass --node-type.");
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
    return Messages.only(types, "seeds' node type with --node-type");
  }

  private static int[] listed(PlanSpec plan, Part.Nodes part, Snapshot snapshot) {
    if (plan.has(PlanKey.KEYS)) {
      return SeedList.lookUp(plan.get(PlanKey.KEYS), part.type(), snapshot, place -> "Seed");
    }
    long nodeCount = part.info(snapshot.info()).count();
    for (int id : plan.get(PlanKey.IDS)) {
      if (id < 0 || id >= nodeCount) {
        throw new IllegalArgumentException(
            "A seed has " + NodeSet.outOfRange(id, part.type(), nodeCount));
      }
    }
    return plan.get(PlanKey.IDS).stream().mapToInt(Integer::intValue).toArray();
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public PlanSpec resolved() {
    return resolved;
  }

  @Override
  public void addFields(Fields fields, List<String> columns) {
    if (clock.isTemporal()) {
      fields.add(Scope.SEEDS, "", Names.SEED_TIME, Fields.INT64);
    }
    if (table != null) {
      table.addFields(fields);
    }
  }

  @Override
  public Start start(long[] positions, long batchKey, Draft draft) {
    int[] ids = nodesAt.apply(positions);
    if (table != null) {
      table.put(positions, draft);
    }
    Frontier.Spans spans = null;
    if (clock.isTemporal()) {
      long[] times =
          Optional.ofNullable(table)
              .flatMap(rows -> rows.timesAt(positions))
              .or(() -> clock.timesOf(part, new IntList(ids)))
              .orElseGet(() -> clock.timesAsOf(ids.length));
      draft.put(Scope.SEEDS, "", Names.SEED_TIME, Content.of(times));
      spans = clock.spans(times);
    }
    return new Start(
        Map.of(part.type(), new Nodes(ids, IntStream.range(0, ids.length).toArray())), spans);
  }
}
