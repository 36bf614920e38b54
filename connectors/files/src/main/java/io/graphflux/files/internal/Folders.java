package io.graphflux.files.internal;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists the folders that formats are made of. */
public final class Folders {
  private Folders() {}

  /** A folder's entries by name, hidden ones left out. None if it is no folder. */
  public static List<Path> list(Path folder) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(entry -> !nameOf(entry).startsWith(".")).sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw Messages.cannot("read", folder, e);
    }
  }

  /** Whether a folder can be read and has such an entry. */
  public static boolean has(Path folder, Predicate<Path> wanted) {
    try {
      return list(folder).stream().anyMatch(wanted);
    } catch (GraphFluxException e) {
      return false;
    }
  }

  public static String nameOf(Path path) {
    return Objects.toString(path.toAbsolutePath().normalize().getFileName(), "");
  }

  /** A path that a dataset's own file gives, which must not lead out of the dataset. */
  public static Path inside(Path folder, String name, Path namedIn) {
    if (name.chars().anyMatch(Character::isISOControl)
        || !folder
            .resolve(name)
            .toAbsolutePath()
            .normalize()
            .startsWith(folder.toAbsolutePath().normalize())) {
      throw new GraphFluxException(
          namedIn
              + ": "
              + Messages.quote(name)
              + " is not inside "
              + folder
              + ". Move it there, and name it so.");
    }
    return folder.resolve(name);
  }
}
