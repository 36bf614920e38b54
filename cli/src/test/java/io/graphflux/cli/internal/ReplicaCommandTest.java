package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.graph.Graph;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.Workers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaCommandTest {
  @TempDir Path folder;

  private static void grow(LiveGraph graph, int commits) {
    for (int i = 0; i < commits; i++) {
      graph.commit(List.of(Event.edge(Long.toString(graph.latest() % 9), "0")));
    }
  }

  private static List<String> digests(SampleSource source) {
    try (Loader loader = Loader.of(source, Plan.nodes("all").fanout(-1).batchSize(4))) {
      return loader.map(0, Batch::digest).collectList().block();
    }
  }

  @Test
  void oneProcessReadsTheLogAndAnotherFollowsItAcrossAKill() {
    Path store = folder.resolve("g");
    Path copy = folder.resolve("copy");
    Store.save(Graph.builder().nodes(9).edges(new int[] {1, 2}, new int[] {0, 1}).build(), store);
    try (LiveGraph graph = LiveGraph.open(store);
        WorkerProcess reader = new WorkerProcess(store)) {
      String address = reader.awaitAddress();
      for (String preload : List.of("yes", "no")) {
        grow(graph, 20);
        try (WorkerProcess replica =
            new WorkerProcess(copy, "--replica-of", address, "--preload", preload)) {
          String own = replica.awaitAddress();
          grow(graph, 5);
          assertThat(digests(Workers.at(own).commit(graph.latest())))
              .isEqualTo(digests(SampleSource.of(graph)));
          assertThat(Call.output("sample --format digest --commit 3 --workers", own))
              .isEqualTo(Call.output("sample --format digest --commit 3 --workers", address))
              .isNotEqualTo(Call.output("sample --format digest --workers", own));
          // The kill comes while it takes these.
          grow(graph, 20);
        }
      }
    }
  }

  @Test
  void flagsThatDoNotFitAreNamed() {
    assertThat(Call.of("serve", folder, "--peer-tls").err()).contains("need --replica-of");
    assertThat(Call.of("serve", folder, "--wait -1").err()).contains("--wait");
    assertThat(Call.of("serve", folder, "--replica-of nowhere").err()).contains("HOST:PORT");
  }
}
