package io.graphflux.cli.internal;

import io.graphflux.feed.Follower;
import io.graphflux.internal.Messages;
import io.graphflux.live.LiveGraph;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "replay", description = "Print the batches that feed recorded.")
final class ReplayCommand implements Runnable {
  private final Console console;

  @Parameters(
      arity = "0..1",
      paramLabel = "STORE",
      description = "A live store, unless --workers is given.")
  @Nullable Path store;

  @Mixin WorkerOptions workerOptions = new WorkerOptions();
  @Mixin FlowOptions flowOptions = new FlowOptions();

  @Option(
      names = "--from",
      paramLabel = "N",
      description = "The first batch's number (default: the oldest retained).")
  @Nullable Long from;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after N batches.")
  long limit = Long.MAX_VALUE;

  @Option(names = "--follow", description = "Keep waiting for new batches.")
  boolean follow;

  @Option(
      names = "--format",
      paramLabel = "jsonl|digest|arrow",
      description = "Print each batch as sample does (default: jsonl).")
  BatchPrinter.Format format = BatchPrinter.Format.JSONL;

  ReplayCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (limit < 0 || (from != null && from < 0)) {
      throw new IllegalArgumentException(
          (limit < 0 ? "--limit" : "--from") + " cannot be negative.");
    }
    workerOptions.checkEitherThisOr(store);
    if (store == null) {
      print(Follower.of(workerOptions.workers(), flowOptions.flow()));
      return;
    }
    try (LiveGraph graph = LiveGraph.read(store, flowOptions.preload)) {
      print(Follower.of(graph, flowOptions.flow()));
    }
  }

  private void print(Follower follower) {
    try (follower) {
      long first = from == null ? follower.oldest() : from;
      long end = follow ? Long.MAX_VALUE : follower.recorded();
      if (first > end) {
        throw new IllegalArgumentException(
            "--from "
                + first
                + " is past the "
                + Messages.count(end)
                + " recorded batches. Pass --follow to wait for it.");
      }
      if (end == 0) {
        console.notice("No batch is recorded. A feed records batches when it has a plan.");
      }
      BatchPrinter.ofRecorded(console, format)
          .printAll(follower.replay(first, first + Math.min(limit, end - first)));
    }
  }
}
