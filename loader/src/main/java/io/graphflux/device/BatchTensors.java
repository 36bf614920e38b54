package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.DeviceSample;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.sample.internal.block.EdgeOrder;
import io.graphflux.sample.internal.block.HopOrder;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.sample.internal.block.SampleField;
import io.graphflux.sample.internal.block.Scope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Creates the tensors that view one batch's memory, or its copy on a GPU, and owns their manager.
 * It closes them before that memory is reused.
 */
final class BatchTensors {
  private final Batch batch;
  private final @Nullable DeviceSample onDevice;
  private final NDManager manager;
  private final List<NDArray> views = new ArrayList<>();

  BatchTensors(Batch batch, @Nullable DeviceSample onDevice, NDManager parent) {
    this.batch = batch;
    this.onDevice = onDevice;
    if (onDevice != null) {
      Transfer.handOver(onDevice, parent);
    }

    manager = parent.newSubManager();
    if (onDevice != null) {
      // A copy of a batch need never be closed, and its memory on the GPU must go all the same.
      manager.attachInternal("buffer", (AutoCloseable) this::close);
    }
    try {
      batch.sample().lifetime().beforeFree(this::close);
    } catch (IllegalStateException e) {
      close();
      throw e;
    }
  }

  Batch batch() {
    return batch;
  }

  NDManager manager() {
    return manager;
  }

  /** Each by itself too, since it may have been attached to another manager. */
  private void close() {
    views.forEach(NDArray::close);
    if (onDevice != null) {
      onDevice.close();
    }
    manager.close();
  }

  TensorGraph describe() {
    SampleBlock sample = batch.sample();
    Map<String, TensorGraph.Nodes> nodes = new LinkedHashMap<>();
    for (String type : batch.nodeTypes()) {
      int count = (int) batch.nodes(type).length();
      Column ptr = sample.columns(Scope.NODE_TYPE, type).get(Names.PTR);
      nodes.put(
          type,
          new TensorGraph.Nodes(
              count,
              count,
              batch.numSampledNodes(type),
              frame(batch.nodes(type).columns()),
              ptr == null ? null : tensor(ptr)));
    }
    Map<Relation, TensorGraph.Edges> edges = new LinkedHashMap<>();
    batch.relations().forEach(relation -> edges.put(relation, edges(relation)));
    EdgeOrder order = sample.schema().edgeOrder();
    boolean layered =
        order == EdgeOrder.HOP
            || (order == EdgeOrder.GIVEN
                && batch.relations().stream().allMatch(this::liesInLayers));
    return new TensorGraph(
        nodes,
        edges,
        frame(batch.seeds().columns()),
        links(sample),
        frame(batch.extras()),
        layered,
        Map.of());
  }

  private TensorGraph.Edges edges(Relation relation) {
    Column flat = batch.sample().column(Scope.RELATION, relation.toString(), Names.EDGE_INDEX);
    boolean isGrouped = batch.sample().schema().edgeOrder() != EdgeOrder.GIVEN;
    Lazy<DeviceEdges> ends =
        tensor(batch.edgeIndex(relation), flat)
            .map(
                edgeIndex ->
                    DeviceEdges.of(
                        edgeIndex,
                        batch.nodes(relation.source()).length(),
                        batch.nodes(relation.destination()).length(),
                        relation.source().equals(relation.destination()),
                        isGrouped || batch.destinations(relation).isSorted()));
    return new TensorGraph.Edges(
        ends, batch.numSampledEdges(relation), frame(batch.edges(relation).columns()));
  }

  private List<TensorGraph.Links> links(SampleBlock sample) {
    List<TensorGraph.Links> links = new ArrayList<>();
    String sourceType = "";
    for (SampleField field : sample.schema().fields()) {
      if (field.scope() == Scope.RELATION && field.name().equals(Names.EDGE_LABEL_INDEX)) {
        Relation relation = Relation.parse(field.owner());
        Map<String, Column> fields = new LinkedHashMap<>();
        fields.put(Names.EDGE_LABEL_INDEX, batch.edgeLabelIndex(relation));
        fields.put(Names.EDGE_LABEL, batch.edgeLabel(relation));
        links.add(
            new TensorGraph.Links(
                frame(fields), field.owner(), relation.source(), relation.destination()));
      } else if (field.scope() == Scope.NODE_TYPE && field.name().equals(Names.SRC_INDEX)) {
        sourceType = field.owner();
      } else if (field.scope() == Scope.NODE_TYPE && field.name().equals(Names.DST_POS_INDEX)) {
        Map<String, Column> fields = new LinkedHashMap<>();
        fields.put(Names.SRC_INDEX, batch.srcIndex());
        fields.put(Names.DST_POS_INDEX, batch.dstPosIndex());
        fields.put(Names.DST_NEG_INDEX, batch.dstNegIndex());
        links.add(new TensorGraph.Links(frame(fields), "", sourceType, field.owner()));
      }
    }
    return links;
  }

  /** Whether a user's own edges are as their counts by hop would have them. */
  private boolean liesInLayers(Relation relation) {
    SampleBlock sample = batch.sample();
    return sample.lifetime().pinned(() -> HopOrder.holds(sample, relation, false));
  }

  /** Text stays in the batch. */
  private TensorFrame frame(Map<String, Column> columns) {
    Map<String, Lazy<NDArray>> tensors = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> {
          if (column.type().element() != ElementType.TEXT) {
            tensors.put(name, tensor(column));
          }
        });
    return new TensorFrame(tensors);
  }

  private Lazy<NDArray> tensor(Column column) {
    return tensor(column, column);
  }

  /** {@code field} is the sample's own column with the same bytes. */
  private Lazy<NDArray> tensor(Column column, Column field) {
    return Lazy.of(
        () -> {
          NDArray view =
              column
                  .lifetime()
                  .pinned(
                      () ->
                          onDevice == null
                              ? Transfer.of(column, manager)
                              : Transfer.view(column, onDevice.address(field), manager));
          views.add(view);
          return view;
        });
  }
}
