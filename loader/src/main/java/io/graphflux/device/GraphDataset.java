package io.graphflux.device;

import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.training.dataset.Batch;
import ai.djl.training.dataset.Dataset;
import ai.djl.util.Progress;
import io.graphflux.stream.internal.Pull;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A stream of device batches as a DJL dataset. Closing DJL's batch closes ours. */
final class GraphDataset implements Dataset {
  private final LongFunction<Pull<DeviceBatch>> open;
  private final long batchCount;
  private final Function<DeviceBatch, NDList> data;
  private final Function<DeviceBatch, NDList> labels;
  private long epoch;
  private @Nullable Pass pass;

  GraphDataset(
      LongFunction<Pull<DeviceBatch>> open,
      long batchCount,
      Function<DeviceBatch, NDList> data,
      Function<DeviceBatch, NDList> labels) {
    this.open = open;
    this.batchCount = batchCount;
    this.data = data;
    this.labels = labels;
  }

  /** Tensors are made on the device loader's manager, and not on this one. */
  @Override
  public Iterable<Batch> getData(NDManager manager) {
    return this::startPass;
  }

  @Override
  public void prepare(Progress progress) {}

  private synchronized Iterator<Batch> startPass() {
    endPass();
    pass = new Pass(open.apply(epoch++));
    return pass;
  }

  synchronized void endPass() {
    if (pass != null) {
      pass.end();
      pass = null;
    }
  }

  private final class Pass implements Iterator<Batch> {
    private final Pull<DeviceBatch> batches;

    /** DJL's own loops leave a batch open when its step fails. */
    private final Set<DeviceBatch> unclosed = ConcurrentHashMap.newKeySet();

    Pass(Pull<DeviceBatch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean hasNext() {
      if (!batches.hasNext()) {
        batches.close();
      }
      return batches.hasNext();
    }

    @Override
    public Batch next() {
      if (!hasNext()) {
        throw new NoSuchElementException("The epoch has ended.");
      }
      DeviceBatch batch = batches.take();
      unclosed.add(batch);
      int seeds = (int) batch.batch().seeds().length();
      return new Batch(
          batch.manager(),
          data.apply(batch),
          labels.apply(batch),
          seeds,
          null,
          null,
          batch.batch().number() + 1,
          batchCount) {
        @Override
        public void close() {
          unclosed.remove(batch);
          batch.close();
        }
      };
    }

    void end() {
      batches.close();
      unclosed.forEach(DeviceBatch::close);
    }
  }
}
