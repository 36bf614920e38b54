package io.graphflux.transport.internal.client;

import reactor.core.publisher.Mono;

/**
 * The handshake that a worker must pass, such as accepting the plan, before a pool sends it
 * requests.
 */
interface Admission {
  /** Gives how many samples the worker makes at once. */
  Mono<Integer> join(WorkerClient worker);

  /** Tells a worker again what it has forgotten. */
  default Mono<Void> remind(WorkerClient worker) {
    return join(worker).then();
  }
}
