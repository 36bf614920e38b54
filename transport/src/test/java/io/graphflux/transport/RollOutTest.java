package io.graphflux.transport;

import static io.graphflux.transport.Rolling.awaitVersion;
import static io.graphflux.transport.Rolling.eventually;
import static io.graphflux.transport.Rolling.labelled;
import static io.graphflux.transport.Rolling.metric;
import static io.graphflux.transport.Rolling.overwrite;
import static io.graphflux.transport.Rolling.swap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.backup.Backup;
import io.graphflux.batch.Batch;
import io.graphflux.feed.Feeder;
import io.graphflux.feed.Follower;
import io.graphflux.graph.Relation;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import io.graphflux.sample.Plan;
import io.graphflux.shard.ShardedStore;
import io.graphflux.store.Store;
import io.graphflux.store.internal.Disk;
import io.graphflux.stream.Loader;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

class RollOutTest {
  private static final Plan ONE_HOP = Plan.nodes().fanout(-1).columns("y");

  @TempDir Path folder;

  private Path saved(String name, long label) {
    Store.save(labelled(label), folder.resolve(name));
    return folder.resolve(name);
  }

  private static Workers at(Worker... workers) {
    return Workers.at(Arrays.stream(workers).map(Worker::address).toList());
  }

  private static long label(OnDemand service) {
    try (Batch batch = service.get(Query.nodes("a"))) {
      return batch.nodes().column("y").getLong(0);
    }
  }

  private static List<String> digestsOf(long label) {
    return Growing.digests(SampleSource.of(labelled(label)));
  }

  @ParameterizedTest
  @CsvSource({
    "false, overwrite",
    "false, rename",
    "false, link",
    "true, overwrite",
    "true, rename",
    "true, link"
  })
  void queriesAndNewLoadersChangeOverWhileARunningLoaderKeepsItsVersion(boolean live, String way)
      throws IOException {
    Path first = saved("first", 1);
    if (live) {
      LiveGraph.open(first).close();
    }
    Path store = way.equals("link") ? Files.createSymbolicLink(folder.resolve("g"), first) : first;
    try (Worker worker = Worker.start(store, 0);
        Loader running = Loader.of(at(worker), Growing.ALL);
        OnDemand service = OnDemand.of(at(worker), ONE_HOP)) {
      assertThat(label(service)).isEqualTo(1);
      if (way.equals("overwrite")) {
        overwrite(store, labelled(2));
      } else if (way.equals("rename")) {
        swap(saved("second", 2), store);
      } else {
        Path link = Files.createSymbolicLink(folder.resolve("next"), saved("second", 2));
        Files.move(link, store, StandardCopyOption.ATOMIC_MOVE);
      }
      while (label(service) == 1) {
        assertThat(Growing.digests(running)).isEqualTo(digestsOf(1));
      }
      assertThat(label(service)).isEqualTo(2);
      assertThat(Growing.digests(at(worker))).isEqualTo(digestsOf(2));
      assertThat(Growing.digests(running)).isEqualTo(digestsOf(1));
    }
  }

  @Test
  void aSplitIsServedAndThenTheCommitsOfTheStoreMadeLive() throws IOException {
    Path store = saved("g", 1);
    try (Worker worker = Worker.start(store, 0);
        OnDemand service = OnDemand.of(at(worker), ONE_HOP)) {
      awaitVersion(
          worker,
          Store.update(
                  store, graph -> graph.toBuilder().split("node", "train", new int[] {0}).build())
              .version());
      try (Loader running = Loader.of(at(worker), Plan.nodes("train"))) {
        List<String> before = Growing.digests(running);
        try (LiveGraph graph = LiveGraph.open(store)) {
          graph.commit(List.of(Event.node("a").with("y", 7)));
          eventually(() -> label(service) == 7);
          assertThat(Growing.digests(running)).isEqualTo(before).hasSize(1);

          graph.compact();
          graph.erase("node", List.of("a"));
          awaitVersion(worker, graph.info().version());
          assertThatThrownBy(() -> Growing.digests(running)).hasMessageContaining("erased");
          assertThat(metric(worker, "worker_store_changes")).isEqualTo(2);
        }
      }
    }
  }

