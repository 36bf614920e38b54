package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.frame.ColumnType;
import io.graphflux.frame.ElementType;
import io.graphflux.graph.Relation;
import io.graphflux.live.Alteration;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.live.internal.overlay.State;
import io.graphflux.sample.Plan;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class RemoteErasureTest {
  private static final String ANN = "ann-lovelace";

  @TempDir Path folder;

  private static String digest(Batch batch) {
    try (batch) {
      return batch.number() + " " + batch.digest();
    }
  }

  private static boolean anyFileHolds(Path store, String text) throws IOException {
    try (Stream<Path> all = Files.walk(store)) {
      for (Path file :
          all.filter(each -> Files.isRegularFile(each) && !each.endsWith(".lock")).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          return true;
        }
      }
      return false;
    }
  }

  @Test
  void replicasAndReadersOfTheLogFollowAnAlterationAndAnErasure() throws Exception {
    Path store = folder.resolve("g");
    Flux<Event> events =
        Flux.range(0, 4).map(i -> Event.edge(i == 1 ? ANN : "u" + i, "v" + i).with("time", i));
    try (LiveGraph graph = Growing.create(store, Retention.defaults());
        LiveGraph reader = LiveGraph.read(store);
        Worker writer = Worker.start(graph, 0)) {
      Workers source = Workers.at(writer.address());
      Replica.start(source, folder.resolve("late")).close();
      try (Replica early = Replica.start(source, folder.resolve("early"))) {
        List<String> fed =
            Feeder.of(graph)
                .plan(Plan.links(Relation.DEFAULT).fanout(2).batchSize(1))
                .batches(events)
                .map(RemoteErasureTest::digest)
                .collectList()
                .block();
        while (early.graph().latest() < graph.latest()) {
          Thread.sleep(10);
        }
        assertThat(anyFileHolds(folder.resolve("early"), ANN)).isTrue();
        graph.alter(Alteration.addColumn("node", "risk", ColumnType.of(ElementType.FLOAT32)));
        graph.erase("node", List.of(ANN));

        try (Replica late = Replica.start(source, folder.resolve("late"))) {
          for (LiveGraph copy : List.of(early.graph(), late.graph(), reader)) {
            while (copy.latest() < graph.latest() || copy.history().read(State::isErasureDue)) {
              Thread.sleep(10);
            }
            try (Worker worker = Worker.start(copy, 0);
                Follower follower = Follower.of(Workers.at(worker.address()))) {
              assertThat(follower.replay(0, 4).map(RemoteErasureTest::digest).collectList().block())
                  .containsExactly(fed.get(0), fed.get(2), fed.get(3));
              assertThat(follower.skippedBatches()).isEqualTo(1);
              assertThat(Growing.digests(Workers.at(worker.address())))
                  .isEqualTo(Growing.digests(SampleSource.of(graph)));
              assertThatThrownBy(() -> Growing.digests(Workers.at(worker.address()).commit(2)))
                  .hasMessageContaining("which was erased");
            }
          }
        }
      }
    }
    assertThat(anyFileHolds(folder, ANN)).isFalse();
  }
}
