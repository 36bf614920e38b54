package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Batch;
import io.graphflux.device.internal.Torch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.gpu.internal.DeviceSample;
import io.graphflux.graph.Relation;
import io.graphflux.graph.internal.Names;
import io.graphflux.index.internal.IndexState;
import io.graphflux.internal.Messages;
import io.graphflux.sample.internal.block.Scope;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A batch as DJL tensors on a device, each made when it is first asked for. On the CPU they view
 * the batch's block, and on a GPU its one copy there, except that DJL lacks bfloat16 and int16,
 * which become float32 and int32. Methods that name no type are for a homogeneous graph. A {@link
 * Transform} gives another view of the same batch, and closing any view closes all.
 *
 * <p>The tensors belong to {@link #manager}, as does the result of any method called on one. They
 * close with the batch, before its block is reused, and then throw {@link IllegalStateException}.
 * So finish a backward pass before the batch closes. In DJL a result belongs to the manager of the
 * array whose method made it: {@code x.mul(w)} closes with the batch, and {@code w.mul(x)} stays
 * with {@code w}. To keep a tensor, attach its {@code duplicate()} to another manager. <b>A slice
 * or reshape that is moved to another manager is the caller's risk:</b> it still views the block,
 * and later gives another batch's data or crashes the JVM.
 *
 * <p>An instance is for one thread at a time, and its batch must not be closed by another while
 * that one computes.
 */
public final class DeviceBatch implements AutoCloseable {
  private final BatchTensors upload;
  private final TensorGraph graph;

  private DeviceBatch(BatchTensors upload, TensorGraph graph) {
    this.upload = upload;
    this.graph = graph;
  }

  /**
   * Makes a batch's tensors in a new child of {@code parent}, on that manager's device. Closing
   * either batch closes both.
   */
  public static DeviceBatch of(Batch batch, NDManager parent) {
    return of(
        batch,
        Transfer.gpuOf(parent).map(gpu -> DeviceSample.upload(gpu, batch.sample())).orElse(null),
        parent);
  }

  /** With its copy on the manager's GPU, if that has one. */
  static DeviceBatch of(Batch batch, @Nullable DeviceSample onDevice, NDManager parent) {
    BatchTensors upload = new BatchTensors(batch, onDevice, parent);
    return new DeviceBatch(upload, upload.describe());
  }

  /** The batch that {@link #toInputs} gave a block as its inputs. */
  public static DeviceBatch from(NDList inputs) {
    if (inputs instanceof Inputs carrier) {
      return carrier.batch;
    }
    throw new IllegalArgumentException(
        "This block takes the list that DeviceBatch.toInputs() gives, on the batch's own device.");
  }

  /**
   * The batch on the host, with every column, for its seed counts and its text. Reading a column
   * that a GPU caches copies it back and waits for the device. After the second such read the GPU
   * stops caching that column, and it comes with the batches.
   */
  public Batch batch() {
    return upload.batch();
  }

  /** The manager of its tensors, which closes with the batch. */
  public NDManager manager() {
    return upload.manager();
  }

  public List<String> nodeTypes() {
    return List.copyOf(graph.nodes().keySet());
  }

  public List<Relation> relations() {
    return List.copyOf(graph.edges().keySet());
  }

  public int numNodes(String type) {
    return graph.nodes(type).count();
  }

  /** In a {@link #block}, how many of a type's first nodes its layer computes for; else all. */
  public int numTargets(String type) {
    return graph.nodes(type).targets();
  }

  public NDArray nodes(String column) {
    return nodes(onlyType(), column);
  }

  /** A node column, {@code n_id} or {@code batch}, with a row for each node. */
  public NDArray nodes(String type, String column) {
    return column(graph.nodes(type).columns(), Scope.NODES, type, column);
  }

  public NDArray edges(String column) {
    return edges(onlyRelation(), column);
  }

  /** An edge column, or {@code e_id}, with a row for each edge. */
  public NDArray edges(Relation relation, String column) {
    return column(graph.edges(relation).columns(), Scope.EDGES, relation.toString(), column);
  }

  /** A column with a row for each seed, such as {@code input_id}. */
  public NDArray seeds(String column) {
    return column(graph.seeds(), Scope.SEEDS, "", column);
  }

  /**
   * A field of a link batch: {@code edge_label_index}, {@code edge_label}, {@code src_index},
   * {@code dst_pos_index} or {@code dst_neg_index}.
   */
  public NDArray links(String field) {
    if (graph.links().size() > 1) {
      throw new IllegalArgumentException("The plan's links are of several relations. Name one.");
    }
    return linkField(graph.links().stream(), field);
  }

  /**
   * That of one relation, as the batch named it before any transform, where the links are of
   * several.
   */
  public NDArray links(Relation relation, String field) {
    return linkField(
        graph.links().stream().filter(each -> each.owner().equals(relation.toString())), field);
  }

  private NDArray linkField(Stream<TensorGraph.Links> links, String field) {
    Map<String, Lazy<NDArray>> fields =
        links.findFirst().map(each -> each.fields().columns()).orElse(Map.of());
    return read(() -> Messages.named(fields, field, "link field").get());
  }

  /** An array that a sampler of your own passed through. */
  public NDArray extra(String name) {
    return column(graph.extras(), Scope.EXTRAS, "", name);
  }

  public NDArray edgeIndex() {
    return edgeIndex(onlyRelation());
  }

  /** int32, unless it was widened, of shape (2, edges): row 0 sends to row 1. */
  public NDArray edgeIndex(Relation relation) {
    return read(() -> adjacency(relation).edgeIndex());
  }

  public DeviceEdges adjacency() {
    return adjacency(onlyRelation());
  }

  /** A relation's edges with all that is known of them, which is what layers take. */
  public DeviceEdges adjacency(Relation relation) {
    return read(graph.edges(relation).ends()::get);
  }

  public DeviceIndex batchIndex() {
    return batchIndex(onlyType());
  }

  /**
   * The node field {@code batch}, to pool by. For whole graphs it is sorted, and its indptr is
   * {@code ptr}.
   */
  public DeviceIndex batchIndex(String type) {
    Lazy<NDArray> ptr = graph.nodes(type).ptr();
    return new DeviceIndex(
        new IndexState<>(
            nodes(type, Names.BATCH),
            batch().seeds().length(),
            ptr != null,
            ptr == null ? null : read(ptr::get),
            List.of()));
  }

  /**
   * For node ids in a tensor of any shape, the position of each one's first copy among the nodes,
   * or -1.
   */
  public NDArray localIndices(String type, NDArray nodeIds) {
    if (!nodeIds.getDataType().isInteger()) {
      throw new IllegalArgumentException(
          "Node ids are integers, not " + nodeIds.getDataType() + ".");
    }
    return Torch.of("find", nodes(type, Names.NODE_ID), nodeIds).run();
  }

  /**
   * After {@link Transform#toHomogeneous}, where the nodes of one of the batch's own types start.
   */
  public int offset(String type) {
    return Messages.named(graph.offsets(), type, "joined node type");
  }

  /** The number of hops that can be trimmed off. It is 0 where the edges do not lie in layers. */
  public int hops() {
    return LayerTrimming.hops(graph);
  }

  /**
   * What layer {@code layer}, from 0, of a model with a layer for each hop works on: the batch
   * trimmed to that layer, in which only the nodes that the next layer needs are {@link #numTargets
   * targets}, and the destinations of its {@link #adjacency}.
   */
  public DeviceBatch block(int layer) {
    return with(LayerTrimming.block(graph, layer));
  }

  /** With a node column added or replaced. The tensor stays with its own manager. */
  public DeviceBatch withNodes(String type, String name, NDArray column) {
    checkRows(column, numNodes(type), name);
    return with(
        graph.mapNodes(
            (each, nodes) ->
                each.equals(type) ? nodes.with(nodes.columns().with(name, adopt(column))) : nodes));
  }

  /** With an edge column added or replaced. The tensor stays with its own manager. */
  public DeviceBatch withEdges(Relation relation, String name, NDArray column) {
    checkRows(column, adjacency(relation).edgeCount(), name);
    return with(
        graph.mapEdges(
            (each, edges) ->
                each.equals(relation)
                    ? edges.with(edges.columns().with(name, adopt(column)))
                    : edges));
  }

  /**
   * The inputs for a DJL block, which gets the batch back with {@link #from}. They are each type's
   * {@code n_id}.
   */
  public NDList toInputs() {
    return new Inputs(this);
  }

  /** Closes the tensors, and the batch. */
  @Override
  public void close() {
    batch().close();
  }

  TensorGraph graph() {
    return graph;
  }

  DeviceBatch with(TensorGraph changed) {
    return new DeviceBatch(upload, changed);
  }

  /** Keeps the block while tensors are made of it. */
  <T> T read(Supplier<T> maker) {
    return batch().sample().lifetime().pinned(maker);
  }

  /** A view in this batch's manager, so that what is computed from it closes with the batch. */
  private Lazy<NDArray> adopt(NDArray column) {
    NDArray view = Torch.head(nodes(nodeTypes().get(0), Names.NODE_ID), column, column.size(0));
    return Lazy.of(() -> view);
  }

  private NDArray column(TensorFrame frame, Scope scope, String owner, String name) {
    Column loaded = batch().sample().columns(scope, owner).get(name);
    if (!frame.columns().containsKey(name)
        && loaded != null
        && loaded.type().element() == ElementType.TEXT) {
      throw Transfer.textIsNoTensor();
    }
    return read(() -> frame.get(name));
  }

  private static void checkRows(NDArray column, long rows, String name) {
    if (column.getShape().dimension() == 0 || column.size(0) != rows) {
      throw new IllegalArgumentException(
          "Column "
              + Messages.quote(name)
              + " has the shape "
              + column.getShape()
              + ", but should have "
              + rows
              + " rows.");
    }
  }

  private String onlyType() {
    return Messages.only(graph.nodes().keySet(), "node type");
  }

  private Relation onlyRelation() {
    return Messages.only(graph.edges().keySet(), "relation");
  }

  /** DJL hands a list from its dataset to its block as it is, so the list can carry the batch. */
  private static final class Inputs extends NDList {
    private static final long serialVersionUID = 1L;

    private final transient DeviceBatch batch;

    Inputs(DeviceBatch batch) {
      super(batch.nodeTypes().stream().map(type -> batch.nodes(type, Names.NODE_ID)).toList());
      this.batch = batch;
    }
  }
}
