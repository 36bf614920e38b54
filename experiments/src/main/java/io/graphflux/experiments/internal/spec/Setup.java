package io.graphflux.experiments.internal.spec;

import io.graphflux.graph.Relation;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.stream.Flow;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline at one point of the sweep.
 *
 * @param source the file with the swept values put in, for errors that only the graph shows
 * @param graph null if the events of a file start from an empty one
 */
public record Setup(
    Yaml source,
    Map<String, String> variables,
    @Nullable GraphSpec graph,
    Plan plan,
    Flow flow,
    Pace pace,
    List<WorkerSpec> workers,
    @Nullable EventSpec events) {
  static final List<String> PARTS =
      List.of("graph", "plan", "flow", "trainer", "workers", "events");

  static Setup read(Yaml root, Map<String, String> variables) {
    EventSpec events = root.get("events").isPresent() ? EventSpec.read(root.get("events")) : null;
    boolean hasFile = events != null && events.file() != null;
    GraphSpec graph =
        hasFile && !root.get("graph").isPresent() ? null : GraphSpec.read(root.get("graph"));
    Plan plan = plan(root.get("plan"));
    Pace pace = Pace.read(root.get("trainer"));
    if (events != null) {
      if (pace instanceof Pace.Model) {
        throw root.get("events").error("events need a trainer whose pace is not model.");
      }
      if (!hasFile && root.get("graph").get("store").isPresent()) {
        throw root.get("events").error("events need a generated graph, or a file to come from.");
      }
      plan =
          plan.spec().has(PlanKey.LINKS) || (hasFile && plan.spec().has(PlanKey.NODE_TYPE))
              ? plan
              : plan.with(PlanKey.LINKS, Relation.DEFAULT.toString());
    }
    return new Setup(
        root,
        variables,
        graph,
        plan,
        flow(root.get("flow")),
        pace,
        WorkerSpec.read(root.get("workers")),
        events);
  }

  /** Key by key first, so that an error has its key's line. */
  private static Plan plan(Yaml plan) {
    Map<String, Object> keys = new LinkedHashMap<>();
    plan.map()
        .forEach(
            (key, value) -> {
              Object plain = value.plain();
              value.check(() -> Plan.read(Json.of(Json.tree(Map.of(key, plain)))));
              keys.put(key, plain);
            });
    return plan.check(() -> Plan.read(Json.of(Json.tree(keys))));
  }

  private static Flow flow(Yaml flow) {
    flow.allowOnly("threads", "memory");
    Flow defaults = Flow.defaults();
    return defaults
        .threads(flow.get("threads").whole(defaults.threads(), 1, 1024))
        .memory(
            flow.get("memory").isPresent()
                ? WorkerSpec.size(flow.get("memory"))
                : defaults.memory());
  }
}
