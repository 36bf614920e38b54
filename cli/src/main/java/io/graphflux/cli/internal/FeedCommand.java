package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.GraphFluxException;
import io.graphflux.feed.FeedCounts;
import io.graphflux.feed.Feeder;
import io.graphflux.frame.internal.TimeText;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphInfo;
import io.graphflux.internal.Messages;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.plan.PlanKey;
import io.graphflux.store.Preload;
import io.graphflux.store.Store;
import io.graphflux.store.internal.StoreFormat;
import io.graphflux.transport.Access;
import io.graphflux.transport.Worker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

@Command(
    name = "feed",
    footer =
        "%nWith --port it is a worker too. --json prints the run's events, rejected, commits,"
            + " batches and seconds, and the graph's nodes, edges and version.",
    description =
        "Add events to a live graph. Given any plan flag, also record batches, whose "
            + "seeds are the edge events of --links, or else the node events.")
final class FeedCommand implements Runnable {
  private static final long LONGEST_STOP_SECONDS = 30;

  private final Console console;
  private final CompletableFuture<Boolean> stop = new CompletableFuture<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final AtomicLong rejected = new AtomicLong();

  @Spec CommandSpec spec;

  @Mixin EventSourceOptions sourceOptions = new EventSourceOptions();

  @Option(
      names = "--commit-size",
      paramLabel = "N",
      description = "The most events in one commit (default: 10000).")
  @Nullable Integer commitSize;

  @Option(
      names = "--linger",
      paramLabel = "SECONDS",
      description = "How long a commit waits for more events (default: 0.05, or 1 with a plan).")
  @Nullable Double linger;

  @Option(
      names = "--retain",
      paramLabel = "LENGTH",
      description = "How long graph versions are kept, such as 12h (default: 7d).")
  @Nullable String retainedTime;

