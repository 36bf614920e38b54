package io.graphflux.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.graphflux.GraphFluxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The list of files that a killed write may have left in a store: those that it adds, and those
 * that its commit replaces. A name is listed before its file could be left, and only listed files
 * are ever deleted. A name has 64 random bits, so a damaged line names no file.
 */
final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

  private final Path store;
  private final Path list;

  /** To change anything, the caller holds the store's lock. */
  Leftovers(Path store) {
    this.store = store;
    list = store.resolve(StoreFormat.LEFTOVERS);
  }

  void add(Collection<String> names) throws IOException {
    // Each line starts with its break, since a killed write may have left half of one.
    Files.writeString(
        list,
        names.stream().map(name -> "\n" + name).collect(joining()),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  Set<String> names() throws IOException {
    try {
      return new String(Files.readAllBytes(list), UTF_8)
          .lines()
          .filter(StoreFormat::isEntry)
          .collect(toSet());
    } catch (NoSuchFileException e) {
      return Set.of();
    }
  }

  /** Deletes what is listed, unless the manifest names it or cannot be read. It never fails. */
  void sweep() {
    if (!Files.exists(list)) {
      return;
    }
    try {
      Set<String> used =
          Files.notExists(store.resolve(StoreFormat.MANIFEST))
              ? Set.of()
              : Manifest.read(store).entries();
      for (String name : names()) {
        if (!used.contains(name)) {
          delete(store.resolve(name));
        }
      }
      Files.delete(list);
    } catch (IOException | GraphFluxException e) {
      LOG.debug("A later write will delete what {} lists", list, e);
    }
  }

  /** A folder stays if it holds anything that no write puts there. */
  private static void delete(Path entry) throws IOException {
    if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
      for (Path inner : Disk.entries(entry)) {
        if (StoreFormat.belongsIn(nameOf(entry), nameOf(inner))) {
          delete(inner);
        }
      }
      if (!Disk.entries(entry).isEmpty()) {
        return;
      }
    }
    Files.deleteIfExists(entry);
  }

  private static String nameOf(Path path) {
    return path.getFileName().toString();
  }
}
