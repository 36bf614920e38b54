package io.graphflux.transport.internal.client;

import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.transport.internal.wire.Protocol;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Tells one worker which feature rows the trainer caches, so that it leaves them out of samples. A
 * worker that was not told sends whole samples, so a failure here never fails a batch.
 */
final class HeldSender {
  /** How long to wait before telling a worker again that did not take the list. */
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

  private final WorkerClient worker;

  /** By hash. A loader has one list in use, and another while it prepares the next. */
  private final Map<String, Mono<Boolean>> sent = new LinkedHashMap<>();

  HeldSender(WorkerClient worker) {
    this.worker = worker;
  }

  /** The client for a request that names these rows, once the worker was told of them. */
  Mono<HttpClient> naming(HeldRows held, HttpClient http) {
    return held.isEmpty()
        ? Mono.just(http)
        : sending(held).thenReturn(http.headers(all -> all.set(Protocol.HELD_HEADER, held.hash())));
  }

  /** The rows that an answer leaves out. */
  HeldRows leftOut(HeldRows held, HttpHeaders answer) {
    if (held.isEmpty() || answer.contains(Protocol.HELD_HEADER, held.hash(), false)) {
      return held;
    }
    sending(held).filter(taken -> taken).subscribe(forgotten -> forget(held));
    return HeldRows.NONE;
  }

  private synchronized Mono<Boolean> sending(HeldRows held) {
    if (sent.size() > 4) {
      sent.remove(sent.keySet().iterator().next());
    }
    return sent.computeIfAbsent(
        held.hash(),
        hash ->
            worker
                .put(Protocol.HELD + hash, Protocol.JSON, held.toJson())
                .thenReturn(true)
                .onErrorReturn(false)
                .cacheInvalidateWhen(
                    taken -> taken ? Mono.never() : Mono.delay(AFTER_FAILURE).then()));
  }

  private synchronized void forget(HeldRows held) {
    sent.remove(held.hash());
  }
}
