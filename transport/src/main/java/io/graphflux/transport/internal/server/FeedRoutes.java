package io.graphflux.transport.internal.server;

import io.graphflux.feed.internal.Recordings;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.stream.internal.source.Thinning;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.Arrays;
import java.util.function.Consumer;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Serves the batches that a feeder has recorded. */
final class FeedRoutes {

  private final SampleService service;

  FeedRoutes(SampleService service) {
    this.service = service;
  }

  Mono<Void> state(Call call) {
    call.checkSampler();
    return call.versions()
        .since(call)
        .then(Mono.fromSupplier(() -> Recordings.state(call.versions().live())))
        .flatMap(
            state ->
                call.sendJson(
                    Json.newObject()
                        .put("batches", state.batches())
                        .put("oldest", state.oldest())
                        .put("seeds", state.seeds())
                        .put("threads", service.threads())
                        .toString()));
  }

  Mono<Void> batch(Call call, long number) {
    long asked = System.nanoTime();
    Thinning thinning = thinning(call);
    call.checkSampler();
    return recorded(call, number, live -> live.activity().followers.note(call.client(), number + 1))
        .flatMap(
            history ->
                service.sample(
                    call,
                    null,
                    this,
                    System.nanoTime() - asked,
                    () -> Recordings.job(history, number, thinning)))
        .onErrorMap(
            Recordings.OtherSamplerException.class, e -> Refusal.conflict(Messages.reason(e)));
  }

  Mono<Void> plan(Call call, long number) {
    return recorded(call, number, live -> {})
        .publishOn(Schedulers.boundedElastic())
        .flatMap(history -> call.sendJson(Recordings.plan(history, number).toJson()));
  }

  /** The live graph, once it has recorded this batch. */
  private static Mono<History> recorded(Call call, long number, Consumer<History> beforeWaiting) {
    return call.versions()
        .since(call)
        .then(
            Mono.defer(
                () -> {
                  beforeWaiting.accept(call.versions().live());
                  return call.versions()
                      .waitFor(call, latest -> latest.batches() > number, "batch " + number);
                }));
  }

  private static Thinning thinning(Call call) {
    try {
      return new Thinning(
          call.parameter("keep").map(Double::parseDouble).orElse(1.0),
          call.parameter("spare_column").orElse(null),
          call.parameter("spare").stream()
              .flatMap(values -> Arrays.stream(values.split(",", -1)))
              .map(Long::valueOf)
              .toList());
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "keep is a number, and spare a list of whole numbers, as in keep=0.25&spare=1,2.", e);
    }
  }
}
