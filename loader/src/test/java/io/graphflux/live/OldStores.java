package io.graphflux.live;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Live stores that the first release wrote, with format version 3 and logs of format 1. */
public final class OldStores {
  private OldStores() {}

  public static Path copy(String name, Path folder) throws IOException, URISyntaxException {
    Path fixture = Path.of(OldStores.class.getResource("/stores/v3/" + name).toURI());
    Path store = folder.resolve(name);
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.toList()) {
        Files.copy(file, store.resolve(fixture.relativize(file).toString()));
      }
    }
    return store;
  }
}
