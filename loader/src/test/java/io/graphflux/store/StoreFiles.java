package io.graphflux.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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

  /** The bytes of each file, by name. */
  static Map<Path, ByteBuffer> contents(Path folder) throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path file : in(folder)) {
      contents.put(file.getFileName(), ByteBuffer.wrap(Files.readAllBytes(file)));
    }
    return contents;
  }
}
