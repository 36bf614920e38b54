package io.graphflux.transport.internal.server;

import io.graphflux.feed.internal.Recordings;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.sample.internal.block.SampleBlock;
import io.graphflux.stream.internal.source.FeedState;
import io.graphflux.stream.internal.source.Requester;
import io.graphflux.stream.internal.source.Stage;
import io.graphflux.stream.internal.source.Thinning;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import java.util.Arrays;
import reactor.core.publisher.Mono;

/** Serves the batches that a feeder has recorded. */
final class FeedRoutes {

  private final SampleService service;
  private final Versions versions;

  FeedRoutes(SampleService service, Versions versions) {
    this.service = service;
    this.versions = versions;
  }

  Mono<Void> state(Call call) {
    call.checkSampler();
    return versions
        .since(call)
        .then(Mono.fromSupplier(() -> Recordings.state(versions.live())))
        .flatMap(
            state ->
                call.sendJson(
                    Json.newObject()
                        .put("batches", state.batches())
                        .put("oldest", state.oldest())
                        .put("seeds", state.seeds())
                        .put("threads", service.threads().count())
                        .toString()));
  }

  Mono<Void> batch(Call call, long number) {
    long asked = System.nanoTime();
    Thinning thinning = thinning(call);
    call.checkSampler();
    versions.live();
    return versions
        .since(call)
        .then(
            Mono.defer(
                () ->
                    versions.waitFor(call, latest -> latest.batches() > number, "batch " + number)))
        .flatMap(
            history -> {
              long waited = System.nanoTime() - asked;
              return service.sample(
                  call,
                  null,
                  this,
                  order -> {
                    order.spent(Stage.QUEUE, waited);
                    return make(call, history, number, thinning, order);
                  });
            });
  }

  private Mono<SampleBlock> make(
      Call call, History history, long number, Thinning thinning, Requester order) {
    return service
        .threads()
        .run(
            order,
            (sampler, block) -> {
              Recordings.Checked batch = Recordings.check(history, number, thinning);
              FeedState state = batch.state();
              call.response()
                  .header(Protocol.GRAPH_HEADER, batch.graphVersion())
                  .header(Protocol.SEEDS_HEADER, batch.seedsBefore() + "," + batch.recordedSeeds())
                  .header(
                      Protocol.FEED_HEADER,
                      state.batches() + "," + state.oldest() + "," + state.seeds());
              return sampler.sample(batch.plan(), 0, number, order.held(), block);
            })
        .onErrorMap(
            Recordings.OtherSamplerException.class, e -> Refusal.conflict(Messages.reason(e)));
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
