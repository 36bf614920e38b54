package io.graphflux.sample.internal.plan;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.graph.internal.Part;
import io.graphflux.graph.internal.SplitNames;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/**
 * Ids of nodes, edges or graphs, by their position in a list.
 *
 * @param split as the graph spells it, or "all"; empty where the plan lists its seeds
 */
public record SeedList(Part part, String split, long count, UnaryOperator<long[]> idsAt) {
  /** The split that a plan names; by default {@code train} if there is one, and else all. */
  public static SeedList of(PlanSpec plan, Part part, Snapshot snapshot) {
    TypeInfo rows = part.info(snapshot.info());
    Set<String> stored = rows.splits().keySet();
    String name =
        plan.find(PlanKey.SEEDS).orElse(stored.contains(Names.TRAIN) ? Names.TRAIN : Names.ALL);
    if (SplitNames.meansAll(stored, name)) {
      return all(part, snapshot);
    }
    String split = SplitNames.find(stored, name).orElseThrow(() -> noSuchSplit(name, stored));
    return new SeedList(
        part,
        split,
        SplitNames.named(rows.splits(), split),
        positions -> snapshot.findSeeds(part, split, positions));
  }

  /** All of a part's rows, without those that were deleted. */
  public static SeedList all(Part part, Snapshot snapshot) {
    TypeInfo rows = part.info(snapshot.info());
    return new SeedList(
        part,
        Names.ALL,
        rows.count() - rows.deleted(),
        positions -> snapshot.findSeeds(part, Names.ALL, positions));
  }

  public static IllegalArgumentException noSuchSplit(String name, Collection<String> stored) {
    return new SettingException(
        "There is no split "
            + Messages.quote(name)
            + ". There are: "
            + Messages.list(stored)
            + ". Pass "
            + Setting.SEEDS.to("all")
            + ", or run graphflux split.");
  }

  public static int[] take(int[] ids, long[] positions) {
    int[] taken = new int[positions.length];
    Arrays.setAll(taken, i -> ids[(int) positions[i]]);
    return taken;
  }

  /** The ids of some keys; {@code place} tells where the user wrote the i-th. */
  public static int[] lookUp(
      List<String> keys, String type, Snapshot snapshot, IntFunction<String> place) {
    int[] ids = snapshot.lookUp(type, keys);
    TypeInfo nodes = new Part.Nodes(type).info(snapshot.info());
    for (int i = 0; i < ids.length; i++) {
      if (ids[i] < 0) {
        String range =
            nodes.columns().containsKey(Names.KEY)
                ? ""
                : " Its keys are its ids, which run from 0 to " + (nodes.count() - 1) + ".";
        throw new IllegalArgumentException(
            place.apply(i)
                + " "
                + Messages.quote(keys.get(i))
                + " is not a key of node type "
                + Messages.quote(type)
                + "."
                + range);
      }
    }
    return ids;
  }
}
