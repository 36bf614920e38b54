package io.graphflux.transport.internal.server;

import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The versions that a worker has, and the wait for those to come, which holds no thread. */
public final class Versions {
  private final Supplier<History> histories;
  private final Duration longestWait;

  /** A replica's history is another object after each fresh copy. */
  public Versions(Supplier<History> histories, Duration longestWait) {
    this.histories = histories;
    this.longestWait = longestWait;
  }

  History history() {
    History history = histories.get();
    if (history.isLive() && !history.isOpen()) {
      throw Refusal.busy(
          "Its live graph is closed. Ask again, or ask another.", Duration.ofSeconds(1));
    }
    return history;
  }

  /** As {@link #history}, for a route that only a live graph has. */
  History live() {
    History history = history();
    if (!history.isLive()) {
      throw new IllegalArgumentException(
          "Its graph is not live. Name the address of graphflux feed --port, or of a worker on its"
              + " store.");
    }
    return history;
  }

  /** The version to sample for a request, which must also name this sampler if it names any. */
  Mono<Version> toSample(Call call) {
    call.sampler();
    return since(call).then(Mono.defer(() -> named(call))).doOnNext(version -> call.checkSampler());
  }

  /** The version that a request names as its graph, or else the latest. */
  Mono<Version> named(Call call) {
    return call.parameter(Protocol.GRAPH_VERSION)
        .map(text -> exactly(call, text))
        .orElseGet(() -> Mono.just(history().latest()));
  }

  Mono<Version> exactly(Call call, String text) {
    History history = history();
    long commit = Version.commitOf(text);
    Mono<Version> own =
        history.isLive() && commit >= 0 ? at(call, commit) : Mono.just(history.latest());
    return own.map(
        version -> {
          if (!version.text().equals(text)) {
            throw Refusal.conflict(
                "It has graph version "
                    + version.text()
                    + ", not "
                    + Messages.quote(text)
                    + ". Serve the same store on every worker.");
          }
          return version;
        });
  }

  /** Completes once the worker has the version that a request saw earlier, if it names one. */
  Mono<Void> since(Call call) {
    return call.parameter(Protocol.SINCE)
        .filter(
            text ->
                Version.commitOf(text) < 0 || Version.commitOf(text) >= history().oldest().commit())
        .map(text -> exactly(call, text).onErrorComplete(VersionGoneException.class).then())
        .orElse(Mono.empty());
  }

  Mono<Version> at(Call call, long commit) {
    return waitFor(call, latest -> latest.commit() >= commit, "commit " + commit)
        .map(history -> history.version(commit));
  }

  /** The history, once its latest version is as wanted. A fixed graph is not waited for. */
  Mono<History> waitFor(Call call, Predicate<Version> wanted, String what) {
    History history = history();
    if (!history.isLive() || wanted.test(history.latest())) {
      return Mono.just(history);
    }
    Duration patience = call.patience(longestWait);
    return Mono.<Boolean>create(
            sink -> {
              Runnable look =
                  () -> {
                    if (!history.isOpen() || wanted.test(history.latest())) {
                      sink.success(true);
                    }
                  };
              sink.onDispose(history.onCommit(look)::run);
              look.run();
            })
        .timeout(patience, Mono.just(false))
        // Off the committing thread, which must not wait for a request's work.
        .publishOn(Schedulers.parallel())
        .map(
            woken -> {
              History now = history();
              if (!wanted.test(now.latest())) {
                throw Refusal.pending(
                    "It is at commit "
                        + now.latest().commit()
                        + ", and "
                        + what
                        + " did not come within "
                        + patience.toMillis() / 1000.0
                        + " s. Check that it follows the writer.");
              }
              return now;
            });
  }
}
