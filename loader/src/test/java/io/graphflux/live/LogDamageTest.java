package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.graphflux.GraphFluxException;
import io.graphflux.feed.Feeder;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Relation;
import io.graphflux.sample.Plan;
import io.graphflux.store.Store;
import io.graphflux.stream.OnDemand;
import io.graphflux.stream.Query;
import io.graphflux.stream.SampleSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** What is lost or changed in a live store is refused, and only a torn commit is cut off. */
class LogDamageTest {
  private static final String ACKNOWLEDGED = "acknowledged";
  private static final String FIRST = "000000000000000000.log";

  @TempDir Path folder;
  private Path store;

  @BeforeEach
  void saveAnEdge() {
    store = folder.resolve("store");
    Store.save(
        Graph.builder()
            .nodeColumn("key", Column.of(List.of("ann", "bob")))
            .nodeColumn("x", Column.of(new long[] {0x1122334455667788L, 2}))
            .edges(new int[] {0}, new int[] {1})
            .edgeColumn("time", Column.of(new long[] {5}))
            .build(),
        store);
  }

  private static Event edge(int number) {
    return Event.edge("ann", "n" + number).with("time", number).from("file", number);
  }

  private void commit(int first, int last) {
    try (LiveGraph live = LiveGraph.open(store)) {
      IntStream.rangeClosed(first, last).forEach(number -> live.commit(List.of(edge(number))));
    }
  }