  @Option(
      names = "--retain-commits",
      paramLabel = "N",
      description =
          "How many graph versions are kept (default: 1000000). The store remembers both "
              + "limits, and giving only one resets the other.")
  @Nullable Long retainedCommits;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description = "The file for rejected events (default: STORE.rejects.jsonl).")
  @Nullable Path rejectsFile;

  @Option(
      names = "--max-rejects",
      paramLabel = "N",
      description = "Fail at the end if more events were rejected (default: 0).")
  long mostRejects;

  @Option(
      names = "--stop-at-reject",
      description =
          "Stop as soon as --max-rejects is exceeded, after committing the earlier events.")
  boolean stopAtReject;

  @Option(names = "--keep-serving", description = "With --port: keep serving after the last event.")
  boolean keepServing;

  @Mixin ListenOptions listenOptions = new ListenOptions();
  @Mixin FlowOptions flowOptions = new FlowOptions();
  @Mixin FeedPlanOptions planOptions = new FeedPlanOptions();

  @Mixin JsonOption output = new JsonOption();

  FeedCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (linger != null) {
      Seconds.check("--linger", linger);
    }
    if (mostRejects < 0) {
      throw new IllegalArgumentException("--max-rejects cannot be negative.");
    }
    if (keepServing && listenOptions.port == null) {
      throw new IllegalArgumentException("--keep-serving needs a --port.");
    }
    Access access = listenOptions.port == null ? null : listenOptions.access();
    Path folder = requireNonNull(sourceOptions.store);
    Optional<Plan> plan = planOptions.plan(spec.commandLine().getParseResult());
    Optional<Retention> retention = retention();
    if (sourceOptions.reads(rejectsPath(folder))) {
      throw new IllegalArgumentException(
          rejectsPath(folder)
              + " is being fed, so it cannot take the rejects. Name another file with --rejects.");
    }
    EventSourceOptions.Source source =
        sourceOptions.open(
            console, planOptions.labels(), plan.flatMap(each -> each.spec().find(PlanKey.TIME)));
    if (!Files.exists(folder.resolve(StoreFormat.MANIFEST))) {
      source.creator().accept(folder);
    } else if (!LiveGraph.isLive(folder)) {
      // Opening makes a store live, which a wrong file should not.
      try (Graph plain = Store.open(folder, Preload.NO)) {
        source.checker().accept(plain.info());
      }
    }
    Thread hook = new Thread(this::stopAndWait, "graphflux-feed-stop");
    Runtime.getRuntime().addShutdownHook(hook);
    try (LiveGraph graph =
            retention
                .map(kept -> LiveGraph.open(folder, kept, flowOptions.preload))
                .orElseGet(() -> LiveGraph.open(folder, flowOptions.preload));
        RejectsFile rejects =
            new RejectsFile(rejectsPath(folder), graph.offsets()).listedIn(folder);
        Worker worker =
            access == null
                ? null
                : Worker.start(graph, listenOptions.address(), flowOptions.flow(), access)) {
      if (worker != null) {
        listenOptions.announce(worker, report());
      }
      feed(graph, plan, source, rejects);
      if (keepServing) {
        stop.join();
      }
      if (worker != null) {
        worker.drain(listenOptions.drain());
      }
      if (rejected.get() > mostRejects) {
        throw new GraphFluxException(
            String.format(
                "Rejected events: %s, which %s lists. All others were committed. Pass --max-rejects"
                    + " N to allow so many.",
                Messages.count(rejected.get()), rejects.path()));
      }
    } finally {
      stopped.complete(true);
    }
  }

  private void stopAndWait() {
    stop.complete(true);
    stopped.completeOnTimeout(false, LONGEST_STOP_SECONDS, TimeUnit.SECONDS).join();
  }

  /** With neither flag, the store keeps the retention that it has. */
  private Optional<Retention> retention() {
    Retention kept = Retention.defaults();
    if (retainedTime != null) {
      kept =
          kept.age(
              Duration.ofSeconds(TimeText.length(retainedTime, Optional.of(TimeUnit.SECONDS))));
    }
    kept = retainedCommits == null ? kept : kept.commits(retainedCommits);
    return retainedTime == null && retainedCommits == null ? Optional.empty() : Optional.of(kept);
  }

  private Path rejectsPath(Path folder) {
    return rejectsFile != null ? rejectsFile : RejectsFile.usualOf(folder);
  }

  /** Where batches take standard output, all else goes to standard error. */
  private Console report() {
    return planOptions.seeds.format == null
        ? console
        : new Console(console.err(), console.err(), false);
  }

  private void feed(
      LiveGraph graph, Optional<Plan> plan, EventSourceOptions.Source source, RejectsFile rejects) {
    if (plan.isEmpty() && graph.history().latest().batches() > 0) {
      console.notice(
          "Earlier feeds of this store recorded batches. This one has no plan flags, such as"
              + " --links, so it records none, and trainers that follow get nothing.");
    }
    AtomicReference<@Nullable FeedCounts> counts = new AtomicReference<>();
    Feeder feeder =
        feeder(graph, plan)
            .onProgress(counts::set)
            .onReject(
                reject -> {
                  String place = source.place().apply(reject);
                  long count = rejected.incrementAndGet();
                  if (stopAtReject && count > mostRejects) {
                    throw new GraphFluxException(place + ": " + reject.reason());
                  }
                  rejects.add(reject, place);
                  if (count == 1) {
                    console.notice(
                        place
                            + ": "
                            + reject.reason()
                            + " This and any further rejects go to "
                            + rejects.path()
                            + ".");
                  }
                });
    long start = System.nanoTime();
    Flux<Event> events = source.reader().apply(graph, Mono.fromFuture(stop, true));
    if (planOptions.seeds.format == null) {
      feeder.record(events).block();
    } else {
      BatchPrinter.ofRecorded(console, planOptions.seeds.format).printAll(feeder.batches(events));
    }
    print(
        graph,
        Optional.ofNullable(counts.get()),
        plan.isPresent(),
        (System.nanoTime() - start) / 1e9);
  }

  private Feeder feeder(LiveGraph graph, Optional<Plan> plan) {
    Feeder feeder = Feeder.of(graph).flow(flowOptions.flow()).mix(planOptions.seeds.mix);
    feeder = commitSize == null ? feeder : feeder.commitSize(commitSize);
    feeder = linger == null ? feeder : feeder.linger(Seconds.of(linger));
    feeder = planOptions.labels().isEmpty() ? feeder : feeder.labels(planOptions.labels());
    return plan.map(feeder::plan).orElse(feeder);
  }

  private void print(
      LiveGraph graph, Optional<FeedCounts> counts, boolean planned, double seconds) {
    long events = counts.map(FeedCounts::events).orElse(0L);
    long batches = counts.map(FeedCounts::batches).orElse(0L);
    if (planned && events > 0 && batches == 0) {
      console.notice(
          "No event was a seed, so no batch was recorded. Seeds are node events, or edges with"
              + " --links, or labels with --labels.");
    }
    GraphInfo info = graph.info();
    new Report()
        .count("events", "Events", events)
        .count("rejected", "Rejected", counts.map(FeedCounts::rejected).orElse(0L))
        .count("commits", "Commits", counts.map(FeedCounts::commits).orElse(0L))
        .count("batches", "Batches", batches)
        .seconds("seconds", "Time", seconds)
        .count("nodes", "Nodes now", info.nodeCount())
        .count("edges", "Edges now", info.edgeCount())
        .text("version", "Version", info.version())
        .print(report(), output.json);
  }
}
