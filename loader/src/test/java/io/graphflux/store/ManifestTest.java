package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.Fixtures;
import io.graphflux.internal.DamagedException;
import io.graphflux.live.Event;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A live store whose manifest is changed must not open as another graph, or lose its log. */
class ManifestTest {
  @TempDir Path store;

  private Map<Path, Long> sizes() throws IOException {
    try (Stream<Path> files = Files.walk(store)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.endsWith(".lock"))
          .collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
    }
  }

  private void assertRefusedAfter(String from, String to, String cause) throws IOException {
    Path manifest = store.resolve("graph.json");
    String whole = Files.readString(manifest);
    assertThat(whole).contains(from);
    Files.writeString(manifest, whole.replace(from, to));
    Map<Path, Long> before = sizes();

    assertThat(
            List.<ThrowingCallable>of(
                () -> Store.open(store),
                () -> Store.update(store, same -> same),
                () -> LiveGraph.isLive(store),
                () -> LiveGraph.read(store),
                () -> LiveGraph.open(store)))
        .allSatisfy(
            use ->
                assertThatThrownBy(use)
                    .isInstanceOf(DamagedException.class)
                    .hasMessageContaining(manifest + ": " + cause));
    assertThat(sizes()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
"live"               | "mive"               | its checksum is wrong
"folded" : 1         | "folded" : 0         | its checksum is wrong
"floor" : 0          | "floor" : 1          | its checksum is wrong
"ids" : [ 3          | "ids" : [ 2          | its checksum is wrong
"format_version" : 5 | "format_version" : 1 | its checksum is wrong
"crc32c"             | "crc32b"             | its checksum is missing
""")
  void aChangeIsFoundBeforeAnyKeyIsBelieved(String from, String to, String cause)
      throws IOException {
    Store.save(Fixtures.ring(3), store);
    try (LiveGraph live = LiveGraph.open(store)) {
      live.commit(List.of(Event.edge("0", "1")));
      live.compact();
    }
    assertRefusedAfter(from, to, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
"live"               | "mive"               | unknown key "mive"
"format_version" : 3 | "format_version" : 1 | unknown key "live"
"format_version" : 3 | "format_version" : 2 | unknown key "live"
"format_version" : 3 | "format_version" : 4 | unknown key "node_types"
"format_version" : 3 | "format_version" : 5 | its checksum is missing
""")
  void anOlderOneHasOnlyTheKeysOfItsFormat(String from, String to, String cause) throws Exception {
    Path fixture = Path.of(ManifestTest.class.getResource("/stores/v3/live").toURI());
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, store.resolve(fixture.relativize(file)));
      }
    }
    assertRefusedAfter(from, to, cause);
  }
}
