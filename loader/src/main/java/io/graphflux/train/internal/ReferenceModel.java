package io.graphflux.train.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import io.graphflux.device.DeviceBatch;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import io.graphflux.nn.Aggregation;
import io.graphflux.nn.Dense;
import io.graphflux.nn.Gnn;
import io.graphflux.nn.NodeEmbedding;
import io.graphflux.sample.Direction;
import io.graphflux.sample.internal.plan.PlanKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Gnn} and what its task needs around it. A node's classes are its last layer's outputs, a
 * link's score is the dot product of its ends', an edge's classes come from its ends and its own
 * features, and a graph's classes are a map of their sum.
 */
final class ReferenceModel implements AutoCloseable {
  private final NDManager manager;
  private final Map<String, NodeEmbedding> embeddings = new TreeMap<>();
  private final Gnn gnn;
  private final @Nullable Dense joint;
  private final @Nullable Dense head;
  private ModelSpec spec;

  /** Its weights are drawn by the plan's seed, in a child of {@code parent}. */
  static ReferenceModel drawn(ModelSpec spec, float dropout, NDManager parent) {
    if (leastWeights(spec) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The model would have more than 2^31 weights. Lower --hidden or --layers, or give each"
              + " node type an x.");
    }
    Torch.engine().setRandomSeed(Long.hashCode(spec.plan().spec().get(PlanKey.SEED)));
    return new ReferenceModel(spec, dropout, parent);
  }

  ReferenceModel(ModelSpec spec, float dropout, NDManager parent) {
    this.spec = spec;
    manager = parent.newSubManager();
    spec.inputs()
        .forEach(
            (type, input) -> {
              if (input.embedded() > 0) {
                embeddings.put(type, new NodeEmbedding(manager, input.embedded(), spec.hidden()));
              }
            });
    gnn =
        Gnn.of(
            manager,
            spec.kind(),
            dropout,
            spec.inputWidths(),
            spec.relations(),
            spec.layerWidths());
    joint =
        spec.task() == Task.EDGE
            ? new Dense(manager, 2 * spec.hidden() + spec.edgeFeatures(), spec.hidden())
            : null;
    head = hasHead(spec) ? new Dense(manager, spec.hidden(), spec.classes()) : null;
  }

  private static boolean hasHead(ModelSpec spec) {
    return spec.task() == Task.GRAPH || spec.task() == Task.EDGE;
  }

  /** The numbers in such a model's matrices, which is known before any is made. */
  static double leastWeights(ModelSpec spec) {
    double weights =
        spec.inputs().values().stream()
            .mapToDouble(input -> (double) input.embedded() * spec.hidden())
            .sum();
    Set<String> reached =
        spec.relations().stream().map(Relation::destination).collect(Collectors.toSet());
    Map<String, Integer> widths = spec.inputWidths();
    for (int width : spec.layerWidths()) {
      for (Relation relation : spec.relations()) {
        double source = Messages.named(widths, relation.source(), "input of");
        double own = Messages.named(widths, relation.destination(), "input of");
        weights +=
            switch (spec.kind()) {
              case SAGE -> (source + own) * width;
              case GCN, GAT -> source * width;
              case GIN -> (source + width) * width + (source == own ? 0 : source * own);
            };
      }
      for (Map.Entry<String, Integer> type : widths.entrySet()) {
        weights += reached.contains(type.getKey()) ? 0 : (double) type.getValue() * width;
        type.setValue(width);
      }
    }
    weights +=
        spec.task() == Task.EDGE ? (2.0 * spec.hidden() + spec.edgeFeatures()) * spec.hidden() : 0;
    return weights + (hasHead(spec) ? (double) spec.hidden() * spec.classes() : 0);
  }

  ModelSpec spec() {
    return spec;
  }

  /** Takes a spec that has the same weights, and says what it learns from now on. */
  void learnAs(ModelSpec other) {
    spec = other;
  }

  /** A copy for a spec that differs only by more learnt vectors. The new ones are zeros. */
  ReferenceModel grown(ModelSpec larger, float dropout) {
    ReferenceModel copy = drawn(larger, dropout, manager.getParentManager());
    copy(weights(), copy.weights());
    return copy;
  }

  /** Overwrites each tensor with its counterpart, and any further rows with zeros. */
  static void copy(List<NDArray> from, List<NDArray> to) {
    for (int i = 0; i < from.size(); i++) {
      Torch.of("overwrite", from.get(i), to.get(i)).run().close();
    }
  }

  @Override
  public void close() {
    manager.close();
  }

  Block[] blocks() {
    return Stream.of(
            embeddings.values().stream(),
            Stream.of(gnn),
            Stream.ofNullable(joint),
            Stream.ofNullable(head))
        .<Block>flatMap(blocks -> blocks)
        .toArray(Block[]::new);
  }

  /** In an order that the spec fixes. */
  List<NDArray> weights() {
    return Arrays.stream(blocks())
        .flatMap(block -> block.getParameters().values().stream())
        .map(Parameter::getArray)
        .toList();
  }

  /** Logits: a row of classes for each seed, or one number for each pair of a link batch. */
  NDArray logits(DeviceBatch batch, boolean training) {
    return logits(batch, null, training);
  }

  /** The same, where {@code edgeFeatures} may stand for the seeds' own. */
  NDArray logits(DeviceBatch batch, @Nullable Column edgeFeatures, boolean training) {
    Map<String, NDArray> states = gnn.forward(inputs(batch), batch, training);
    return switch (spec.task()) {
      case NODE -> ofSeeds(states, batch);
      case LINK -> ofEnds(states, batch, 0).mul(ofEnds(states, batch, 1)).sum(new int[] {1});
      case EDGE -> {
        NDArray edges = ofEdges(states, batch, edgeFeatures);
        yield requireNonNull(head).forward(Activation.relu(requireNonNull(joint).forward(edges)));
      }
      case GRAPH -> requireNonNull(head).forward(pooled(states, batch));
    };
  }

  /**
   * In training on a subgraph that is not trimmed, a row of classes for each node of the seeds'
   * type.
   */
  NDArray logitsOfNodes(DeviceBatch batch) {
    return requireNonNull(gnn.forward(inputs(batch), batch, true).get(spec.target()));
  }

  /**
   * For each seed: a node's state before the last layer, a link's two ends, or a graph's pooled
   * states.
   */
  NDArray embed(DeviceBatch batch) {
    if (spec.task() == Task.NODE) {
      return ofSeeds(gnn.hidden(inputs(batch), batch), batch);
    }
    Map<String, NDArray> states = gnn.forward(inputs(batch), batch, false);
    if (spec.task() == Task.GRAPH) {
      return pooled(states, batch);
    }
    int source = spec.plan().spec().get(PlanKey.DIRECTION) == Direction.OUT ? 1 : 0;
    return ofEnds(states, batch, source).concat(ofEnds(states, batch, 1 - source), 1);
  }

  /** Any negatives come after the seeds, and are left out. */
  private NDArray ofEdges(Map<String, NDArray> states, DeviceBatch batch, @Nullable Column given) {
    NDArray pairs = ofEnds(states, batch, 0).concat(ofEnds(states, batch, 1), 1);
    NDArray ends = Torch.head(pairs, pairs, batch.batch().seeds().length());
    if (spec.edgeFeatures() == 0) {
      return ends;
    }
    NDArray features =
        given == null
            ? batch.seeds(Names.EDGE_FEATURES)
            : batch
                .manager()
                .create(given.toFloatArray(), new Shape(given.length(), spec.edgeFeatures()));
    return ends.concat(Torch.matrix(features), 1);
  }

  private Map<String, NDArray> inputs(DeviceBatch batch) {
    Map<String, NDArray> inputs = new HashMap<>();
    spec.inputs()
        .forEach(
            (type, input) -> {
              NodeEmbedding embedding = embeddings.get(type);
              if (embedding != null) {
                inputs.put(
                    type,
                    vectors(embedding, (int) input.embedded(), batch.nodes(type, Names.NODE_ID)));
              } else if (input.features() > 0) {
                inputs.put(type, Torch.matrix(batch.nodes(type, Names.FEATURES)));
              } else {
                inputs.put(type, batch.manager().ones(new Shape(batch.numNodes(type), 1)));
              }
            });
    return inputs;
  }

  /** A node that came after the model last grew has zeros, as it will when it first learns. */
  private static NDArray vectors(NodeEmbedding embedding, int count, NDArray nodeIds) {
    NDArray isKnown = nodeIds.lt(count).toType(DataType.FLOAT32, false);
    return embedding.forward(nodeIds.minimum(count - 1)).mul(isKnown.expandDims(1));
  }

  private NDArray ofSeeds(Map<String, NDArray> states, DeviceBatch batch) {
    NDArray all = requireNonNull(states.get(spec.target()));
    return Torch.head(all, all, batch.batch().seeds().length());
  }

  private NDArray ofEnds(Map<String, NDArray> states, DeviceBatch batch, int row) {
    Relation relation = spec.linksInBatches();
    return Torch.select(
        requireNonNull(states.get(row == 0 ? relation.source() : relation.destination())),
        Torch.of("unstack", batch.links(Names.EDGE_LABEL_INDEX)).runAll().get(row));
  }

  private static NDArray pooled(Map<String, NDArray> states, DeviceBatch batch) {
    return states.entrySet().stream()
        .map(
            type ->
                Aggregation.SUM.pool(
                    Activation.relu(type.getValue()), batch.batchIndex(type.getKey())))
        .reduce(NDArray::add)
        .orElseThrow();
  }
}
