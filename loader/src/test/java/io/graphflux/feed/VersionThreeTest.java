package io.graphflux.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A live store, which has format version 3, and its log. The files are never written again. */
class VersionThreeTest {
  @TempDir Path folder;

  private Path copy() throws IOException, URISyntaxException {
    Path fixture = Path.of(VersionThreeTest.class.getResource("/stores/v3/live").toURI());
    Path store = folder.resolve("live");
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.toList()) {
        Files.copy(file, store.resolve(fixture.relativize(file).toString()));
      }
    }
    return store;
  }

  @Test
  void aCompactedStoreWithALogOpensWholeAndGrows() throws Exception {
    try (LiveGraph live = LiveGraph.open(copy())) {
      assertThat(live.info().version()).isEqualTo("7-7bb241377fa8c12eccd0b1cbdc480c40");
      assertThat(live.oldest()).isEqualTo(5);
      assertThat(live.offsets()).isEqualTo(Map.of("inbox", 12L));
      try (Graph graph =
          live.toGraph(live.commit(List.of(Event.edge("ann", "cy").with("time", 10))))) {
        assertThat(graph.edges().column("time").toLongArray())
            .containsExactly(2, 4, 5, 6, 7, 8, 9, 10);
        assertThat(graph.nodes().column("age").toLongArray()).startsWith(30, 41);
      }
    }
  }

  @Test
  void itsRecordedBatchIsMadeAgain() throws Exception {
    try (LiveGraph live = LiveGraph.read(copy());
        Follower follower = Follower.of(live);
        Batch batch = follower.replay(0, 1).single().block()) {
      assertThat(batch.digest()).isEqualTo("620522672c8000f5f114cf92e0449980");
    }
  }
}
