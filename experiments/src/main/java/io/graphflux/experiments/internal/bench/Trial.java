package io.graphflux.experiments.internal.bench;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.batch.Batch;
import io.graphflux.experiments.internal.results.Point;
import io.graphflux.experiments.internal.results.Run;
import io.graphflux.experiments.internal.results.Summary;
import io.graphflux.experiments.internal.spec.EventSpec;
import io.graphflux.experiments.internal.spec.Pace;
import io.graphflux.experiments.internal.spec.Policy;
import io.graphflux.experiments.internal.spec.Setup;
import io.graphflux.experiments.internal.spec.WorkerSpec;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import io.graphflux.internal.OptionalJars;
import io.graphflux.internal.Threads;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.train.internal.Feeding;
import io.graphflux.train.internal.Hyperparameters;
import io.graphflux.train.internal.Steps;
import io.graphflux.train.internal.Training;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;

/** One run of one policy, on a pipeline that is built for it and taken down after it. */
public final class Trial {
  private static final int POINTS = 200;
  private static final double SHORTEST_INTERVAL = 0.1;

  /** A trainer that waits for less than this share of its time is what holds the stream back. */
  private static final double FED = 0.1;

  private final Setup setup;
  private final Policy policy;
  private final Probe probe;
  private final Flow flow;
  private final Cluster cluster = new Cluster();
  private final Stopwatch watch = new Stopwatch();
  private final Deque<Runnable> closing = new ArrayDeque<>();
  private final CountDownLatch over = new CountDownLatch(1);
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final AtomicLong recorded = new AtomicLong();
  private @Nullable Loader loader;
  private List<Point> points = List.of();

  private Trial(Setup setup, Policy policy) {
    this.setup = setup;
    this.policy = policy;
    probe = new Probe(setup.events() == null ? "graphflux.loader." : "graphflux.follower.");
    flow = policy.applyTo(setup.flow()).metrics(probe);
  }

  /** Refuses a plan, a trainer or a file of events that does not fit, with its line. */
  public static void check(Setup setup, @Nullable Graph graph, double seconds) {
    if (setup.pace() instanceof Pace.Model) {
      OptionalJars.PYTORCH.require();
    }
    EventSpec events = setup.events();
    if (events != null && events.file() != null) {
      EventStream.check(setup, graph, seconds);
    } else {
      check(setup, requireNonNull(graph));
    }
  }

  private static void check(Setup setup, Graph graph) {
    setup
        .source()
        .get("plan")
        .check(
            () -> {
              try (Loader loader = Loader.of(graph, setup.plan())) {
                if (loader.batchCount() == 0) {
                  throw new IllegalArgumentException(
                      "it has no batches. Choose other seeds, or leave out drop_last.");
                }
                return loader.batchCount();
              }
            });
    if (setup.pace() instanceof Pace.Model model) {
      setup
          .source()
          .get("trainer")
          .check(
              () -> {
                hyperparameters(setup.plan(), model);
                return training(SampleSource.of(graph), setup).plan();
              });
    }
  }

  /** Runs for so many seconds. Whatever goes wrong becomes the run's failure. */
  public static Run run(
      Setup setup, @Nullable Graph graph, Policy policy, int repeat, double seconds)
      throws InterruptedException {
    Trial trial = new Trial(setup, policy);
    try {
      Summary summary;
      try {
        summary =
            trial.measure(
                setup.events() == null ? trial.load(requireNonNull(graph)) : trial.feed(graph),
                seconds);
      } finally {
        trial.closing.forEach(Runnable::run);
      }
      return new Run(policy.name(), setup.variables(), repeat, trial.points, summary, null);
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      LoggerFactory.getLogger(Trial.class).debug("A trial failed", e);
      return new Run(
          policy.name(),
          setup.variables(),
          repeat,
          trial.points,
          null,
          Messages.reason(Exceptions.unwrap(e)));
    }
  }

  /** Gives the trainer's loop, which ends only by an interrupt or a failure. */
  private Runnable load(Graph graph) {
    closing.push(cluster::close);
    SampleSource source =
        setup.workers().isEmpty()
            ? SampleSource.of(graph)
            : cluster.start(setup.workers(), own -> Worker.start(graph, 0, own));
    if (setup.pace() instanceof Pace.Model model) {
      Training training = training(source, setup);
      Steps steps =
          training.steps(hyperparameters(setup.plan(), model), open(source, training.plan()));
      closing.push(steps::close);
      return () -> {
        while (over.getCount() > 0) {
          steps.take(watch::arrived);
          watch.asked(false);
        }
      };
    }
    return stepThrough(open(source, setup.plan()).epochs(0, Long.MAX_VALUE));
  }

  private Loader open(SampleSource source, Plan plan) {
    Loader opened = Loader.of(source, plan, flow);
    closing.push(opened::close);
    loader = opened;
    return opened;
  }

  private static Training training(SampleSource source, Setup setup) {
    return new Training(new Feeding(source, setup.flow(), "cpu", false), setup.plan(), null);
  }

