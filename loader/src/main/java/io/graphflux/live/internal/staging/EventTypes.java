package io.graphflux.live.internal.staging;

import io.graphflux.graph.GraphInfo;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Relations;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.event.EventData;
import io.graphflux.live.internal.overlay.EdgeTable;
import io.graphflux.live.internal.overlay.NodeTable;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.live.internal.overlay.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the node type or relation that an event names, or means if it names none. */
final class EventTypes {
  private final State state;
  private final Map<String, NodeTable> nodeTypes = new HashMap<>();
  private final Map<String, EdgeTable> relations = new HashMap<>();

  EventTypes(State state) {
    this.state = state;
  }

  NodeTable nodesOf(EventData event) {
    return nodeTypes.computeIfAbsent(
        event.type(),
        type -> {
          Map<String, TypeInfo> all = state.graph().info().nodeTypes();
          if (type != null) {
            Messages.named(all, type, "node type");
          }
          return state.nodes(
              type == null
                  ? Messages.only(usual(all.keySet(), state::nodes), "event's node type")
                  : type);
        });
  }

  EdgeTable edgesOf(EventData event) {
    return relations.computeIfAbsent(
        event.type(),
        type -> {
          GraphInfo graph = state.graph().info();
          return state.edges(
              type == null
                  ? Messages.only(
                      usual(graph.relations().keySet(), state::edges), "event's relation")
                  : Relations.named(graph, type));
        });
  }

  /** Only if an earlier event has named it. */
  @Nullable EdgeTable knownRelation(EventData event) {
    return relations.get(event.type());
  }

  /** An event that names no type goes on meaning the graph's first, when others are added to it. */
  private static <T> Collection<T> usual(Set<T> all, Function<T, Table> tableOf) {
    List<T> first = all.stream().filter(name -> tableOf.apply(name).since == 0).toList();
    return first.size() == 1 ? first : all;
  }
}
