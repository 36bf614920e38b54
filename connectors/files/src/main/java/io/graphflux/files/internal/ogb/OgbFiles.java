package io.graphflux.files.internal.ogb;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a dataset's tables, gzipped or not, and remembers which were asked for. */
final class OgbFiles {
  private static final Pattern TABLE = Pattern.compile("(.*)\\.csv(\\.gz)?");
  private static final int DEEPEST = 3;

  private final Path root;
  private final Set<Path> used = new HashSet<>();

  OgbFiles(Path root) {
    this.root = root;
  }

  Path root() {
    return root;
  }

  Path raw() {
    return root.resolve("raw");
  }

  Optional<Path> find(Path folder, String name) {
    Optional<Path> file =
        Stream.of(".csv.gz", ".csv")
            .map(end -> folder.resolve(name + end))
            .filter(Files::exists)
            .findFirst();
    file.ifPresent(used::add);
    return file;
  }

  /** A table that must be there. If it is not, reading it says so. */
  Path need(Path folder, String name) {
    return find(folder, name).orElse(folder.resolve(name + ".csv.gz"));
  }

  /** The names of a folder's tables that match a pattern. */
  List<String> names(Path folder, String pattern) {
    return Folders.list(folder).stream()
        .map(file -> TABLE.matcher(Folders.nameOf(file)))
        .filter(Matcher::matches)
        .map(matcher -> matcher.group(1))
        .filter(name -> name.matches(pattern))
        .distinct()
        .toList();
  }

  void noticeUnread(ImportJob job) {
    Stream.of(raw(), root.resolve("split"))
        .flatMap(folder -> filesUnder(folder, DEEPEST))
        .filter(file -> !used.contains(file) && !Folders.nameOf(file).startsWith("nodetype-has-"))
        .forEach(
            file ->
                job.notice(
                    file
                        + (Folders.nameOf(file).endsWith(".pt")
                            ? " is not read, since it is a Python pickle. Save its edges as a table"
                                + " to use them as seeds."
                            : " is not read.")));
  }

  private static Stream<Path> filesUnder(Path folder, int depth) {
    return Folders.list(folder).stream()
        .flatMap(
            entry ->
                depth > 1 && Files.isDirectory(entry)
                    ? filesUnder(entry, depth - 1)
                    : Stream.of(entry));
  }
}
