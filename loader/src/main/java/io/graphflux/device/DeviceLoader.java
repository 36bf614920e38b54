package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.training.dataset.Dataset;
import io.graphflux.batch.Position;
import io.graphflux.device.internal.Torch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.feature.FeatureRequest;
import io.graphflux.feature.GraphFeatures;
import io.graphflux.feed.Follower;
import io.graphflux.frame.Column;
import io.graphflux.frame.ColumnType;
import io.graphflux.graph.TypeInfo;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.PullFlux;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;

/**
 * Delivers a loader's batches to a device, as tensors. A second thread moves the next batch while
 * the trainer works on this one. Both count against the loader's memory budget; where only one
 * fits, they take turns. Gather an embedding table that is being trained inside the step, since a
 * transform may run before the previous step has ended.
 *
 * <p>On a GPU, each block of the loader's pool is page-locked once, shared memory too. A batch
 * crosses as one copy on GraphFlux's own CUDA stream, where a kernel adds the feature rows that the
 * GPU caches ({@code Flow.deviceMemory}), and its tensors are views of the result. When the trainer
 * takes the batch, the trainer's stream waits for an event and the host does not wait. Transforms
 * are then queued on the trainer's stream. A host block is reused only after its copy, and a device
 * buffer only after all work that the trainer had queued when it closed the batch.
 *
 * <p>These device buffers are outside {@code Flow.deviceMemory}: one for each open batch and up to
 * four idle ones, and likewise for ids that the GPU sampled, with up to 64 idle ones. Closing the
 * loaders and their batches frees all device memory, and unlocks all blocks.
 *
 * <p>The caller closes this first, and then the loader and the manager.
 */
public final class DeviceLoader implements AutoCloseable {

  private final Loader loader;
  private final DevicePipeline delivery;

  /** The streams of datasets, which DJL may leave half read. */
  private final Set<GraphDataset> datasets = ConcurrentHashMap.newKeySet();

  private DeviceLoader(Loader loader, DevicePipeline delivery) {
    this.loader = loader;
    this.delivery = delivery;
  }

  /**
   * Makes each batch's tensors in a child of {@code manager}, on its device, and applies the
   * transforms in order.
   */
  public static DeviceLoader of(Loader loader, NDManager manager, Transform... transforms) {
    return new DeviceLoader(loader, new DevicePipeline(manager, transforms));
  }

  /** The same for the batches that a live graph records. */
  public static DeviceFollower of(Follower follower, NDManager manager, Transform... transforms) {
    return new DeviceFollower(follower, new DevicePipeline(manager, transforms));
  }

  /** The same for the batches of queries. */
  public static DeviceOnDemand of(OnDemand queries, NDManager manager, Transform... transforms) {
    return new DeviceOnDemand(queries, new DevicePipeline(manager, transforms));
  }

  /**
   * Reads a whole node column from a graph or its workers, once, as a table for {@link
   * Transform#gather}. It belongs to {@code manager}. Leave the column out of the plan, and batches
   * carry only the ids. The table's memory is PyTorch's, and outside {@code Flow.deviceMemory}.
   */
  public static NDArray fetch(SampleSource source, String type, String column, NDManager manager) {
    try (GraphFeatures features = source.features()) {
      TypeInfo nodes = Messages.named(features.graph().nodeTypes(), type, "node type");
      ColumnType rowType = Messages.named(nodes.columns(), column, "column");
      int most = FeatureRequest.rowsAtOnce(rowType);
      NDArray table = Transfer.zeros(rowType, nodes.count(), manager);
      try {
        for (long first = 0; first < nodes.count(); first += most) {
          Column rows =
              features.read(
                  type,
                  column,
                  LongStream.range(first, Math.min(nodes.count(), first + most)).toArray());
          try (NDManager scope = manager.newSubManager()) {
            Torch.of("put_rows", Transfer.of(rows, scope), table).run(first);
          }
        }
        return table;
      } catch (RuntimeException e) {
        table.close();
        throw e;
      }
    }
  }

  /**
   * Runs a step on each batch of an epoch, on the calling thread, and closes each batch after it.
   */
  public void forEach(long epoch, Consumer<? super DeviceBatch> step) {
    Pull.forEach(() -> open(epoch), step);
  }

  /**
   * As {@link #forEach(long, Consumer)}, from a position on and up to {@code endEpoch}, on the
   * terms of {@link Loader#resume}.
   */
  public void forEach(Position position, long endEpoch, Consumer<? super DeviceBatch> step) {
    Pull.forEach(() -> open(position, endEpoch), step);
  }

  /**
   * An epoch on the terms of {@link Loader#epochs}: the subscriber closes each batch that it
   * receives.
   */
  public Flux<DeviceBatch> epoch(long epoch) {
    return PullFlux.of(() -> open(epoch), batch -> batch);
  }

  /**
   * A dataset for DJL's {@code Trainer}, {@code EasyTrain} and their listeners. Each pass over it
   * is the next epoch, from 0. Give the trainer the batches' one device, or it takes every GPU.
   * Closing one of DJL's batches closes ours, and a new pass closes what the last one left open.
   *
   * @param data a block's inputs, such as {@link DeviceBatch#toInputs}
   * @param labels what the loss compares its outputs with
   */
  public Dataset dataset(Function<DeviceBatch, NDList> data, Function<DeviceBatch, NDList> labels) {
    GraphDataset dataset = new GraphDataset(this::open, loader.batchCount(), data, labels);
    datasets.add(dataset);
    return dataset;
  }

  /**
   * Ends any pass over a dataset that was left unfinished. It closes neither the loader nor the
   * manager.
   */
  @Override
  public void close() {
    datasets.forEach(GraphDataset::endPass);
  }

  private Pull<DeviceBatch> open(long epoch) {
    return open(loader.position(epoch, 0), epoch + 1);
  }

  @Internal
  public Pull<DeviceBatch> open(Position position, long endEpoch) {
    return delivery.open(loader.origin(), held -> loader.open(position, endEpoch, held), true);
  }
}
