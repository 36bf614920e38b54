package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.training.dataset.Dataset;
import io.graphflux.batch.Batch;
import io.graphflux.batch.Position;
import io.graphflux.device.internal.Torch;
import io.graphflux.device.internal.Transfer;
import io.graphflux.graph.TypeInfo;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Internal;
import io.graphflux.internal.Messages;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.stream.internal.Pull;
import io.graphflux.stream.internal.PullFlux;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * A loader's batches on a device. A second thread moves and transforms the next batch while the
 * trainer works on this one, so two batches count against the loader's budget. Gather a table that
 * is being learnt inside the step: that thread would read it while the optimiser writes it.
 *
 * <p>The loader and the manager stay the caller's to close, after this.
 */
public final class DeviceLoader implements AutoCloseable {
  private static final long BYTES_AT_ONCE = 16 << 20;

  private final Loader loader;
  private final NDManager manager;
  private final Transform transform;

  /** The streams of datasets, which DJL may leave half read. */
  private final Set<GraphDataset> datasets = ConcurrentHashMap.newKeySet();

  private DeviceLoader(Loader loader, NDManager manager, Transform transform) {
    this.loader = loader;
    this.manager = manager;
    this.transform = transform;
  }

  /**
   * Makes each batch's tensors in a child of {@code manager}, on its device, and applies the
   * transforms in order.
   */
  public static DeviceLoader of(Loader loader, NDManager manager, Transform... transforms) {
    return new DeviceLoader(
        loader,
        manager,
        Arrays.stream(transforms).reduce(Transform.of(batch -> batch), Transform::then));
  }

  /**
   * Reads a whole node column from a graph or its workers, once, as a table for {@link
   * Transform#gather}. It belongs to {@code manager}.
   */
  public static NDArray fetch(SampleSource source, String type, String column, NDManager manager) {
    TypeInfo nodes = Messages.named(source.info().nodeTypes(), type, "node type");
    int rowBytes =
        Math.max(Long.BYTES, Messages.named(nodes.columns(), column, "column").rowBytes());
    Plan plan =
        Plan.nodes(Names.ALL)
            .nodeType(type)
            .fanout()
            .visible(Names.ALL)
            .columns(column)
            .noShuffle()
            .batchSize((int) Math.max(1, BYTES_AT_ONCE / rowBytes));
    NDArray table =
        Transfer.zeros(Messages.named(nodes.columns(), column, "column"), nodes.count(), manager);
    try (Loader rows = Loader.of(source, plan)) {
      rows.forEach(
          0,
          batch ->
              Torch.of("put_rows", DeviceBatch.of(batch, manager).nodes(type, column), table)
                  .run(batch.number() * plan.spec().batchSize()));
      return table;
    } catch (RuntimeException e) {
      table.close();
      throw e;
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
    return new HandOff(loader.open(epoch, epoch + 1), this::move);
  }

  @Internal
  public Pull<DeviceBatch> open(Position position, long endEpoch) {
    return new HandOff(loader.open(position, endEpoch), this::move);
  }

  private DeviceBatch move(Batch batch) {
    DeviceBatch moved = transform.apply(DeviceBatch.of(batch, manager));
    return moved.read(
        () -> {
          moved.graph().make();
          return moved;
        });
  }
}
