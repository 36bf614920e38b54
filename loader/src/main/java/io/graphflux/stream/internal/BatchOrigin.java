package io.graphflux.stream.internal;

import io.graphflux.feature.GraphFeatures;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.Flow;
import io.graphflux.stream.internal.source.Requester;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * What a GPU needs of a loader or a follower to hold rows for it: the columns, and typical samples.
 * It also keeps whatever holds them, and closes that with the loader.
 */
public final class BatchOrigin implements AutoCloseable {
  private final Flow flow;
  private final boolean followsCommits;
  private final Supplier<GraphFeatures> features;
  private final Supplier<Presamples> presamples;
  private final Map<Object, Holder> holders = new HashMap<>();
  private boolean closed;

  /** Batches like those that the trainer will get. An index always gives the same one. */
  public interface Presamples {
    Mono<SampleBlock> sample(int index, Requester order);
  }

  /** Holds rows until it is closed. */
  public interface Holder extends AutoCloseable {
    @Override
    void close();
  }

  public BatchOrigin(
      Flow flow,
      boolean followsCommits,
      Supplier<GraphFeatures> features,
      Supplier<Presamples> presamples) {
    this.flow = flow;
    this.followsCommits = followsCommits;
    this.features = features;
    this.presamples = presamples;
  }

  public Flow flow() {
    return flow;
  }

  /** Whether its batches are of ever later versions of the graph. */
  public boolean followsCommits() {
    return followsCommits;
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
