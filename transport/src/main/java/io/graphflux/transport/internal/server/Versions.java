package io.graphflux.transport.internal.server;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.internal.Messages;
import io.graphflux.live.internal.History;
import io.graphflux.live.internal.log.Version;
import io.graphflux.live.internal.log.VersionGoneException;
import io.graphflux.transport.internal.wire.Protocol;
import io.graphflux.transport.internal.wire.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Finds the graph version that one request names, and waits without blocking for a commit that has
 * not arrived. It keeps its graphs open until it is closed, even if the store is replaced.
 */
final class Versions implements AutoCloseable {
  private final ServedGraphs all;

  /** The current one comes first. */
  private final List<ServedGraph> graphs;

  private final Duration longestWait;

  /** A version, and the graph that has it. */
  record Found(ServedGraph graph, History history, Version version) {
    Snapshot snapshot() {
      return history.snapshot(version.commit());
    }
  }

  Versions(ServedGraphs all, List<ServedGraph> pinned, Duration longestWait) {
    this.all = all;
    graphs = pinned;
    this.longestWait = longestWait;
  }

  /** That of the current graph. */
  History history() {
    History history = graphs.get(0).history();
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
  Mono<Found> toSample(Call call) {
    call.sampler();
    return since(call, () -> call.response().header(Protocol.REPLACED_HEADER, "true"))
        .then(Mono.defer(() -> named(call)))
        .doOnNext(found -> call.checkSampler());
  }

  /** The version that a request names as its graph, or else the latest. */
  Mono<Found> named(Call call) {
    String text = call.parameter(Protocol.GRAPH_VERSION).orElse(null);
    if (text == null) {
      return Mono.just(latest());
    }
    Found known = find(text);
    return (known == null ? exactly(call, text) : Mono.just(known))
        .doOnNext(found -> found.graph.noteNamed());
  }

  Found latest() {
    History history = history();
    return new Found(graphs.get(0), history, history.latest());
  }

  /** In the first graph that has it. */
  private @Nullable Found find(String text) {
    history();
    for (ServedGraph graph : graphs) {
      Version version = graph.find(text);
      if (version != null) {
        return new Found(graph, graph.history(), version);
      }
    }
    return null;
  }

  /** A version of the current graph, which may be yet to come. */
  Mono<Found> exactly(Call call, String text) {
    long commit = Version.commitOf(text);
    Mono<Found> own = history().isLive() && commit >= 0 ? at(call, commit) : Mono.just(latest());
    return own.map(
        found -> {
          if (!found.version.text().equals(text)) {
            throw Refusal.conflict(
                "It has graph version "
                    + found.version.text()
                    + ", not "
                    + Messages.quote(text)
                    + ". Serve the same store on every worker. If that was replaced, make a new"
                    + " loader.");
          }
          return found;
        });
  }

  /** As below, for a request that cannot go on in another graph. */
  Mono<Void> since(Call call) {
    return since(
        call,
        () -> {
          throw Refusal.conflict(
              "Its store was replaced by one with other commits, so its batches do not follow those"
                  + " that you have. Start the follower again, from a batch that both stores"
                  + " have.");
        });
  }

  /** Completes once the worker has the version that a request saw earlier, or has replaced it. */
  private Mono<Void> since(Call call, Runnable ifReplaced) {
    String text = call.parameter(Protocol.SINCE).orElse(null);
    if (text == null) {
      return Mono.empty();
    }
    ServedGraph current = graphs.get(0);
    Found known = find(text);
    if (known != null) {
      all.noteSeen(text, known.graph);
    }
    if (known != null && known.graph.equals(current)) {
      return Mono.empty();
    }
    if (known != null || all.wasSeenInAnother(text, current)) {
      return Mono.fromRunnable(ifReplaced);
    }
    long commit = Version.commitOf(text);
    return (commit >= 0 && commit < history().oldest().commit()
            ? Mono.<Void>empty()
            : exactly(call, text).onErrorComplete(VersionGoneException.class).then())
        .doOnSuccess(passed -> all.noteSeen(text, current));
  }

  Mono<Found> at(Call call, long commit) {
    return waitFor(call, latest -> latest.commit() >= commit, "commit " + commit)
        .map(history -> new Found(graphs.get(0), history, history.version(commit)));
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

  @Override
  public void close() {
    graphs.forEach(graph -> graph.lifetime().unpin());
  }
}