  @Test
  void aServiceFollowsWorkersThatChangeOverOneByOneAndThoseThatStartLater() {
    Sinks.Many<List<String>> addresses = Sinks.many().replay().latest();
    try (Worker one = Worker.start(saved("one", 1), 0);
        Worker two = Worker.start(saved("two", 1), 0)) {
      addresses.tryEmitNext(List.of(one.address(), two.address()));
      try (OnDemand service = OnDemand.of(Workers.at(addresses.asFlux()), ONE_HOP);
          Loader running = Loader.of(at(one, two), Growing.ALL)) {
        overwrite(folder.resolve("one"), labelled(2));
        eventually(() -> label(service) == 2);
        for (int i = 0; i < 30; i++) {
          assertThat(label(service)).isEqualTo(2);
        }
        assertThat(Growing.digests(running)).isEqualTo(digestsOf(1));

        overwrite(folder.resolve("two"), labelled(2));
        addresses.tryEmitNext(List.of(two.address()));
        assertThat(label(service)).isEqualTo(2);
        assertThat(Growing.digests(running)).isEqualTo(digestsOf(1));
        try (Worker later = Worker.start(folder.resolve("one"), 0)) {
          addresses.tryEmitNext(List.of(later.address()));
          assertThat(label(service)).isEqualTo(2);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDamagedOrHalfWrittenStoreIsServedOnlyOnceItIsWhole(boolean live) throws IOException {
    Path store = saved("g", 1);
    Path fresh = saved("fresh", 2);
    if (live) {
      LiveGraph.open(store).close();
      LiveGraph.open(fresh).close();
    }
    Path file =
        Disk.entries(fresh).stream()
            .filter(each -> each.toString().endsWith(".arrow"))
            .map(Path::getFileName)
            .findFirst()
            .orElseThrow();
    byte[] whole = Files.readAllBytes(fresh.resolve(file));
    Files.write(fresh.resolve(file), Arrays.copyOf(whole, whole.length / 2));
    try (Worker worker = Worker.start(store, 0);
        OnDemand service = OnDemand.of(at(worker), ONE_HOP)) {
      swap(fresh, store);
      eventually(() -> metric(worker, "worker_store_refused") == 1);
      assertThat(label(service)).isEqualTo(1);
      assertThat(Growing.digests(at(worker))).isEqualTo(digestsOf(1));
      assertThat(Request.answer(worker, "GET /healthz", "")).contains("200 ok");

      Files.write(store.resolve(file), whole);
      eventually(() -> label(service) == 2 && metric(worker, "worker_store_refused") == 0);
    }
  }

  @Test
  void oldVersionsAreBoundedInNumberAndTheOneInUseStays() throws IOException {
    Path store = saved("g", 0);
    try (Worker worker = Worker.start(store, 0);
        Loader running = Loader.of(at(worker), Growing.ALL)) {
      for (int label = 1; label <= 6; label++) {
        awaitVersion(worker, overwrite(store, labelled(label)));
        assertThat(Growing.digests(running)).isEqualTo(digestsOf(0));
      }
      assertThat(metric(worker, "worker_stores")).isEqualTo(5);
    }
  }

  @Test
  void anUnusedVersionIsFreedAndAnIdleServiceStillGoesOn() throws IOException {
    Path store = saved("g", 1);
    try (Worker worker = Rolling.serve(ServedStore.at(store).keepReplaced(Duration.ZERO));
        Loader idle = Loader.of(at(worker).patience(Duration.ofMillis(50)), Growing.ALL);
        OnDemand service = OnDemand.of(at(worker), ONE_HOP)) {
      awaitVersion(worker, overwrite(store, labelled(2)));
      eventually(() -> metric(worker, "worker_stores") == 1);
      assertThat(label(service)).isEqualTo(2);
      assertThatThrownBy(() -> Growing.digests(idle)).hasMessageContaining("make a new loader");
      Path maps = Path.of("/proc/self/maps");
      eventually(
          () ->
              !Files.exists(maps)
                  || Files.readAllLines(maps).stream()
                      .noneMatch(
                          line -> line.contains(store.toString()) && line.endsWith("(deleted)")));
    }
  }

  private static void record(Path store, String prefix, int events) {
    try (LiveGraph graph = LiveGraph.open(store)) {
      Feeder.of(graph)
          .plan(Plan.links(Relation.DEFAULT).fanout(2).batchSize(1))
          .record(Flux.range(0, events).map(i -> Event.edge(prefix + i, "a").with("time", 9)))
          .block();
    }
  }

  @Test
  void aRestoredStoreThatWasFedAnewIsNotTakenForTheOldOne() throws IOException {
    Path store = saved("g", 1);
    record(store, "early", 2);
    try (Worker worker = Worker.start(store, 0);
        Follower follower = Follower.of(at(worker).patience(Duration.ofMillis(50)))) {
      Backup.create(store, folder.resolve("backup"));
      record(store, "lost", 3);
      follower.replay(0, 5).doOnNext(Batch::close).blockLast();
      try (Loader running = Loader.of(at(worker), Growing.ALL);
          OnDemand service = OnDemand.of(at(worker), ONE_HOP)) {
        List<String> before = Growing.digests(running);
        record(folder.resolve("backup"), "anew", 5);
        swap(folder.resolve("backup"), store);
        eventually(() -> metric(worker, "feeder_version") == 7);

        service.get(Query.nodes("anew4")).close();
        assertThat(Growing.digests(running)).isEqualTo(before);
        assertThatThrownBy(() -> follower.replay(5, 6).blockLast())
            .hasMessageContaining("replaced by one with other commits");
      }
    }
  }

  @Test
  void aShardedStoreIsReplacedToo() throws IOException {
    ShardedStore.save(labelled(1), folder.resolve("g"), 2);
    ShardedStore.save(labelled(2), folder.resolve("fresh"), 2);
    Sinks.Many<List<String>> addresses = Sinks.many().replay().latest();
    ServedStore store = ServedStore.at(folder.resolve("g")).peers(Workers.at(addresses.asFlux()));
    try (Worker even = Rolling.serve(store.shards(Set.of(0)));
        Worker odd = Rolling.serve(store.shards(Set.of(1)))) {
      addresses.tryEmitNext(List.of(even.address(), odd.address()));
      try (Loader running = Loader.of(at(even, odd), Growing.ALL);
          OnDemand service = OnDemand.of(at(even, odd), ONE_HOP)) {
        swap(folder.resolve("fresh"), folder.resolve("g"));
        eventually(() -> label(service) == 2);
        assertThat(Growing.digests(running)).isEqualTo(digestsOf(1));
      }
    }
  }
}
