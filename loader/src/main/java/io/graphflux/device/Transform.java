package io.graphflux.device;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.DataType;
import io.graphflux.device.internal.TensorKernels;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.index.internal.ColumnKernels;
import io.graphflux.internal.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A function from a {@link DeviceBatch} to another view of the same batch, in which columns follow
 * their rows. It runs on the batch's device, and reads nothing back. As a stage of a {@code Flux},
 * as in {@code flux.map(transform)}, it closes the batch if it fails.
 *
 * <p>The sampler's edges are grouped and counted by hop, so trimming takes only views and the CSC
 * needs no sort. Only {@link #toLocal}, and the CSC or CSR of edges that are not grouped by that
 * end, sort; the latter once.
 */
public final class Transform implements Function<DeviceBatch, DeviceBatch> {
  private final UnaryOperator<DeviceBatch> step;

  private Transform(UnaryOperator<DeviceBatch> step) {
    this.step = batch -> requireNonNull(step.apply(batch), "The transform returned null");
  }

  /**
   * A transform of your own, which can add columns with {@link DeviceBatch#withNodes} and {@link
   * DeviceBatch#withEdges}.
   */
  public static Transform of(UnaryOperator<DeviceBatch> step) {
    return new Transform(step);
  }

  /** This step, and then another. */
  public Transform then(Transform next) {
    return new Transform(batch -> next.step.apply(step.apply(batch)));
  }

  @Override
  public DeviceBatch apply(DeviceBatch batch) {
    try {
      return batch.read(() -> step.apply(batch));
    } catch (RuntimeException | Error e) {
      batch.close();
      throw e;
    }
  }

  /** Makes int64 of the ids and indices, which cross to the device as int32. */
  public static Transform widenIds() {
    UnaryOperator<NDArray> widen =
        ids ->
            ids.getDataType() == DataType.INT32 ? TensorKernels.INSTANCE.convert(ids, true) : ids;
    BiFunction<String, NDArray, NDArray> ifIds =
        (name, column) ->
            Names.isBatchField(name) && !name.equals(Names.EDGE_LABEL)
                ? widen.apply(column)
                : column;
    return ofGraph(
        graph ->
            graph
                .mapNodes(
                    (type, nodes) ->
                        new TensorGraph.Nodes(
                            nodes.count(),
                            nodes.targets(),
                            nodes.perHop(),
                            nodes.columns().map(ifIds),
                            nodes.ptr() == null ? null : nodes.ptr().map(widen)))
                .mapEdges(
                    (relation, edges) ->
                        new TensorGraph.Edges(
                            edges
                                .ends()
                                .map(ends -> ends.map(index -> index.to(ElementType.INT64))),
                            edges.perHop(),
                            edges.columns()))
                .withSeeds(
                    graph.seeds(),
                    graph.links().stream()
                        .map(each -> each.with(each.fields().map(ifIds)))
                        .toList()));
  }

  /** Makes float32 of every float16 column. One of bfloat16 is widened as it reaches the device. */
  public static Transform widenFeatures() {
    BiFunction<String, NDArray, NDArray> widen =
        (name, column) ->
            column.getDataType() == DataType.FLOAT16
                ? Torch.of("convert", column).run(Torch.FLOAT32)
                : column;
    return ofGraph(
        graph ->
            graph
                .mapNodes((type, nodes) -> nodes.with(nodes.columns().map(widen)))
                .mapEdges((relation, edges) -> edges.with(edges.columns().map(widen)))
                .withSeeds(graph.seeds().map(widen), graph.links()));
  }

  /** Turns every edge round, and names its relation as a plan that follows out-edges would. */
  public static Transform flip() {
    return ofGraph(EdgeTransforms::flip);
  }

  /** Groups each relation's edges and their columns by destination, and computes its CSC. */
  public static Transform sortByDestination() {
    return ofGraph(
        graph -> graph.mapEdges((relation, edges) -> EdgeTransforms.sortByDestination(edges)));
  }

  /** Groups them by source, and computes the CSR. */
  public static Transform sortBySource() {
    return ofGraph(
        graph -> {
          TensorGraph sorted =
              graph.mapEdges(
                  (relation, edges) ->
                      EdgeTransforms.flip(
                          EdgeTransforms.sortByDestination(EdgeTransforms.flip(edges))));
          return sorted.withEdges(sorted.edges(), false);
        });
  }

  /** Replaces the node ids in a column of the seeds by their {@link DeviceBatch#localIndices}. */
  public static Transform toLocal(String seedColumn, String type) {
    return of(
        batch -> {
          NDArray local = batch.localIndices(type, batch.seeds(seedColumn));
          TensorGraph graph = batch.graph();
          return batch.with(
              graph.withSeeds(graph.seeds().with(seedColumn, Lazy.of(() -> local)), graph.links()));
        });
  }

  /**
   * As PyG's {@code trim_to_layer}: without the nodes and edges of the outermost {@code layer}
   * hops.
   *
   * <p>Whole graphs and induced or bidirectional batches cannot be trimmed, nor a batch that was
   * flipped, sorted by source or joined from several types or relations. A batch of your own
   * sampler can, if its edges are ordered by hop as its counts say; {@link #selfLoops} then first
   * groups them by destination.
   */
  public static Transform trimToLayer(int layer) {
    return ofGraph(graph -> LayerTrimming.trim(graph, layer));
  }

  /**
   * Adds the node columns {@code in_degree} and {@code out_degree}, which count the edges of all
   * relations that the batch has at this point.
   */
  public static Transform degrees() {
    return ofGraph(
        graph ->
            graph.mapNodes(
                (type, nodes) ->
                    nodes.with(
                        nodes
                            .columns()
                            .with(
                                "in_degree",
                                degrees(
                                    graph, type, Relation::destination, DeviceEdges::destinations))
                            .with(
                                "out_degree",
                                degrees(graph, type, Relation::source, DeviceEdges::sources)))));
  }

  private static Lazy<NDArray> degrees(
      TensorGraph graph,
      String type,
      Function<Relation, String> typeAtEnd,
      Function<DeviceEdges, DeviceIndex> end) {
    return Lazy.of(
        () -> {
          NDArray ids = graph.nodes(type).columns().get(Names.NODE_ID);
          List<NDArray> ends = new ArrayList<>(List.of(Torch.head(ids, ids, 0)));
          graph
              .edges()
              .forEach(
                  (relation, edges) -> {
                    if (typeAtEnd.apply(relation).equals(type)) {
                      ends.add(end.apply(edges.ends().get()).values());
                    }
                  });
          return Torch.of("degrees", TensorKernels.INSTANCE.cat(ends))
              .run(graph.nodes(type).count());
        });
  }

  /**
   * Adds each relation's {@link DeviceEdges#symmetricNorm} as the edge column {@code norm}. It
   * counts the edges from before any trim, unless {@link #selfLoops} or {@link #toHomogeneous} came
   * after that trim, so put those first.
   */
  public static Transform symmetricNorm() {
    return ofGraph(
        graph ->
            graph.mapEdges(
                (relation, edges) ->
                    edges.with(
                        edges
                            .columns()
                            .with("norm", edges.ends().map(DeviceEdges::symmetricNorm)))));
  }

  /**
   * Adds a loop at every node, in each relation within one type, whether or not it has one. Its
   * {@code e_id} is -1, and its other columns are 1. Grouped edges stay grouped, with the loop
   * last.
   */
  public static Transform selfLoops() {
    return ofGraph(
        graph ->
            graph.mapEdges(
                (relation, edges) ->
                    relation.source().equals(relation.destination())
                        ? EdgeTransforms.addLoops(
                            graph.layered() ? EdgeTransforms.sortByDestination(edges) : edges,
                            graph.nodes(relation.source()))
                        : edges));
  }

  /**
   * Joins all node types into {@code node} and all relations into {@code node:edge:node}, in their
   * order, with {@link DeviceBatch#offset}s added to all indices. Columns stay where all types have
   * them alike, and {@code node_type} and {@code edge_type} number the types from 0.
   */
  public static Transform toHomogeneous() {
    return ofGraph(Homogeneous::of);
  }

  /**
   * Adds a node column from a table on the batch's device, which has a row for each node of the
   * graph.
   */
  public static Transform gather(String type, String name, NDArray table) {
    return of(batch -> checkTable(batch, type, name, table))
        .then(gather(type, name, ids -> Torch.select(table, ids)));
  }

  /** From the ids on the host, since a GPU does not recover from a row that is not there. */
  private static DeviceBatch checkTable(
      DeviceBatch batch, String type, String name, NDArray table) {
    long rows = table.getShape().dimension() == 0 ? 0 : table.size(0);
    for (String loaded :
        batch.graph().offsets().isEmpty() ? List.of(type) : batch.batch().nodeTypes()) {
      Column ids = batch.batch().nodes(loaded).column(Names.NODE_ID);
      long largest = ids.length() == 0 ? -1 : ColumnKernels.INSTANCE.extent(ids).max();
      if (largest >= rows) {
        throw new IllegalArgumentException(
            "The table for "
                + Messages.quote(name)
                + " has the shape "
                + table.getShape()
                + ", and so no row for node "
                + largest
                + ". Give it a row for each node of the graph.");
      }
    }
    return batch;
  }

  /** Adds a node column from any table of your own: a function from {@code n_id} to their rows. */
  public static Transform gather(String type, String name, UnaryOperator<NDArray> rowsOf) {
    return of(batch -> batch.withNodes(type, name, rowsOf.apply(batch.nodes(type, Names.NODE_ID))));
  }

  private static Transform ofGraph(UnaryOperator<TensorGraph> change) {
    return of(batch -> batch.with(change.apply(batch.graph())));
  }
}
