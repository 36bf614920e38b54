package io.graphflux.transport.internal.wire;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.PlanLimitException;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.sample.internal.UnknownSamplerException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.util.retry.Retry;
import reactor.util.retry.RetrySpec;

/** A worker's error answer: a status, and JSON with its cause. */
public final class Refusal extends GraphFluxException {
  private static final long serialVersionUID = 1L;
  private static final long SOONEST_RETRY_MILLIS = 10;
  private static final long USUAL_RETRY_MILLIS = 50;

  private final int status;
  private final boolean recurs;
  private final boolean pending;
  private final long retryMillis;

  private record Body(
      String cause,
      @Nullable List<Setting.Part> causeParts,
      @Nullable Boolean recurs,
      @Nullable Boolean pending,
      @Json.Count(Integer.MAX_VALUE) @Nullable Long retryAfterMs) {}

  public Refusal(HttpResponseStatus status, String cause) {
    this(status, cause, false, false, USUAL_RETRY_MILLIS);
  }

  private Refusal(
      HttpResponseStatus status, String cause, boolean recurs, boolean pending, long retryMillis) {
    super(cause);
    this.pending = pending;
    this.status = status.code();
    this.recurs = recurs;
    this.retryMillis = Math.max(SOONEST_RETRY_MILLIS, retryMillis);
  }

  public static Refusal tooLarge(String cause) {
    return new Refusal(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, cause);
  }

  public static Refusal conflict(String cause) {
    return new Refusal(HttpResponseStatus.CONFLICT, cause);
  }

  /** Not now, but perhaps after a while. */
  public static Refusal busy(String cause, Duration hint) {
    return new Refusal(
        HttpResponseStatus.SERVICE_UNAVAILABLE, cause, false, false, hint.toMillis());
  }

  /** The worker is well, and what was asked for is yet to come. */
  public static Refusal pending(String cause) {
    return new Refusal(HttpResponseStatus.SERVICE_UNAVAILABLE, cause, false, true, 0);
  }

  public static boolean isPending(Throwable failure) {
    return failure instanceof Refusal refusal && refusal.pending;
  }

  /** A worker's refusal, as the exception that the same call throws in this process. */
  public static Throwable asLocal(Throwable failure) {
    if (has(HttpResponseStatus.BAD_REQUEST, failure.getCause())) {
      return new SettingException(Messages.marked(requireNonNull(failure.getCause())), failure);
    }
    if (failure.getCause() instanceof Refusal refusal && refusal.isOfErasure()) {
      return new ErasedException(Messages.marked(refusal));
    }
    return failure;
  }

  /** The answer to any failure. */
  public static Refusal of(Throwable failure) {
    if (failure instanceof Refusal known) {
      return known;
    }
    if (failure instanceof UnknownSamplerException) {
      return conflict(Messages.marked(failure));
    }
    if (failure instanceof ErasedException) {
      return new Refusal(
          HttpResponseStatus.GONE, Messages.marked(failure), true, false, USUAL_RETRY_MILLIS);
    }
    if (failure instanceof VersionGoneException) {
      return new Refusal(HttpResponseStatus.GONE, Messages.marked(failure));
    }
    return new Refusal(
        failure instanceof IllegalArgumentException
            ? HttpResponseStatus.BAD_REQUEST
            : HttpResponseStatus.INTERNAL_SERVER_ERROR,
        Messages.marked(failure),
        failure instanceof PlanLimitException,
        false,
        USUAL_RETRY_MILLIS);
  }

  public static Refusal read(HttpResponseStatus status, byte[] body) {
    try {
      Body json = Json.parse(body).as(Body.class);
      return new Refusal(
          status,
          Messages.printable(Setting.join(json.causeParts, json.cause)),
          requireNonNullElse(json.recurs, false),
          requireNonNullElse(json.pending, false),
          requireNonNullElse(json.retryAfterMs, USUAL_RETRY_MILLIS));
    } catch (IllegalArgumentException e) {
      return new Refusal(
          HttpResponseStatus.BAD_GATEWAY,
          "it answered with status "
              + status.code()
              + ", and not as a GraphFlux worker does. Check the address.");
    }
  }

  public static boolean has(HttpResponseStatus status, @Nullable Throwable failure) {
    return failure instanceof Refusal refusal && refusal.status == status.code();
  }

  /** Tries again after refusals of one status, and then fails with the last. */
  public static RetrySpec retry(HttpResponseStatus status, long times) {
    return Retry.max(times)
        .filter(failure -> has(status, failure))
        .onRetryExhaustedThrow((spec, signal) -> signal.failure());
  }

  /** Another worker may still retain a version, but none may give what was erased. */
  private boolean isOfErasure() {
    return recurs && has(HttpResponseStatus.GONE, this);
  }

  public HttpResponseStatus status() {
    return HttpResponseStatus.valueOf(status);
  }

  /** Whether every worker would answer the same. */
  public boolean recurs() {
    return recurs || has(HttpResponseStatus.BAD_REQUEST, this);
  }

  public Duration retryAfter() {
    return Duration.ofMillis(retryMillis);
  }

  public String toJson() {
    Long retry = has(HttpResponseStatus.SERVICE_UNAVAILABLE, this) ? retryMillis : null;
    String cause = requireNonNull(marked());
    String text = Setting.withFlags(cause);
    Body body =
        new Body(
            text,
            text.equals(cause) ? null : Setting.parts(cause),
            recurs ? true : null,
            pending ? true : null,
            retry);
    return Json.write(body).toString();
  }
}
