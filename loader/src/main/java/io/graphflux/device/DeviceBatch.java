package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import io.graphflux.batch.Batch;
import io.graphflux.device.internal.Torch;
import io.graphflux.frame.Column;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Messages;
import io.graphflux.memory.internal.Lifetime;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A batch as DJL tensors on a device, each made when it is first asked for. On the CPU they view
 * the batch's block without a copy, except that DJL lacks bfloat16 and int16, which are copied to
 * float32 and int32. Methods that name no type are for a homogeneous graph.
 *
 * <p>The tensors belong to {@link #manager}, as does the result of any method called on one. They
 * close with the batch, before its block is reused, and then throw {@link IllegalStateException}.
 * So finish a backward pass before the batch closes. To keep a tensor, attach its {@code
 * duplicate()} to another manager. <b>A slice or reshape that is moved to another manager is the
 * caller's risk:</b> it still views the block, and later gives another batch's data or crashes the
 * JVM.
 *
 * <p>An instance is for one thread, and its batch must not be closed by another while that one
 * computes.
 */
public final class DeviceBatch implements AutoCloseable {
  private final Batch batch;
  private final NDManager manager;
  private final Map<Object, NDArray> made = new HashMap<>();

  private DeviceBatch(Batch batch, NDManager manager) {
    this.batch = batch;
    this.manager = manager;
  }

  /** Makes a batch's tensors in a new child of {@code parent}, on that manager's device. */
  public static DeviceBatch of(Batch batch, NDManager parent) {
    Lifetime lifetime = batch.sample().lifetime();
    DeviceBatch tensors = new DeviceBatch(batch, parent.newSubManager());
    try {
      lifetime.beforeFree(tensors::closeTensors);
    } catch (IllegalStateException e) {
      tensors.closeTensors();
      throw e;
    }
    return tensors;
  }

  /** Each by itself too, since it may have been attached to another manager. */
  private void closeTensors() {
    made.values().forEach(NDArray::close);
    manager.close();
  }

  /** The batch itself, for its counts and its text columns. */
  public Batch batch() {
    return batch;
  }

  public NDManager manager() {
    return manager;
  }

  public NDArray nodes(String column) {
    return tensor(batch.nodes().column(column));
  }

  /** A node column, or {@code n_id}, with a row for each node. */
  public NDArray nodes(String type, String column) {
    return tensor(batch.nodes(type).column(column));
  }

  public NDArray edges(String column) {
    return tensor(batch.edges().column(column));
  }

  /** An edge column, or {@code e_id}, with a row for each edge. */
  public NDArray edges(Relation relation, String column) {
    return tensor(batch.edges(relation).column(column));
  }

  /** A column with a row for each seed, such as {@code input_id}. */
  public NDArray seeds(String column) {
    return tensor(batch.seeds().column(column));
  }

  public NDArray edgeIndex() {
    return edgeIndex(Messages.only(batch.relations(), "relation"));
  }

  /** int32 of shape (2, edges): row 0 sends to row 1. */
  public NDArray edgeIndex(Relation relation) {
    return tensor(relation, batch.edgeIndex(relation));
  }

  /** Closes the tensors, and the batch. */
  @Override
  public void close() {
    batch.close();
  }

  private NDArray tensor(Column column) {
    return tensor(column, column);
  }

  private NDArray tensor(Object key, Column column) {
    return column
        .lifetime()
        .pinned(
            () ->
                made.computeIfAbsent(key, absent -> Torch.view(manager, column, shapeOf(column))));
  }

  private static Shape shapeOf(Column column) {
    return new Shape(
        LongStream.concat(
                LongStream.of(column.length()),
                column.type().shape().stream().mapToLong(Integer::longValue))
            .toArray());
  }
}
