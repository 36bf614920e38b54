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
 * A loader's batches on a device. A second thread moves the next batch while the trainer works on
 * this one, so two batches count against the loader's budget. Gather a table that is being learnt
 * inside the step, since a transform may run before the last step has ended.
 *
 * <p>On a GPU, the host never waits for a batch's copy, and node columns come from tables on the
 * device as far as {@code Flow.deviceMemory} allows. Those are the loader's, and close with it.
 *
 * <p>The loader and the manager stay the caller's to close, after this.
 */
public final class DeviceLoader implements AutoCloseable {

  private final Loader loader;
  private final Delivery delivery;

  /** The streams of datasets, which DJL may leave half read. */
  private final Set<GraphDataset> datasets = ConcurrentHashMap.newKeySet();

  private DeviceLoader(Loader loader, Delivery delivery) {
    this.loader = loader;
    this.delivery = delivery;
  }

  /**
   * Makes each batch's tensors in a child of {@code manager}, on its device, and applies the
   * transforms in order.
   */
  public static DeviceLoader of(Loader loader, NDManager manager, Transform... transforms) {
    return new DeviceLoader(loader, new Delivery(manager, transforms));
  }

  /** The same for the batches that a live graph records. */
  public static DeviceFollower of(Follower follower, NDManager manager, Transform... transforms) {
    return new DeviceFollower(follower, new Delivery(manager, transforms));
  }

  /** The same for the batches of queries. */
  public static DeviceOnDemand of(OnDemand queries, NDManager manager, Transform... transforms) {
    return new DeviceOnDemand(queries, new Delivery(manager, transforms));
  }

  /**
   * Reads a whole node column from a graph or its workers, once, as a table for {@link
   * Transform#gather}. It belongs to {@code manager}.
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
   * A dataset for DJL's {@code Trainer} on one device. Each pass over it is the next epoch, from 0.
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
