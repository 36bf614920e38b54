package io.graphflux.device;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import io.graphflux.device.internal.TensorKernels;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Joins a batch's node types into one and its relations into one, each after the other. */
final class Homogeneous {
  private Homogeneous() {}

  static TensorGraph of(TensorGraph graph) {
    Map<String, Integer> offsets = new LinkedHashMap<>();
    int count = 0;
    for (Map.Entry<String, TensorGraph.Nodes> type : graph.nodes().entrySet()) {
      offsets.put(type.getKey(), count);
      count = Math.addExact(count, type.getValue().count());
    }
    List<TensorGraph.Nodes> types = List.copyOf(graph.nodes().values());
    NDArray beside = types.get(0).columns().get(Names.NODE_ID);
    TensorFrame columns =
        join(types.stream().map(TensorGraph.Nodes::columns).toList())
            .with(
                "node_type",
                numbered(beside, types.stream().mapToLong(TensorGraph.Nodes::count).toArray()));
    boolean oneType = types.size() == 1;
    TensorGraph.Nodes nodes =
        new TensorGraph.Nodes(
            count,
            count,
            oneType ? types.get(0).perHop() : new int[] {count},
            columns,
            oneType ? types.get(0).ptr() : null);
    boolean layered = graph.layered() && oneType && graph.edges().size() == 1;
    return new TensorGraph(
        Map.of(Graph.DEFAULT_TYPE, nodes),
        Map.of(Relation.DEFAULT, edges(graph, offsets, count, beside, layered)),
        graph.seeds(),
        graph.links().stream().map(each -> links(each, offsets)).toList(),
        graph.extras(),
        layered,
        offsets);
  }

  private static TensorGraph.Edges edges(
      TensorGraph graph, Map<String, Integer> offsets, int nodes, NDArray beside, boolean layered) {
    List<DeviceIndex> sources = new ArrayList<>();
    List<DeviceIndex> destinations = new ArrayList<>();
    graph
        .edges()
        .forEach(
            (relation, edges) -> {
              sources.add(
                  edges.ends().get().sources().add(requireNonNull(offsets.get(relation.source()))));
              destinations.add(
                  edges
                      .ends()
                      .get()
                      .destinations()
                      .add(requireNonNull(offsets.get(relation.destination()))));
            });
    DeviceIndex none = new DeviceIndex(Torch.head(beside, beside, 0), nodes, true);
    DeviceEdges ends = new DeviceEdges(none.cat(sources), none.cat(destinations), true, null);
    List<TensorGraph.Edges> relations = List.copyOf(graph.edges().values());
    return new TensorGraph.Edges(
        Lazy.of(() -> ends),
        layered ? relations.get(0).perHop() : new int[0],
        join(relations.stream().map(TensorGraph.Edges::columns).toList())
            .with(
                "edge_type",
                numbered(beside, sources.stream().mapToLong(DeviceIndex::length).toArray())));
  }

  private static TensorGraph.Links links(TensorGraph.Links links, Map<String, Integer> offsets) {
    int source = offsets.getOrDefault(links.sourceType(), 0);
    int destination = offsets.getOrDefault(links.destinationType(), 0);
    TensorFrame shifted =
        links
            .fields()
            .map(
                (name, field) ->
                    switch (name) {
                      case Names.EDGE_LABEL -> field;
                      case Names.EDGE_LABEL_INDEX ->
                          Torch.of("shift_rows", field).run(source, destination);
                      default ->
                          TensorKernels.INSTANCE.combine(
                              field,
                              1,
                              null,
                              0,
                              name.equals(Names.SRC_INDEX) ? source : destination,
                              TensorKernels.INSTANCE.isWide(field));
                    });
    return new TensorGraph.Links(shifted, links.owner(), Graph.DEFAULT_TYPE, Graph.DEFAULT_TYPE);
  }

  /** The columns that all frames have, with one type and shape of row. */
  private static TensorFrame join(List<TensorFrame> frames) {
    Map<String, Lazy<NDArray>> joined = new LinkedHashMap<>();
    for (String name : frames.isEmpty() ? Set.<String>of() : frames.get(0).columns().keySet()) {
      if (frames.stream().allMatch(frame -> frame.columns().containsKey(name))) {
        List<NDArray> parts = frames.stream().map(frame -> frame.get(name)).toList();
        if (parts.stream()
                .map(part -> List.of(part.getDataType(), part.getShape().slice(1)))
                .distinct()
                .count()
            == 1) {
          joined.put(name, Lazy.of(() -> TensorKernels.INSTANCE.cat(parts)));
        }
      }
    }
    return new TensorFrame(joined);
  }

  /** So many of 0, then of 1, and so on. */
  private static Lazy<NDArray> numbered(NDArray beside, long[] counts) {
    return Lazy.of(
        () ->
            TensorKernels.INSTANCE.cat(
                IntStream.range(0, Math.max(1, counts.length))
                    .mapToObj(
                        number ->
                            Torch.of("repeat", beside)
                                .run(number < counts.length ? counts[number] : 0, number))
                    .toList()));
  }
}