  private static Hyperparameters hyperparameters(Plan plan, Pace.Model model) {
    Hyperparameters usual = Hyperparameters.defaultsFor(plan);
    return new Hyperparameters(
        usual.kind(),
        usual.layers(),
        model.hidden(),
        usual.learningRate(),
        usual.dropout(),
        usual.weightDecay(),
        usual.epochs());
  }

  /** As {@link #load}, for events that grow a copy of the graph. */
  private Runnable feed(@Nullable Graph graph) {
    EventStream stream = new EventStream(setup, graph);
    closing.push(stream::close);
    LiveGraph live = stream.graph();
    Feeder feeder = stream.feeder().onProgress(counts -> recorded.set(counts.batches()));
    Flux<Event> events = stream.events();
    if (setup.workers().isEmpty()) {
      return stepThrough(feeder.flow(flow).lag(policy.lag()).batches(events));
    }
    closing.push(cluster::close);
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    Follower follower =
        Follower.of(
            cluster.start(
                setup.workers(), own -> Worker.start(live, anyPort, own, Access.defaults())),
            flow);
    closing.push(follower::close);
    Runnable trainer = stepThrough(follower.follow(0, policy.lag()));
    return () -> {
      Disposable recording = feeder.record(events).subscribe(counts -> {}, failure::complete);
      try {
        trainer.run();
      } finally {
        recording.dispose();
      }
    };
  }

  private Runnable stepThrough(Flux<Batch> batches) {
    OwnTrainer own = setup.pace() instanceof Pace.Own type ? new OwnTrainer(type) : null;
    if (own != null) {
      closing.push(own::close);
    }
    return () -> {
      long start = System.nanoTime();
      batches
          .doOnNext(
              batch -> {
                long next = batch.number() + 1;
                try (batch) {
                  long step = watch.arrived();
                  if (own == null) {
                    sleep(step, (System.nanoTime() - start) / 1e9);
                  } else {
                    own.step(batch);
                  }
                }
                watch.asked(setup.events() != null && recorded.get() <= next);
              })
          .doOnDiscard(Batch.class, Batch::close)
          .blockLast();
    };
  }

  private void sleep(long step, double seconds) {
    double millis = ((Pace.Scripted) setup.pace()).millis(step, seconds);
    try {
      over.await((long) (millis * 1e6), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Summary measure(Runnable trainer, double seconds) throws InterruptedException {
    Thread thread = Threads.named("experiment-trainer").newThread(trainer);
    thread.setUncaughtExceptionHandler((ended, cause) -> failure.complete(cause));
    ScheduledExecutorService kills =
        Executors.newSingleThreadScheduledExecutor(Threads.named("kills"));
    watch.asked(setup.events() != null);
    Series series = new Series(probe, watch, flow.memory());
    points = series.points();
    try {
      cluster.scheduleKills(kills);
      thread.start();
      long count = Math.max(1, Math.min(POINTS, Math.round(seconds / SHORTEST_INTERVAL)));
      for (int point = 1; point <= count; point++) {
        Stopwatch.sleepUntil(series.start() + (long) (seconds * 1e9 * point / count));
        if (failure.isDone()) {
          throw Exceptions.propagate(
              failure.join() instanceof Error error
                  ? new GraphFluxException(error.toString(), error)
                  : failure.join());
        }
        series.addPoint();
      }
      return series.summary(loader == null ? 0 : loader.peakBytes(), bottleneck(series));
    } finally {
      over.countDown();
      thread.interrupt();
      thread.join();
      kills.shutdownNow();
    }
  }

  private String bottleneck(Series series) {
    if (series.waitShare() <= FED) {
      return "trainer";
    }
    if (series.waitedMostlyForEvents()) {
      return "events";
    }
    if (loader != null && loader.times().bottleneck(series.waitShare()).equals("memory")) {
      return "memory";
    }
    return cluster.saturation(series.seconds()).orElseGet(this::causeOfLatency);
  }

  /**
   * Threads that have no work, or batches that spend most time in no stage, ask for a wider window.
   */
  private String causeOfLatency() {
    List<WorkerSpec> workers = setup.workers();
    int threads =
        workers.isEmpty() ? flow.threads() : workers.stream().mapToInt(WorkerSpec::threads).sum();
    boolean heldUp =
        workers.stream().anyMatch(WorkerSpec::needsLink)
            && 2 * probe.seconds("stage") < probe.seconds("latency");
    if (policy.window() > 0 && (heldUp || policy.window() < threads)) {
      return "window";
    }
    if (heldUp) {
      return workers.stream()
                  .mapToDouble(worker -> 2 * worker.delayMillis() - worker.slowMillis())
                  .sum()
              > 0
          ? "link"
          : "sample";
    }
    return Stream.of("sample", "gather", "transfer")
        .max(Comparator.comparingDouble(stage -> probe.seconds("stage", "stage", stage)))
        .orElseThrow();
  }
}
