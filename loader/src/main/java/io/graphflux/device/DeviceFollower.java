package io.graphflux.device;

import io.graphflux.feed.Follower;
import io.graphflux.feed.Lag;
import io.graphflux.stream.internal.PullFlux;
import reactor.core.publisher.Flux;

/**
 * A follower's batches on a device, on the terms of {@link DeviceLoader}. A row that a GPU holds
 * and that has changed since comes with the batch, so none is ever stale.
 */
public final class DeviceFollower {
  private final Follower follower;
  private final Delivery delivery;

  DeviceFollower(Follower follower, Delivery delivery) {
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
