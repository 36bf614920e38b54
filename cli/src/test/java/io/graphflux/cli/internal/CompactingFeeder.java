package io.graphflux.cli.internal;

import io.graphflux.feed.FeedCounts;
import io.graphflux.feed.Feeder;
import io.graphflux.files.EventFile;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.sample.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Feeds a file to a store while it compacts without pause, and prints each commit's number. */
final class CompactingFeeder {
  private CompactingFeeder() {}

  /** Takes the store, the file and the plan's JSON. */
  public static void main(String[] arguments) {
    try (LiveGraph graph = LiveGraph.open(Path.of(arguments[0]), Retention.defaults().commits(8))) {
      CompletableFuture<FeedCounts> fed =
          Feeder.of(graph)
              .plan(Plan.fromJson(arguments[2]))
              .linger(Duration.ofHours(1))
              .onProgress(counts -> System.out.println(graph.latest()))
              .record(EventFile.of(Path.of(arguments[1])).events(graph))
              .toFuture();
      while (!fed.isDone()) {
        graph.compact();
      }
      fed.join();
    }
  }
}
