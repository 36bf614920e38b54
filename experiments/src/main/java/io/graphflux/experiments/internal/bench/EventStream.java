package io.graphflux.experiments.internal.bench;

import io.graphflux.experiments.internal.spec.EventSpec;
import io.graphflux.experiments.internal.spec.GraphSpec;
import io.graphflux.live.Event;
import java.util.Random;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * Random edges among a graph's nodes, each sent when it is due, or as soon after as it is asked
 * for.
 */
final class EventStream {
  private EventStream() {}

  static Flux<Event> of(EventSpec spec, GraphSpec graph) {
    return Flux.defer(
            () -> {
              long start = System.nanoTime();
              Random random = new Random(graph.seed());
              return Flux.<Event, Long>generate(
                  () -> 0L,
                  (number, sink) -> {
                    try {
                      Stopwatch.sleepUntil(start + (long) (spec.secondsOf(number) * 1e9));
                      sink.next(
                          Event.edge(
                              Integer.toString(random.nextInt(graph.nodes())),
                              Integer.toString(random.nextInt(graph.nodes()))));
                    } catch (InterruptedException e) {
                      sink.complete();
                    }
                    return number + 1;
                  });
            })
        .subscribeOn(Schedulers.boundedElastic());
  }
}
