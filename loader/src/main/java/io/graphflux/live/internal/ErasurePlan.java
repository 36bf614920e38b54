package io.graphflux.live.internal;

import io.graphflux.graph.internal.Part;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.log.Erasure;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What an erasure of some keys will do: the nodes that have those keys in any retained version, and
 * the columns that it keeps.
 *
 * @param kept the columns of times that stay, since they decide what other batches hold
 * @param unknown the keys that no such node has
 */
record ErasurePlan(List<Erasure.Node> nodes, List<String> kept, List<String> unknown) {
  /** With no type, a key may be of any one type. */
  static ErasurePlan of(
      History history,
      State state,
      @Nullable String type,
      List<String> keys,
      List<String> alsoKept) {
    if (type != null) {
      Messages.named(state.graph().info().nodeTypes(), type, "node type");
    }
    List<String> kept = kept(history, state, alsoKept);
    List<Erasure.Node> nodes = new ArrayList<>();
    List<String> unknown = new ArrayList<>();
    for (String key : new LinkedHashSet<>(keys)) {
      List<Erasure.Node> holders =
          state.graph().info().nodeTypes().keySet().stream()
              .filter(each -> type == null || each.equals(type))
              .map(state::nodes)
              .flatMap(
                  table ->
                      Arrays.stream(table.holdersOf(key, state.latest().added(table.index)))
                          .mapToObj(id -> new Erasure.Node(table.index, id, kept)))
              .toList();
      List<Part> types =
          holders.stream().map(node -> state.tables.get(node.part()).part).distinct().toList();
      if (types.size() > 1) {
        throw new IllegalArgumentException(
            "The key "
                + Messages.quote(key)
                + " is in several node types: "
                + Messages.list(types)
                + ". Name the node type. Nothing was erased.");
      }
      nodes.addAll(holders);
      if (holders.isEmpty()) {
        unknown.add(key);
      }
    }
    return new ErasurePlan(nodes, kept, unknown);
  }

  private static List<String> kept(History history, State state, List<String> asked) {
    List<String> clocks = state.clocks().names();
    Set<String> names = new TreeSet<>(asked);
    if (!clocks.containsAll(names)) {
      throw new IllegalArgumentException(
          "An erasure can keep only columns of times: "
              + Messages.list(clocks)
              + ". Nothing was erased.");
    }
    for (Table table : state.tables) {
      table.columns.stream()
          .filter(
              column ->
                  column.isTime() && (table instanceof EdgeTable || column.name.equals("time")))
          .forEach(column -> names.add(column.name));
    }
    long lastBatch = history.latest().batches() - 1;
    if (lastBatch >= history.oldest().batches()) {
      history.note(lastBatch).flatMap(batch -> batch.note().timeColumn()).ifPresent(names::add);
    }
    names.retainAll(clocks);
    return List.copyOf(names);
  }
}
