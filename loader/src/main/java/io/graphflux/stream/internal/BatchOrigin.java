package io.graphflux.stream.internal;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.Flow;
import io.graphflux.stream.SampleOn;
import io.graphflux.stream.internal.source.BatchSource;
import io.graphflux.stream.internal.source.Requester;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * What a GPU's feature cache needs from a loader or a follower: the feature columns, presampled
 * batches, and the plan's source. It also owns that cache, and closes it with the loader.
 */
public final class BatchOrigin implements AutoCloseable {
  private final Flow flow;
  private final BatchSource.@Nullable Epochs epochs;
  private final Supplier<GraphFeatures> features;
  private final Supplier<Presamples> presamples;
  private final Map<Object, Holder> holders = new HashMap<>();
  private boolean closed;

  /** Batches like those that the trainer will get. An index always gives the same one. */
  public interface Presamples {
    Mono<SampleBlock> sample(int index, Requester order);
  }

  /** Where a stream's batches go, as its requests have to know it. */
  public interface Destination {
    Destination HOST = () -> HeldRows.NONE;

    /** The rows that a request which starts now may leave out. */
    HeldRows offered();

    /** What to ask in place of a loader's own source, if a GPU may draw the hops. */
    default Optional<BatchSource<BatchSource.InEpoch>> sampler() {
      return Optional.empty();
    }
  }

  /** Holds rows until it is closed. */
  public interface Holder extends Destination, AutoCloseable {
    @Override
    void close();
  }

  /** A follower has no {@code epochs}. */
  public BatchOrigin(
      Flow flow,
      BatchSource.@Nullable Epochs epochs,
      Supplier<GraphFeatures> features,
      Supplier<Presamples> presamples) {
    this.flow = flow;
    this.epochs = epochs;
    this.features = features;
    this.presamples = presamples;
  }

  public Flow flow() {
    return flow;
  }

  /** Whether its batches are of ever later versions of the graph. */
  public boolean followsCommits() {
    return epochs == null;
  }

  public Optional<BatchSource.Epochs> epochs() {
    return Optional.ofNullable(epochs);
  }

  /** Fails if a flow asks for a GPU that cannot sample, for a reason that is a sentence. */
  public static void refuseGpu(Flow flow, String reason) {
    if (flow.sampleOn() == SampleOn.GPU) {
      throw new SettingException(
          Setting.SAMPLE_ON.to(SampleOn.GPU)
              + ": "
              + reason
              + " Pass "
              + Setting.SAMPLE_ON.to(SampleOn.CPU)
              + ", or leave it out.");
    }
  }

  /** Those of the latest version that it has. They close with the loader. */
  public GraphFeatures features() {
    return features.get();
  }

  public Presamples presamples() {
    return presamples.get();
  }

  /** The one holder for a device, which is made on first use. */
  public synchronized <T extends Holder> T holder(Object device, Class<T> type, Supplier<T> make) {
    if (closed) {
      throw new IllegalStateException("The loader is closed.");
    }
    return type.cast(holders.computeIfAbsent(device, absent -> make.get()));
  }

  @Override
  public synchronized void close() {
    closed = true;
    holders.values().forEach(Holder::close);
    holders.clear();
  }
}
