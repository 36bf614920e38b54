package io.graphflux.device;

import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import reactor.core.publisher.Mono;

/**
 * Delivers the batches of {@link OnDemand} queries to a device. Each batch brings all its features,
 * since a GPU caches none for queries. Any number of threads may share it.
 */
public final class DeviceOnDemand {
  private final OnDemand queries;
  private final DevicePipeline delivery;

  DeviceOnDemand(OnDemand queries, DevicePipeline delivery) {
    this.queries = queries;
    this.delivery = delivery;
  }

  /** As {@link OnDemand#get}: the caller closes the batch. */
  public DeviceBatch get(Query query) {
    return delivery.of(queries.get(query));
  }

  /** As {@link OnDemand#sample}. The transforms run on the thread that signals the batch. */
  public Mono<DeviceBatch> sample(Query query) {
    return queries
        .sample(query)
        .map(delivery::of)
        .doOnDiscard(DeviceBatch.class, DeviceBatch::close);
  }
}
