package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.graphflux.internal.Json;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks at a store's folder from outside. */
final class StoreFiles {
  private StoreFiles() {}

  static List<Path> in(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  static List<Path> data(Path folder) throws IOException {
    return in(folder).stream().filter(file -> file.toString().endsWith(".arrow")).toList();
  }

  /** The one file whose name starts so. */
  static Path named(Path folder, String prefix) throws IOException {
    List<Path> found =
        in(folder).stream()
            .filter(file -> file.getFileName().toString().startsWith(prefix))
            .toList();
    assertThat(found).hasSize(1);
    return found.get(0);
  }

  /** Changes one bit in place, so that doing it twice restores the file. */
  static void flip(Path file, long position) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(position);
      int flipped = bytes.read() ^ (1 << position % Byte.SIZE);
      bytes.seek(position);
      bytes.write(flipped);
    }
  }

  /** Gives a fixed store the manifest of format 2, which has no checksums of files. */
  static void makeOlder(Path store) throws IOException {
    Path manifest = store.resolve("graph.json");
    ObjectNode tree = (ObjectNode) Json.parse(Files.readAllBytes(manifest)).node();
    tree.put("format_version", 2).remove(List.of("files", "crc32c"));
    Files.writeString(manifest, tree.toPrettyString());
  }

  /** The bytes of each file, by name. */
  static Map<Path, ByteBuffer> contents(Path folder) throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path file : in(folder)) {
      contents.put(file.getFileName(), ByteBuffer.wrap(Files.readAllBytes(file)));
    }
    return contents;
  }
}
