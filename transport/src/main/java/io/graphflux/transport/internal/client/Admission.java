package io.graphflux.transport.internal.client;

import reactor.core.publisher.Mono;

/** What a worker must accept before a fleet asks anything of it. */
interface Admission {
  /** Gives how many samples the worker makes at once. */
  Mono<Integer> join(WorkerClient worker);

  /** Tells a worker again what it has forgotten. */
  default Mono<Void> remind(WorkerClient worker) {
    return join(worker).then();
  }
}