  private List<Path> files(String prefix) throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> file.getFileName().toString().startsWith(prefix))
          .toList();
    }
  }

  private Path file(String prefix) throws IOException {
    return files(prefix).get(0);
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new HashMap<>();
    for (Path file : files("")) {
      contents.put(file, HexFormat.of().formatHex(Files.readAllBytes(file)));
    }
    contents.remove(store.resolve(".lock"));
    return contents;
  }

  /** To read, to write and to set a retention, and no file changes. */
  private void assertRefused(String cause) throws IOException {
    Map<Path, String> before = contents();
    for (Supplier<LiveGraph> open :
        List.<Supplier<LiveGraph>>of(
            () -> LiveGraph.read(store),
            () -> LiveGraph.open(store),
            () -> LiveGraph.open(store, Retention.defaults().commits(9)))) {
      assertThatThrownBy(() -> open.get().close())
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("damaged")
          .hasMessageContaining(cause);
    }
    assertThat(contents()).isEqualTo(before);
  }

  private static void zeroTail(Path file, int count) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length - count, bytes.length, (byte) 0);
    Files.write(file, bytes);
  }

  @Test
  void acknowledgedCommitsThatAreZeroedOrCutOffAreAnError() throws IOException {
    commit(1, 99);
    int beforeLast = (int) Files.size(file(FIRST));
    commit(100, 100);
    byte[] bytes = Files.readAllBytes(file(FIRST));
    for (int lost : new int[] {4096, bytes.length - beforeLast, 40}) {
      Files.write(file(FIRST), Arrays.copyOf(bytes, bytes.length - lost));
      assertRefused("all up to 100 were acknowledged");
      Files.write(file(FIRST), bytes);
      zeroTail(file(FIRST), lost);
      assertRefused(FIRST);
    }
  }

  @Test
  void soIsAMissingFileOfTheLog() throws Exception {
    store = OldStores.copy("live", folder);
    commit(8, 9);
    for (String name : List.of(FIRST, "000000000000000008.log", ACKNOWLEDGED)) {
      Path file = file(name);
      Files.move(file, folder.resolve(name));
      assertRefused("log.");
      Files.move(folder.resolve(name), file);
    }
    commit(10, 10);
  }

  @Test
  void everyByteOfTheLogIsChecked() throws IOException {
    commit(1, 2);
    for (Path file : List.of(file(FIRST), file(ACKNOWLEDGED))) {
      byte[] bytes = Files.readAllBytes(file);
      for (int at = 0; at < bytes.length; at += at < 32 ? 1 : 11) {
        byte[] damaged = bytes.clone();
        damaged[at] ^= (byte) (1 << at % 8);
        Files.write(file, damaged);
        assertThatThrownBy(() -> LiveGraph.open(store))
            .hasMessageContainingAll("damaged", file.toString());
        assertThat(file).hasBinaryContent(damaged);
      }
      Files.write(file, bytes);
    }
  }

  @Test
  void aCommitThatWasNeverAcknowledgedIsCutOffAndKeptAside() throws IOException {
    commit(1, 1);
    int whole = (int) Files.size(file(FIRST));
    byte[] acknowledged = Files.readAllBytes(file(ACKNOWLEDGED));
    commit(2, 2);
    byte[] bytes = Files.readAllBytes(file(FIRST));
    for (int length = whole + 1; length < bytes.length - 40; length += 23) {
      // A file may also have been given its length, and not yet its last blocks.
      byte[] torn =
          Arrays.copyOf(Arrays.copyOf(bytes, length), length % 2 == 0 ? length : bytes.length);
      Files.write(file(FIRST), torn);
      Files.write(file(ACKNOWLEDGED), acknowledged);
      try (LiveGraph live = LiveGraph.open(store)) {
        assertThat(live.offsets()).isEqualTo(Map.of("file", 1L));
        assertThat(file(FIRST)).hasSize(whole);
        assertThat(file("torn.2.")).hasBinaryContent(Arrays.copyOfRange(torn, whole, torn.length));
        assertThat(live.commit(List.of(edge(3)))).isEqualTo(2);
      }
      Files.delete(file("torn.2."));
    }
  }

  @Test
  void aWholeCommitThatWasNotYetMarkedCounts() throws IOException {
    commit(1, 1);
    byte[] acknowledged = Files.readAllBytes(file(ACKNOWLEDGED));
    commit(2, 2);
    Files.write(file(ACKNOWLEDGED), acknowledged);
    try (LiveGraph live = LiveGraph.open(store)) {
      assertThat(live.latest()).isEqualTo(2);
    }
    zeroTail(file(FIRST), 40);
    assertRefused("acknowledged");
  }

  @Test
  void aLogOfTheFirstFormatMayBeCutShortButNotZeroed() throws Exception {
    store = OldStores.copy("recorded", folder);
    byte[] bytes = Files.readAllBytes(file(FIRST));
    for (int lost : new int[] {100, 2000, 4096}) {
      zeroTail(file(FIRST), lost);
      assertRefused(FIRST);
    }
    Files.write(file(FIRST), Arrays.copyOf(bytes, bytes.length - 100));
    try (LiveGraph live = LiveGraph.open(store)) {
      assertThat(live.latest()).isEqualTo(12);
      assertThat(files("torn.13.")).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"live\"|\"mive\"",
        "\"folded\" : 6|\"folded\" : 4",
        "\"folded\" : 6|\"folded\" : 7",
        "\"folded\" : 6|\"folded\" : 9",
        "\"floor\" : 2|\"floor\" : 0",
        "[ 7, 7 ]|[ 6, 7 ]",
        "[ 7, 7 ]|[ 7, 6 ]",
        "[ 7, 7 ]|[ 7, 8 ]",
        "[ 7, 7 ]|[ 7 ]",
        "log.4f12|log.4f13"
      })
  void aManifestWithNoChecksumThatDoesNotFitItsLogIsRefused(String right, String wrong)
      throws Exception {
    store = OldStores.copy("live", folder);
    Path manifest = store.resolve("graph.json");
    assertThat(manifest).content().contains(right);
    Files.writeString(manifest, Files.readString(manifest).replace(right, wrong));
    assertRefused(store.toString());
  }

  @Test
  void aFloorThatWouldLoseUpdatesOrShowThemEarlyIsRefused() throws Exception {
    store = OldStores.copy("updated", folder);
    Path manifest = store.resolve("graph.json");
    String text = Files.readString(manifest);
    for (int floor : new int[] {1, 2, 4, 5, 6, 7}) {
      Files.writeString(manifest, text.replace("\"floor\" : 3", "\"floor\" : " + floor));
      assertRefused("updates");
    }
  }

  @Test
  void aReaderThatMeetsDamageFailsUntilTheLogIsRestored() throws IOException {
    commit(1, 2);
    byte[] whole = Files.readAllBytes(file(ACKNOWLEDGED));
    try (LiveGraph live = LiveGraph.read(store);
        OnDemand queries = OnDemand.of(SampleSource.of(live), Plan.nodes().fanout(1))) {
      zeroTail(file(ACKNOWLEDGED), 12);
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> queries.get(Query.nodes("ann")).close())
                      .hasMessageContaining("log is damaged"));
      Files.write(file(ACKNOWLEDGED), whole);
      await()
          .untilAsserted(
              () ->
                  assertThatCode(() -> queries.get(Query.nodes("ann")).close())
                      .doesNotThrowAnyException());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void compactionGivesDamageNoFreshChecksum(boolean isOfFirstRelease) throws Exception {
    store = isOfFirstRelease ? OldStores.copy("updated", folder) : store;
    try (LiveGraph live = LiveGraph.open(store)) {
      live.commit(List.of(Event.node("2").with("x", 9)));
    }
    Path x = file("nodes.node.x.");
    String hex = HexFormat.of().formatHex(Files.readAllBytes(x));
    String value = isOfFirstRelease ? "03" + "00".repeat(15) : "8877665544332211";
    assertThat(hex).containsOnlyOnce(value);
    Files.write(x, HexFormat.of().parseHex(hex.replace(value, "1" + value.substring(1))));
    Map<Path, String> before = contents();
    assertThatThrownBy(
            () -> {
              try (LiveGraph live = LiveGraph.open(store)) {
                live.compact();
              }
            })
        .hasMessageContaining("damaged");
    assertThat(contents()).isEqualTo(before);
  }

  @Test
  void aFlippedBitAnywhereInACommitIsCaughtBeforeAReplicaStoresIt() throws Exception {
    Path original = OldStores.copy("recorded", Files.createDirectory(folder.resolve("writer")));
    store = OldStores.copy("recorded", folder);
    try (LiveGraph writer = LiveGraph.open(original);
        LiveGraph replica = LiveGraph.open(store)) {
      Feeder.of(writer)
          .plan(Plan.links(Relation.DEFAULT).fanout(2).time("time"))
          .record(Flux.just(edge(500)))
          .block();
      byte[] record = writer.history().record(14);
      Map<Path, String> before = contents();
      for (int at = 0; at < record.length; at++) {
        byte[] damaged = record.clone();
        damaged[at] ^= (byte) (1 << at % 8);
        assertThatThrownBy(() -> replica.history().append(damaged))
            .hasMessageContaining("wrong checksum");
      }
      assertThat(contents()).isEqualTo(before);
      replica.history().append(record);
      assertThat(replica.history().record(14)).isEqualTo(record);
    }
  }
}
