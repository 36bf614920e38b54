package io.graphflux.experiments.internal.bench;

import static java.util.Objects.requireNonNull;

import io.graphflux.experiments.internal.spec.EventSpec;
import io.graphflux.experiments.internal.spec.GraphSpec;
import io.graphflux.experiments.internal.spec.Setup;
import io.graphflux.feed.Feeder;
import io.graphflux.files.EventFile;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** A setup's events, and the temporary live graph that they grow. */
final class EventStream implements AutoCloseable {
  private final Setup setup;
  private final EventSpec spec;
  private final Map<String, ColumnType> labels = new LinkedHashMap<>();
  private final Scratch scratch = new Scratch();
  private final LiveGraph live;

  /** Starts from a copy of the graph, or with none from the columns of the file. */
  EventStream(Setup setup, @Nullable Graph graph) {
    this.setup = setup;
    spec = requireNonNull(setup.events());
    spec.labels().forEach(name -> labels.put(name, ColumnType.of(ElementType.INT64)));
    Path store = scratch.resolve("live");
    try {
      if (graph == null) {
        file().createStore(store);
      } else {
        Store.save(graph, store);
      }
      live = LiveGraph.open(store);
    } catch (RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  LiveGraph graph() {
    return live;
  }

  Feeder feeder() {
    Feeder feeder =
        Feeder.of(live)
            .plan(setup.plan())
            .linger(Duration.ofNanos((long) (spec.lingerMillis() * 1e6)));
    return labels.isEmpty() ? feeder : feeder.labels(labels);
  }

  /** Refuses a plan that does not fit, and a file that would leave the trainer idle. */
  static void check(Setup setup, @Nullable Graph graph, double seconds) {
    try (EventStream stream =
        setup.source().get("events").check(() -> new EventStream(setup, graph))) {
      setup.source().get("plan").check(() -> stream.feeder().record(Flux.empty()).blockOptional());
      setup.source().get("events").get("file").check(() -> stream.count(seconds));
    }
  }

  private long count(double seconds) {
    long count =
        file()
            .events(live)
            .index()
            .takeWhile(each -> spec.secondsOf(each.getT1()) < seconds)
            .count()
            .blockOptional()
            .orElseThrow();
    if (spec.secondsOf(count) < seconds) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "its %,d events last %.2f seconds, less than a run. Lower the rate or the seconds.",
              count,
              spec.secondsOf(count)));
    }
    return count;
  }

  /** Each is sent when it is due, or as soon after as it is asked for. */
  Flux<Event> events() {
    return Flux.defer(
        () -> {
          long start = System.nanoTime();
          return (spec.file() == null ? randomEdges() : file().events(live))
              .index()
              .publishOn(Schedulers.boundedElastic())
              // Fused, the sleeps would fall to whichever thread takes the events.
              .hide()
              .handle(
                  (each, sink) -> {
                    try {
                      Stopwatch.sleepUntil(start + (long) (spec.secondsOf(each.getT1()) * 1e9));
                      sink.next(each.getT2());
                    } catch (InterruptedException e) {
                      sink.complete();
                    }
                  });
        });
  }

  private EventFile file() {
    return EventFile.of(requireNonNull(spec.file())).labels(labels);
  }

  private Flux<Event> randomEdges() {
    GraphSpec graph = requireNonNull(setup.graph());
    Random random = new Random(graph.seed());
    return Flux.generate(
        sink ->
            sink.next(
                Event.edge(
                    Integer.toString(random.nextInt(graph.nodes())),
                    Integer.toString(random.nextInt(graph.nodes())))));
  }

  @Override
  public void close() {
    try (scratch) {
      live.close();
    }
  }
}
