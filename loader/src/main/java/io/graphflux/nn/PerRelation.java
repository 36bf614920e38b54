package io.graphflux.nn;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.Shape;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A layer for each relation, as PyG's {@code HeteroConv}. A node's new state is the sum over the
 * relations that end at its type. As a DJL block it takes {@link DeviceBatch#toInputs}, reads
 * {@code x}, and gives a tensor for each such type.
 */
public final class PerRelation extends WeightedBlock {
  private final Map<Relation, GraphLayer> layers =
      new TreeMap<>(Comparator.comparing(Relation::toString));

  public PerRelation(Map<Relation, ? extends GraphLayer> byRelation) {
    layers.putAll(byRelation);
    layers.forEach((relation, layer) -> addChildBlock("relation", layer));
  }

  /**
   * From each node type's states to those of the types that have a relation, in the order of their
   * names.
   */
  public Map<String, NDArray> forward(Map<String, NDArray> x, DeviceBatch batch) {
    return forward(Weights.OWN, x, batch);
  }

  Map<String, NDArray> forward(Weights weights, Map<String, NDArray> x, DeviceBatch batch) {
    Map<String, NDArray> next = new TreeMap<>();
    layers.forEach(
        (relation, layer) ->
            next.merge(
                relation.destination(),
                layer.forward(
                    weights,
                    Messages.named(x, relation.source(), "state of"),
                    Messages.named(x, relation.destination(), "state of"),
                    batch.adjacency(relation)),
                NDArray::add));
    return next;
  }

  /** Each type's {@code x}, as a matrix of float32. */
  static Map<String, NDArray> features(DeviceBatch batch, Stream<String> types) {
    return types
        .distinct()
        .collect(
            Collectors.toMap(
                type -> type, type -> Torch.matrix(batch.nodes(type, Names.FEATURES))));
  }

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    DeviceBatch batch = DeviceBatch.from(inputs);
    Stream<String> types =
        layers.keySet().stream()
            .flatMap(relation -> Stream.of(relation.source(), relation.destination()));
    return new NDList(forward(weights, features(batch, types), batch).values());
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    Map<String, Shape> byType = new TreeMap<>();
    layers.forEach(
        (relation, layer) ->
            byType.put(
                relation.destination(), layer.getOutputShapes(new Shape[] {new Shape(-1)})[0]));
    return byType.values().toArray(Shape[]::new);
  }
}
