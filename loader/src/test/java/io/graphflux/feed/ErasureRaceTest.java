package io.graphflux.feed;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.feed.internal.Recordings;
import io.graphflux.live.FileBytes;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.internal.log.ErasedException;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.internal.CheckedPlan;
import io.graphflux.sample.internal.SampleMaker;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.stream.internal.source.Thinning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class ErasureRaceTest {
  private static final String ANN = "ann-lovelace";

  @TempDir Path folder;

  private static void record(LiveGraph graph) {
    Feeds.feeder(graph, Feeds.LINKS).record(Flux.just(Feeds.edge(ANN, "n0", 5))).block();
  }

  @Test
  void aBatchIsRefusedIfItsNodeIsErasedBetweenTheDrawAndTheGathering() {
    try (LiveGraph graph = Feeds.open(folder)) {
      record(graph);
      CheckedPlan plan = Recordings.job(graph.history(), 0, Thinning.NONE).plan();
      Reservation erasing =
          size -> {
            graph.erase("node", List.of(ANN));
            return null;
          };

      assertThatThrownBy(
              () -> new SampleMaker(1).make(plan, 0, 0, new long[] {0}, HeldRows.NONE, erasing))
          .isInstanceOf(ErasedException.class);
    }
  }

  @Test
  void aReaderThatHasNotSeenTheOrderRefusesABatchWhoseRecordWasRewritten() throws IOException {
    Path store = folder.resolve("store");
    Path behind = folder.resolve("behind");
    try (LiveGraph graph = Feeds.open(folder)) {
      record(graph);
      Path segment = FileBytes.holding(store, ANN).get(0);
      try (Stream<Path> files = Files.walk(store)) {
        for (Path file : files.filter(each -> !each.endsWith(".lock")).toList()) {
          Files.copy(file, behind.resolve(store.relativize(file)));
        }
      }
      try (LiveGraph reader = LiveGraph.read(behind);
          Follower follower = Follower.of(reader)) {
        graph.erase("node", List.of(ANN));
        Files.move(
            Files.copy(segment, folder.resolve("rewritten")),
            behind.resolve(store.relativize(segment)),
            StandardCopyOption.ATOMIC_MOVE);

        assertThatThrownBy(() -> Feeds.digests(follower.replay(0, 1)))
            .isInstanceOf(ErasedException.class);
      }
    }
  }
}
