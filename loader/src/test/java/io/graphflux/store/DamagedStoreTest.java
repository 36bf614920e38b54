package io.graphflux.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.Fixtures;
import io.graphflux.GraphFluxException;
import io.graphflux.frame.Column;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Json;
import io.graphflux.sample.Plan;
import io.graphflux.store.internal.Manifest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DamagedStoreTest {
  @TempDir Path store;
  private Path manifest;

  @BeforeEach
  void saveAGraphWithEveryKindOfFile() {
    Store.save(
        Fixtures.skewed(12, 40, 2, 1).toBuilder()
            .nodeColumn("key", Column.of(IntStream.range(0, 12).mapToObj(id -> "k" + id).toList()))
            .split("train", IntStream.range(0, 12).toArray())
            .build(),
        store);
    manifest = store.resolve("graph.json");
  }

  @Test
  void aPathWithNoStoreSaysWhatIsThere() throws IOException {
    assertRefused(store.resolve("nowhere"), "does not exist");
    assertRefused(manifest, "it is a file");
    Files.delete(manifest);
    assertRefused(store, "has no graph.json");
  }

  @Test
  void aFileThatIsMissingOrCutShortIsNamed() throws IOException {
    for (Path file : StoreFiles.data(store)) {
      byte[] whole = Files.readAllBytes(file);
      for (int size : new int[] {0, 7, whole.length / 2, whole.length - 1}) {
        Files.write(file, Arrays.copyOf(whole, size));
        assertRefused(store, file + ": it is cut short");
      }
      Files.delete(file);
      assertRefused(store, file + ": it is missing");
      Files.write(file, whole);
    }
  }

  @Test
  void aFileOfAnotherColumnIsRefused() throws IOException {
    Path features = StoreFiles.named(store, "nodes.node.x.");
    Files.copy(
        StoreFiles.named(store, "edges.node_edge_node.w."),
        features,
        StandardCopyOption.REPLACE_EXISTING);
    assertRefused(store, features + ": it");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
"format_version" : 5 | "format_version" : 6 | format version 6, and this release reads up to 5
"format_version" : 5 | "format_version" : 1 | its checksum is missing
graphflux-store      | other                | not a GraphFlux manifest
"count" : 40         | "count" : -1         | must be between 0
"count" : 40         | "count" : 39         | do not hold 39 rows
"int32"              | "float32"            | do not give its version
"int32"              | "int33"              | unknown dtype
"nodes.node.x.       | "../nodes.node.x.    | not the name of a data file
node:edge:node       | node:edge:other      | no node type "other"
"edge_ids"           | "edge_idz"           | unknown key
""")
  void anEditedManifestIsRefusedEvenWithAFreshChecksum(String from, String to, String cause)
      throws IOException {
    String edited = Files.readString(manifest).replace(from, to);
    Files.writeString(manifest, edited);
    assertRefused(store, "its checksum is wrong");

    ObjectNode tree = (ObjectNode) Json.parse(edited.getBytes(UTF_8)).node();
    Files.write(manifest, Manifest.toBytes(tree.without("crc32c")));
    assertRefused(store, cause);
  }

  @ParameterizedTest
  @CsvSource({
    "edges.node_edge_node.csc.offsets.",
    "edges.node_edge_node.csc.neighbors.",
    "edges.node_edge_node.csc.edge_ids.",
    "nodes.node.split.train.",
    "nodes.node.key.",
    "nodes.node.key_index."
  })
  void aWildNumberInAnOlderStoreIsCaughtBeforeItIsFollowed(String prefix) throws IOException {
    StoreFiles.makeOlder(store);
    Path file = StoreFiles.named(store, prefix);
    byte[] whole = Files.readAllBytes(file);
    ByteBuffer bytes = ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN);
    int header = 16 + bytes.getInt(12);
    int body = header + 8 + bytes.getInt(header + 4);
    for (byte wild : new byte[] {0x7f, -1}) {
      Arrays.fill(whole, body, body + 48, wild);
      Files.write(file, whole);
      assertThatThrownBy(this::readEverything)
          .isInstanceOf(GraphFluxException.class)
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void everyByteOfEveryFileIsUnderAChecksum() throws IOException {
    Path small = store.resolve("small");
    Store.save(Graph.builder().nodeColumn("key", Column.of(List.of("ann", "bo"))).build(), small);
    List<Path> files = new ArrayList<>(StoreFiles.data(small));
    files.add(small.resolve("graph.json"));
    assertThat(files).hasSize(3);
    for (Path file : files) {
      for (int at = 0; at < Files.size(file); at++) {
        StoreFiles.flip(file, at);
        assertRefused(small, "The store is damaged: " + file);
        StoreFiles.flip(file, at);
      }
    }
  }

  @Test
  void aChangedByteOfAnOlderStoreGivesOneLineOrTheSameBatches() throws IOException {
    StoreFiles.makeOlder(store);
    List<String> right = readEverything();
    Random random = new Random(0);
    List<Path> files =
        Stream.concat(StoreFiles.data(store).stream(), Stream.of(manifest, manifest)).toList();
    List<String> errors = new ArrayList<>();
    int tries = 300;
    for (int i = 0; i < tries; i++) {
      Path file = files.get(i % files.size());
      byte[] whole = Files.readAllBytes(file);
      byte[] changed = whole.clone();
      changed[random.nextInt(whole.length)] ^=
          (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : 0xff);
      Files.write(file, changed, StandardOpenOption.WRITE);
      try {
        assertThat(readEverything()).isEqualTo(right);
      } catch (GraphFluxException e) {
        errors.add(e.getMessage());
      }
      Files.write(file, whole, StandardOpenOption.WRITE);
    }
    assertThat(errors)
        .hasSizeBetween(tries / 5, tries - 1)
        .noneMatch(message -> message.contains("\n"));
  }

  private List<String> readEverything() {
    try (Graph graph = Store.open(store, Preload.NO)) {
      List<String> read =
          new ArrayList<>(
              Fixtures.digests(graph, Fixtures.withAllColumns(Plan.nodes().fanout(-1), graph)));
      IntStream.range(0, 24).forEach(id -> read.add(graph.nodeId("node", "k" + id).toString()));
      return read;
    }
  }

  private static void assertRefused(Path path, String cause) {
    assertThatThrownBy(() -> Store.open(path))
        .isInstanceOf(GraphFluxException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("\n");
  }
}
