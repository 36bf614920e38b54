package io.graphflux.device;

import io.graphflux.feed.Follower;
import io.graphflux.feed.Lag;
import io.graphflux.stream.internal.PullFlux;
import reactor.core.publisher.Flux;

/**
 * Delivers a {@link Follower}'s batches to a device, as {@link DeviceLoader} does a loader's. A
 * feature row that has changed since the GPU cached it comes with the batch, so none is ever stale.
 */
public final class DeviceFollower {
  private final Follower follower;
  private final DevicePipeline delivery;

  DeviceFollower(Follower follower, DevicePipeline delivery) {
    this.follower = follower;
    this.delivery = delivery;
  }

  /** As {@link Follower#follow}: the subscriber closes each batch that it receives. */
  public Flux<DeviceBatch> follow(long from, Lag lag) {
    return stream(from, Long.MAX_VALUE, lag);
  }

  /** As {@link Follower#replay}. */
  public Flux<DeviceBatch> replay(long from, long to) {
    return stream(from, to, Lag.every());
  }

  private Flux<DeviceBatch> stream(long from, long to, Lag lag) {
    Follower.checkRange(from, to);
    return PullFlux.of(
        () ->
            delivery.open(
                follower.origin(),
                held -> follower.open(from, to, lag, held::offered),
                !lag.skips()),
        batch -> batch);
  }
}
