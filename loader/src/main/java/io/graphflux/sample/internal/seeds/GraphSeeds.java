package io.graphflux.sample.internal.seeds;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.sample.internal.block.Scope;
import io.graphflux.sample.internal.gather.Draft;
import io.graphflux.sample.internal.gather.Fields;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.sample.internal.plan.PlanSpec;
import io.graphflux.sample.internal.plan.SeedList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Seeds that are whole graphs of a list. A batch starts from all their nodes. */
public final class GraphSeeds implements SeedSource {
  private final Snapshot snapshot;
  private final SeedList list;
  private final PlanSpec resolved;

  public GraphSeeds(PlanSpec plan, Snapshot snapshot) {
    this.snapshot = snapshot;
    list = SeedList.of(plan, new Part.Graphs(), snapshot);
    resolved = plan.with(PlanKey.SEEDS, list.split());
  }

  @Override
  public List<SeedList> lists() {
    return List.of(list);
  }

  @Override
  public PlanSpec resolved() {
    return resolved;
  }

  @Override
  public void addFields(Fields fields, List<String> columns) {
    fields.add(Scope.SEEDS, "", Names.GRAPH_ID, Fields.INT64);
    fields.gather(Scope.SEEDS, "", new Part.Graphs(), columns);
    snapshot
        .info()
        .nodeTypes()
        .keySet()
        .forEach(type -> fields.add(Scope.NODE_TYPE, type, Names.PTR, Fields.INT32));
  }

  @Override
  public Start start(long[] positions, long batchKey, Draft draft) {
    long[] graphs = list.idsAt().apply(positions);
    draft.putSeeds(Names.GRAPH_ID, graphs);
    Map<String, Nodes> nodes = new HashMap<>();
    for (String type : snapshot.info().nodeTypes().keySet()) {
      int[] ranges = snapshot.nodeRanges(type, graphs);
      int[] ptr = ptr(ranges);
      int[] ids = new int[ptr[graphs.length]];
      int[] rows = new int[ids.length];
      for (int row = 0; row < graphs.length; row++) {
        for (int local = ptr[row], id = ranges[2 * row]; local < ptr[row + 1]; local++, id++) {
          ids[local] = id;
          rows[local] = row;
        }
      }
      draft.putPtr(type, ptr);
      nodes.put(type, new Nodes(ids, rows, ptr));
    }
    return new Start(nodes, null);
  }

  private static int[] ptr(int[] ranges) {
    int[] ptr = new int[ranges.length / 2 + 1];
    for (int row = 0; row + 1 < ptr.length; row++) {
      long end = (long) ptr[row] + ranges[2 * row + 1] - ranges[2 * row];
      if (end > PlanKey.LARGEST_BATCH) {
        throw new PlanLimitException(
            "A batch would have more than "
                + Messages.count(PlanKey.LARGEST_BATCH)
                + " nodes of a type. Lower "
                + Setting.BATCH_SIZE
                + ".");
      }
      ptr[row + 1] = (int) end;
    }
    return ptr;
  }
}
