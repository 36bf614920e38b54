package io.graphflux.nn;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.norm.Dropout;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Layers of one kind, one for each relation, with ReLU and dropout between them. A node type at
 * which no relation ends goes through linear maps instead. Where a batch's edges are ordered by
 * hop, each layer works only on the {@link DeviceBatch#block} that can still reach the seeds, and
 * the outputs are the seed nodes'; otherwise they are all nodes'.
 *
 * <p>As a DJL block it takes {@link DeviceBatch#toInputs}, reads {@code x}, and gives a tensor for
 * each node type, in the order of their names.
 */
public final class Gnn extends WeightedBlock {
  private final List<Level> levels = new ArrayList<>();
  private final Set<String> types;
  private final int outputs;
  private final float dropout;

  private record Level(PerRelation relations, Map<String, Dense> unreached) {}

  /**
   * For a homogeneous graph, with the widths of the input, of each hidden state and of the output.
   */
  public static Gnn of(
      NDManager manager, LayerKind kind, float dropout, int inputs, int... widths) {
    return new Gnn(
        manager,
        kind,
        dropout,
        Map.of(Graph.DEFAULT_TYPE, inputs),
        List.of(Relation.DEFAULT),
        widths);
  }

  /**
   * For any graph, with the width of each node type's input, and the relations as its batches name
   * them.
   */
  public static Gnn of(
      NDManager manager,
      LayerKind kind,
      float dropout,
      Map<String, Integer> inputs,
      Collection<Relation> relations,
      int... widths) {
    return new Gnn(manager, kind, dropout, inputs, relations, widths);
  }

  private Gnn(
      NDManager manager,
      LayerKind kind,
      float dropout,
      Map<String, Integer> inputs,
      Collection<Relation> relations,
      int[] widths) {
    if (widths.length == 0 || !(dropout >= 0 && dropout < 1)) {
      throw new IllegalArgumentException(
          "A model needs a layer, and a dropout of at least 0 and below 1.");
    }
    this.dropout = dropout;
    outputs = widths[widths.length - 1];
    Map<String, Integer> before = new TreeMap<>(inputs);
    types = before.keySet();
    for (int width : widths) {
      Map<Relation, GraphLayer> layers = new HashMap<>();
      for (Relation relation :
          relations.stream().sorted(Comparator.comparing(Relation::toString)).toList()) {
        layers.put(
            relation,
            kind.create(
                manager,
                Messages.named(before, relation.source(), "input of"),
                Messages.named(before, relation.destination(), "input of"),
                width,
                relation.source().equals(relation.destination())));
      }
      Map<String, Dense> unreached = new TreeMap<>();
      before.forEach(
          (type, input) -> {
            if (relations.stream().noneMatch(relation -> relation.destination().equals(type))) {
              unreached.put(type, addChildBlock("unreached", new Dense(manager, input, width)));
            }
          });
      levels.add(new Level(addChildBlock("layer", new PerRelation(layers)), unreached));
      before.replaceAll((type, input) -> width);
    }
  }

  public int layerCount() {
    return levels.size();
  }

  /** For a homogeneous graph. Dropout applies only in training. */
  public NDArray forward(NDArray x, DeviceBatch batch, boolean training) {
    String type = Messages.only(types, "node type");
    return requireNonNull(forward(Map.of(type, x), batch, training).get(type));
  }

  /** From each node type's input to its output. Dropout applies only in training. */
  public Map<String, NDArray> forward(Map<String, NDArray> x, DeviceBatch batch, boolean training) {
    return run(Weights.OWN, x, batch, training, levels.size());
  }

  /** The states that the last layer would be given. */
  @Internal
  public Map<String, NDArray> hidden(Map<String, NDArray> x, DeviceBatch batch) {
    return run(Weights.OWN, x, batch, false, levels.size() - 1);
  }

  /**
   * One layer alone, with its ReLU unless it is the last, for the seeds of a batch of one hop. Run
   * over all nodes, layer after layer, it gives what the whole model would at a fraction of the
   * cost; but a GCN layer then misses its neighbours' degrees.
   */
  public Map<String, NDArray> forwardLayer(int layer, Map<String, NDArray> x, DeviceBatch batch) {
    return step(
        Weights.OWN,
        Objects.checkIndex(layer, levels.size()),
        x,
        batch.block(batch.hops() - 1),
        false);
  }

  private Map<String, NDArray> run(
      Weights weights, Map<String, NDArray> x, DeviceBatch batch, boolean training, int layers) {
    Map<String, NDArray> state = x;
    for (int layer = 0; layer < layers; layer++) {
      int spareHops = batch.hops() - (levels.size() - layer);
      state =
          step(weights, layer, state, spareHops >= 0 ? batch.block(spareHops) : batch, training);
    }
    return state;
  }

  private Map<String, NDArray> step(
      Weights weights, int layer, Map<String, NDArray> x, DeviceBatch block, boolean training) {
    Level level = levels.get(layer);
    Map<String, NDArray> next = level.relations().forward(weights, x, block);
    level
        .unreached()
        .forEach(
            (type, map) ->
                next.put(
                    type,
                    map.forward(
                        weights,
                        Torch.head(
                            block.nodes(type, Names.NODE_ID),
                            Messages.named(x, type, "state of"),
                            block.numTargets(type)))));
    if (layer < levels.size() - 1) {
      next.replaceAll(
          (type, state) -> Dropout.dropout(Activation.relu(state), dropout, training).head());
    }
    return next;
  }

  @Override
  NDList compute(Weights weights, NDList inputs, boolean training) {
    DeviceBatch batch = DeviceBatch.from(inputs);
    return new NDList(
        run(weights, PerRelation.features(batch, types.stream()), batch, training, levels.size())
            .values());
  }

  @Override
  public Shape[] getOutputShapes(Shape[] shapes) {
    return types.stream().map(type -> new Shape(-1, outputs)).toArray(Shape[]::new);
  }
}
