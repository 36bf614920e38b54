package io.graphflux.files.internal.npy;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Messages;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The arrays of a folder or an archive. It knows which of them have not been asked for. */
final class NamedArrays {
  static final String SUFFIX = ".npy";

  private final Path source;
  private final Function<String, NpyArray> open;
  private final SortedSet<String> names = new TreeSet<>();
  private final Set<String> used = new HashSet<>();

  /** Files that are hidden or are not arrays are passed over. {@code open} takes a file's name. */
  NamedArrays(Path source, Stream<String> files, Function<String, NpyArray> open) {
    this.source = source;
    this.open = open;
    files
        .filter(file -> file.endsWith(SUFFIX) && !file.startsWith("."))
        .forEach(file -> names.add(file.substring(0, file.length() - SUFFIX.length())));
  }

  Path source() {
    return source;
  }

  boolean has(String name) {
    return names.contains(name);
  }

  NpyArray get(String name) {
    if (!has(name)) {
      throw bad("it lacks the array " + Messages.quote(name) + ". It has: " + Messages.list(names));
    }
    used.add(name);
    return open.apply(name + SUFFIX);
  }

  /** In the order of their names. */
  List<String> unused() {
    return names.stream().filter(name -> !used.contains(name)).toList();
  }

  void reportUnused(Consumer<String> notices) {
    if (!unused().isEmpty()) {
      notices.accept(
          source
              + ": these arrays are not part of its layout, and are left out: "
              + Messages.list(unused())
              + ".");
    }
  }

  GraphFluxException bad(String cause) {
    return NpyArray.error(source.toString(), cause);
  }
}
