package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Content;
import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.NodeSet;
import io.graphflux.graph.internal.Part;
import io.graphflux.memory.internal.IntList;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import io.graphflux.sample.internal.plan.SeedParts;
import io.graphflux.sample.internal.visibility.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Seeds that are nodes. */
public final class NodeSeeds implements SeedSource {
  private final Clock clock;
  private final @Nullable TableRows table;
  private final List<SeedList> lists = new ArrayList<>();
  private final PlanSpec resolved;

  public NodeSeeds(PlanSpec plan, Snapshot snapshot, Clock clock, @Nullable TableRows table) {
    this.clock = clock;
    this.table = table;
    List<Part> parts = SeedParts.all(plan, snapshot.info());
    for (Part part : parts) {
      if (table == null && !plan.has(PlanKey.IDS) && !plan.has(PlanKey.KEYS)) {
        lists.add(SeedList.of(plan, part, snapshot));
      } else {
        int[] ids =
            table == null
                ? listed(plan, (Part.Nodes) part, snapshot)
                : table.takeNodes(Names.KEY, part.toString());
        lists.add(
            new SeedList(
                part,
                "",
                ids.length,
                positions ->
                    Arrays.stream(positions).map(position -> ids[(int) position]).toArray()));
      }
      if (table == null || !table.hasTimes()) {
        clock.checkSeedsHaveTimes(part);
      }
    }
    resolved =
        MixedSeeds.withSplit(plan, lists)
            .with(PlanKey.NODE_TYPE, parts.stream().map(Part::toString).toList());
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
  public List<SeedList> lists() {
    return lists;
  }

  @Override
  public PlanSpec resolved() {
    return resolved;
  }

  @Override
  public void addFields(Fields fields, List<String> columns) {
    MixedSeeds.addTypeField(fields, lists);
    if (clock.isTemporal()) {
      fields.add(Scope.SEEDS, "", Names.SEED_TIME, Fields.INT64);
    }
    if (table != null) {
      table.addFields(fields);
    }
  }

  @Override
  public Start start(long[] positions, long batchKey, Draft draft) {
    List<long[]> divided = MixedSeeds.divide(positions, lists);
    Map<String, Nodes> nodes = new HashMap<>();
    List<long[]> times = new ArrayList<>();
    for (int i = 0, row = 0; i < lists.size(); i++) {
      Part part = lists.get(i).part();
      int[] ids =
          Arrays.stream(lists.get(i).idsAt().apply(divided.get(i)))
              .mapToInt(Math::toIntExact)
              .toArray();
      nodes.put(part.toString(), new Nodes(ids, IntStream.range(row, row + ids.length).toArray()));
      row += ids.length;
      if (clock.isTemporal()) {
        times.add(
            Optional.ofNullable(table)
                .flatMap(rows -> rows.timesAt(positions))
                .or(() -> clock.timesOf(part, new IntList(ids)))
                .orElseGet(() -> clock.timesAsOf(ids.length)));
      }
    }
    MixedSeeds.putTypes(divided, draft);
    if (table != null) {
      table.put(positions, draft);
    }
    if (!clock.isTemporal()) {
      return new Start(nodes, null);
    }
    long[] all = MixedSeeds.joined(times);
    draft.put(Scope.SEEDS, "", Names.SEED_TIME, Content.of(all));
    return new Start(nodes, clock.spans(all));
  }
}
