package io.graphflux.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Retention;
import io.graphflux.store.Store;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import io.graphflux.transport.internal.wire.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Sinks;

class LiveWorkerTest {
  private static final String TOKEN = "a-token-of-some-length";

  @TempDir Path folder;

  private LiveGraph writer(String name) {
    return Growing.create(folder.resolve(name), Retention.defaults());
  }

  private static int port(Worker worker) {
    return Address.parse(worker.address()).port();
  }

  private static void awaitCaughtUp(Replica replica, LiveGraph writer) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .until(() -> replica.graph().info().version().equals(writer.info().version()));
  }

  private static Map<Path, String> contents(Path store) throws IOException {
    Map<Path, String> all = new TreeMap<>();
    try (Stream<Path> files = Files.walk(store)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
      }
    }
    return all;
  }

  @Test
  void aLoaderKeepsItsVersionWhileTheGraphGrows() {
    try (LiveGraph graph = writer("g");
        Worker worker = Worker.start(graph, 0)) {
      Growing.grow(graph, 2);
      Workers workers = Workers.at(worker.address());
      try (Loader early = Loader.of(workers, Growing.ALL)) {
        Growing.grow(graph, 3);
        assertThat(Growing.digests(workers)).isEqualTo(Growing.digests(SampleSource.of(graph)));
        assertThat(Growing.digests(early))
            .isEqualTo(Growing.digests(SampleSource.of(graph.toGraph(2))))
            .isEqualTo(Growing.digests(workers.commit(2)))
            .isNotEqualTo(Growing.digests(workers));
      }
    }
  }

  @Test
  void aRequestWaitsForItsCommitUpToADeadline() throws IOException {
    try (LiveGraph graph = writer("g");
        Worker worker = Worker.start(graph, 0);
        Request waiting = new Request(worker, "GET /v1/graph?commit=2", "")) {
      assertThat(Request.answer(worker, "GET /v1/graph?commit=1", "", "GraphFlux-Wait: 100"))
          .startsWith("http/1.1 503")
          .contains("\"pending\":true", "commit 1 did not come within 0.1 s");
      Growing.grow(graph, 2);
      assertThat(Json.parse(waiting.body()).get("version").text())
          .isEqualTo(graph.info(2).version());
    }
  }

  @Test
  void aVersionPastRetentionIsGone() throws IOException {
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults().commits(2));
        Worker worker = Worker.start(graph, 0);
        Loader early = Loader.of(Workers.at(worker.address()), Growing.ALL);
        OnDemand sampler = OnDemand.of(Workers.at(worker.address()), Growing.ALL)) {
      Growing.grow(graph, 6);
      graph.compact();
      assertThat(Request.answer(worker, "GET /v1/graph?commit=1", "")).startsWith("http/1.1 410");
      assertThatThrownBy(() -> Growing.digests(early)).hasMessageContaining("is gone");
      assertThatThrownBy(() -> sampler.get(Query.nodes("a").commit(1)))
          .hasMessageContaining("is gone");
      sampler.get(Query.nodes("n6")).close();
    }
  }

  @Test
  void workersAtDifferentCommitsAreOneGraphAndAnotherHistoryIsNot() {
    try (LiveGraph graph = writer("g");
        Worker ahead = Worker.start(graph, 0);
        LiveGraph other = writer("other");
        Worker foreign = Worker.start(other, 0)) {
      Growing.grow(graph, 1);
      other.commit(List.of(Event.node("z")));
      Growing.grow(other, 9);
      Replica.start(Workers.at(ahead.address()), folder.resolve("copy")).close();
      Growing.grow(graph, 3);
      try (LiveGraph copy = LiveGraph.open(folder.resolve("copy"));
          Worker behind =
              Growing.serve(copy, 0, Access.defaults().waitForCommits(Duration.ofMillis(50)));
          Loader loader =
              Loader.of(
                  Workers.at(foreign.address(), behind.address(), ahead.address())
                      .patience(Duration.ofSeconds(10)),
                  Growing.ALL)) {
        assertThat(loader.graph().version()).isEqualTo(graph.info().version());
        assertThat(loader.notices())
            .anyMatch(line -> line.contains(foreign.address() + ": It has graph version"));
        List<String> expected = Growing.digests(loader);
        for (long commit = 2; commit <= 4; commit++) {
          copy.history().append(graph.history().record(commit));
        }
        ahead.close();
        assertThat(Growing.digests(loader))
            .isEqualTo(expected)
            .isEqualTo(Growing.digests(SampleSource.of(graph)));
      }
    }
  }

  @Test
  void aFollowerCatchesUpAfterARestartOfEitherSide() {
    Access access = Access.defaults().token(TOKEN);
    Path copy = folder.resolve("copy");
    try (LiveGraph graph = writer("g")) {
      Growing.grow(graph, 2);
      Worker worker = Growing.serve(graph, 0, access);
      Workers writer = Workers.at(worker.address()).token(TOKEN);
      assertThatThrownBy(() -> Replica.start(Workers.at(worker.address()), copy))
          .hasMessageContaining("needs its token");
      try (Replica replica = Replica.start(writer, copy)) {
        Growing.grow(graph, 2);
        awaitCaughtUp(replica, graph);
      }
      worker.close();
      Growing.grow(graph, 2);
      try (Replica replica = Replica.start(writer, copy);
          Worker follower = Worker.start(replica, 0)) {
        assertThat(replica.graph().latest()).isEqualTo(4);
        try (Worker again = Growing.serve(graph, port(worker), access)) {
          assertThat(Growing.digests(Workers.at(follower.address()).commit(6)))
              .isEqualTo(Growing.digests(Workers.at(again.address()).token(TOKEN)));
        }
      }
    }
  }

  @Test
  void aReplicaOutlastsAListOfWorkersThatStaysEmptyPastItsPatience() throws InterruptedException {
    Sinks.Many<List<String>> lists = Sinks.many().replay().latest();
    Workers listed =
        Workers.at(lists.asFlux()).timeout(Duration.ofSeconds(2)).patience(Duration.ZERO);
    try (LiveGraph graph = writer("g");
        Worker first = Worker.start(graph, 0);
        Worker second = Worker.start(graph, 0)) {
      lists.tryEmitNext(List.of(first.address()));
      try (Replica replica = Replica.start(listed, folder.resolve("copy"))) {
        lists.tryEmitNext(List.of());
        first.close();
        Thread.sleep(3000);
        Growing.grow(graph, 2);
        lists.tryEmitNext(List.of(second.address()));
        awaitCaughtUp(replica, graph);
      }
    }
  }

  @Test
  void aFollowerBehindRetentionIsCopiedAfreshWhileItServes() {
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults().commits(2))) {
      Worker worker = Worker.start(graph, 0);
      try (Replica replica = Replica.start(Workers.at(worker.address()), folder.resolve("copy"));
          Worker follower = Worker.start(replica, 0)) {
        worker.close();
        Growing.grow(graph, 8);
        graph.compact();
        LiveGraph before = replica.graph();
        try (Worker again = Worker.start(graph, port(worker))) {
          awaitCaughtUp(replica, graph);
          assertThat(replica.graph()).isNotSameAs(before);
          Growing.grow(graph, 1);
          assertThat(Growing.digests(Workers.at(follower.address()).commit(9)))
              .isEqualTo(Growing.digests(Workers.at(again.address())));
        }
      }
    }
  }

  @Test
  void aFolderOfAnotherHistoryIsRefusedAndLeftAsItIs() throws IOException {
    try (LiveGraph forked = writer("forked")) {
      forked.commit(List.of(Event.node("z")));
    }
    Store.save(
        Graph.builder().nodes(5).edges(new int[] {1}, new int[] {2}).build(),
        folder.resolve("plain"));
    Files.writeString(Files.createDirectory(folder.resolve("notes")).resolve("a.txt"), "mine");
    try (LiveGraph graph = Growing.create(folder.resolve("g"), Retention.defaults().commits(3));
        Worker worker = Worker.start(graph, 0)) {
      // At first they have commits in common, and then none.
      for (int commits : new int[] {2, 8}) {
        Growing.grow(graph, commits);
        graph.compact();
        for (String name : List.of("forked", "plain", "notes")) {
          Map<Path, String> before = contents(folder.resolve(name));
          assertThatThrownBy(
                  () -> Replica.start(Workers.at(worker.address()), folder.resolve(name)))
              .hasMessageContaining(name.equals("notes") ? "notes" : "holds another graph");
          assertThat(contents(folder.resolve(name))).isEqualTo(before);
        }
      }
    }
  }

  @Test
  void onlyTheFilesOfTheStoreAreServed() throws IOException {
    try (LiveGraph graph = writer("g");
        Worker worker = Worker.start(graph, 0);
        Worker fixed = Worker.start(Growing.base(), 0)) {
      Files.writeString(folder.resolve("beside"), "private");
      Files.writeString(folder.resolve("g/within"), "private");
      assertThat(Request.answer(worker, "GET /v1/files/graph.json", ""))
          .endsWith(Files.readString(folder.resolve("g/graph.json")));
      for (String name : List.of("within", "../beside", "..%2Fbeside", folder + "/beside")) {
        assertThat(Request.answer(worker, "GET /v1/files/" + name, "")).startsWith("http/1.1 404");
      }
      assertThatThrownBy(() -> Replica.start(Workers.at(fixed.address()), folder.resolve("copy")))
          .hasMessageContaining("not live");
    }
  }
}
