package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.graph.internal.RandomGraphs;
import io.graphflux.internal.Json;
import io.graphflux.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A command that reads a damaged store fails, and leaves no copy of the damage. */
class DamagedStoreCommandsTest {
  @TempDir Path folder;

  /** Of format 1, or of today's. One bit of the last node's {@code x} is flipped. */
  private Path damagedStore(boolean isOlder) throws IOException {
    Path store = folder.resolve("store");
    Store.save(RandomGraphs.communities(100, 4, 512, 2, 1), store);
    Path manifest = store.resolve("graph.json");
    ObjectNode tree = (ObjectNode) Json.parse(Files.readAllBytes(manifest)).node();
    if (isOlder) {
      tree.put("format_version", 1).remove(List.of("files", "crc32c"));
      Files.writeString(manifest, tree.toString());
    }
    Path features = store.resolve(tree.at("/node_types/node/columns/x/file").asText());
    byte[] bytes = Files.readAllBytes(features);
    bytes[bytes.length - 1500] ^= 1;
    Files.write(features, bytes);
    return store;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | sample STORE --seeds all
          false | export STORE OUT --to npy
          false | info STORE --verify
          true  | sample STORE --seeds all --batch-size 1 --columns y --limit 1
          true  | split STORE --train 0.5
          true  | export STORE OUT --to npy
          true  | info STORE --verify
          true  | serve STORE --port 0
          """)
  void itNamesTheFileAndFails(boolean isOlder, String line) throws IOException {
    Path store = damagedStore(isOlder);
    Path out = folder.resolve("out");
    String manifest = Files.readString(store.resolve("graph.json"));

    Call call = Call.of(line.replace("STORE", store.toString()).replace("OUT", out.toString()));

    assertThat(call.err()).contains("The store is damaged: " + store.resolve("nodes.node.x."));
    assertThat(call.status()).isEqualTo(1);
    assertThat(out).doesNotExist();
    assertThat(store.resolve("graph.json")).hasContent(manifest);
  }
}
