package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Position;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Messages;
import io.graphflux.live.LiveGraph;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.stream.Flow;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The flags of a loader: its source, which is a store or workers, and its window, rank and first
 * batch.
 */
final class SourceOptions {
  private static final Pattern PLACE = Pattern.compile("([0-9]{1,18}):([0-9]{1,18})");

  @Parameters(
      arity = "0..1",
      paramLabel = "STORE",
      description = "The store to sample, unless --workers is given.")
  @Nullable Path store;

  @Mixin WorkerOptions workerOptions = new WorkerOptions();

  @Option(
      names = "--commit",
      paramLabel = "N",
      description = "The commit of a live graph to read (default: the latest).")
  @Nullable Long commit;

  @Option(
      names = "--window",
      paramLabel = "N",
      description =
          "How many batches to prefetch (default: tuned automatically, from two per "
              + "sampling thread).")
  @Nullable Integer window;

  @Mixin FlowOptions flowOptions = new FlowOptions();

  @Mixin SamplerJars samplerJars = new SamplerJars();

  @Option(
      names = "--rank",
      paramLabel = "R",
      description = "This process's rank, which takes every W-th batch (default: 0).")
  int rank;

  @Option(
      names = "--world-size",
      paramLabel = "W",
      description = "The number of ranks (default: 1).")
  int worldSize = 1;

  @Option(
      names = "--no-filler",
      description = "Do not repeat batches to give all ranks equally many steps.")
  boolean noFiller;

  @Option(
      names = "--unordered",
      description = "Deliver an epoch's batches as they finish, not in order.")
  boolean unordered;

  @Option(
      names = "--from",
      paramLabel = "EPOCH:NUMBER",
      description = "The first batch (default: 0:0). Not for predict, or train without --follow.")
  @Nullable String from;

  Flow flow() {
    return window == null ? flowOfAnyWindow() : flowOfAnyWindow().window(window);
  }

  /** The flow of all flags but --window. */
  Flow flowOfAnyWindow() {
    return samplerJars
        .applyTo(flowOptions.flow())
        .rank(rank, worldSize)
        .filler(!noFiller)
        .ordered(!unordered);
  }

  /** The plan with the batch size and fanout of any --settings, for the plan flags to amend. */
  Plan tuned(Plan plan) {
    return flowOptions.settings().applyTo(plan);
  }

  /** Where a loader's stream starts. The flag's form is checked at once. */
  Function<Loader, Position> start() {
    Matcher place = PLACE.matcher(from == null ? "0:0" : from);
    if (!place.matches()) {
      throw new IllegalArgumentException(
          "--from is EPOCH:NUMBER, as in 2:38, unlike "
              + Messages.quote(requireNonNull(from))
              + ".");
    }
    return loader ->
        loader.position(Long.parseLong(place.group(1)), Long.parseLong(place.group(2)));
  }

  void refuseStart(String reason) {
    if (from != null) {
      throw new IllegalArgumentException("Leave out --from: " + reason);
    }
  }

  /** Opens the source, runs the work, and closes the source. */
  void use(Consumer<SampleSource> work) {
    workerOptions.checkEitherThisOr(store);
    if (store == null) {
      Workers workers = workerOptions.workers();
      work.accept(commit == null ? workers : workers.commit(commit));
    } else {
      useStore(store, work);
    }
  }

  /** The work may stop before the end of a stream, so the store's files are checked after it. */
  private void useStore(Path folder, Consumer<SampleSource> work) {
    if (LiveGraph.isLive(folder)) {
      try (LiveGraph graph = LiveGraph.read(folder, flowOptions.preload)) {
        work.accept(SampleSource.of(graph, commit == null ? graph.latest() : commit));
        graph.history().checkFiles(FileCheck.READ);
      }
      return;
    }
    if (commit != null && commit != 0) {
      throw new IllegalArgumentException(
          folder + " has never been fed, so it has only commit 0. Leave out --commit.");
    }
    if (ShardedStore.isSharded(folder)) {
      try (ShardedStore shards = ShardedStore.open(folder, Set.of(), flowOptions.preload)) {
        work.accept(SampleSource.of(shards));
        shards.shards().outline().lifetime().checkFiles(FileCheck.READ);
      }
      return;
    }
    try (Graph graph = Store.open(folder, flowOptions.preload)) {
      work.accept(SampleSource.of(graph));
      graph.lifetime().checkFiles(FileCheck.READ);
    }
  }
}
