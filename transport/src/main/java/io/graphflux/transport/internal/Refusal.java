package io.graphflux.transport.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.netty.handler.codec.http.HttpResponseStatus;
import reactor.util.retry.Retry;
import reactor.util.retry.RetrySpec;

/** A worker's error answer: a status, and {@code {"cause": "..."}} as its body. */
final class Refusal extends GraphFluxException {
  private static final long serialVersionUID = 1L;
  private static final String CAUSE = "cause";

  private final int status;

  Refusal(HttpResponseStatus status, String cause) {
    super(cause);
    this.status = status.code();
  }

  static Refusal read(HttpResponseStatus status, byte[] body) {
    try {
      return new Refusal(status, Messages.printable(Json.parse(body).get(CAUSE).text()));
    } catch (IllegalArgumentException e) {
      return new Refusal(
          HttpResponseStatus.BAD_GATEWAY,
          "it answered with status "
              + status.code()
              + ", and not as a GraphFlux worker does. Check the address.");
    }
  }

  static boolean has(HttpResponseStatus status, Throwable failure) {
    return failure instanceof Refusal refusal && refusal.status == status.code();
  }

  /** Asks again after a refusal with this status, and in the end fails with the last. */
  static RetrySpec retry(HttpResponseStatus status, long times) {
    return Retry.max(times)
        .filter(failure -> has(status, failure))
        .onRetryExhaustedThrow((spec, signal) -> signal.failure());
  }

  HttpResponseStatus status() {
    return HttpResponseStatus.valueOf(status);
  }

  String toJson() {
    return Json.newObject().put(CAUSE, getMessage()).toString();
  }
}
