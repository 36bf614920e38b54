package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.feed.Reject;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Appends a line of JSON for each rejected event. The file is made at the first. */
final class RejectsFile implements AutoCloseable {
  /** A store's list of the files that its rejects have gone to, for {@code erase}. */
  private static final String LIST = ".rejects";

  private final Path file;

  /** Lines of a run that ended before the commit that passed them, which will come again. */
  private final Set<String> uncommitted = new HashSet<>();

  private @Nullable Path store;
  private @Nullable OutputStream out;
  private boolean torn;

  RejectsFile(Path file, Map<String, Long> offsets) {
    this.file = file;
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file) || folder == null || !Files.isDirectory(folder)) {
      throw new IllegalArgumentException(
          "--rejects must name a file in a folder that exists, unlike " + file + ".");
    }
    if (Files.isRegularFile(file)) {
      try (BufferedReader lines =
          new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
        lines.lines().forEach(line -> remember(line, offsets));
      } catch (IOException | UncheckedIOException e) {
        throw Messages.cannot("read", file, e);
      }
    }
  }

  /** Where a store's rejects go unless a feed names a file. */
  static Path usualOf(Path store) {
    return Path.of(store.toAbsolutePath().normalize() + ".rejects.jsonl");
  }

  /** Every file that a feed of a store may have written rejects to. */
  static List<Path> allOf(Path store) {
    return Stream.concat(Stream.of(usualOf(store)), listOf(store).stream()).distinct().toList();
  }

  private static List<Path> listOf(Path store) {
    Path list = store.resolve(LIST);
    try {
      return Files.exists(list)
          ? Files.readAllLines(list).stream().map(Path::of).toList()
          : List.of();
    } catch (IOException e) {
      throw Messages.cannot("read", list, e);
    }
  }

  /**
   * Lets {@code erase} find this file, from its first line on. The usual file is listed too, since
   * the store may later be renamed, or be named by a link.
   */
  RejectsFile listedIn(Path folder) {
    store = folder;
    if (Files.isRegularFile(file)) {
      list();
    }
    return this;
  }

  private void list() {
    Path name = file.toAbsolutePath().normalize();
    if (store == null || listOf(store).contains(name)) {
      return;
    }
    Path list = store.resolve(LIST);
    try {
      Files.writeString(
          list,
          name + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND,
          StandardOpenOption.SYNC);
    } catch (IOException e) {
      throw Messages.cannot("write", list, e);
    }
  }

  private void remember(String line, Map<String, Long> offsets) {
    try {
      Json reject = Json.parse(line.getBytes(UTF_8));
      if (reject.get("offset").int64() > offsets.getOrDefault(reject.get("source").text(), -1L)) {
        uncommitted.add(line);
      }
      torn = false;
    } catch (IllegalArgumentException e) {
      torn = true;
    }
  }

  Path path() {
    return file;
  }

  void add(Reject reject, String place) {
    String line =
        Json.newObject()
            .put("place", place)
            .put("reason", reject.reason())
            .put("text", reject.text())
            .put("source", reject.source())
            .put("offset", reject.offset())
            .toString();
    if (uncommitted.remove(line)) {
      return;
    }
    try {
      if (out == null) {
        list();
        out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
      out.write(((torn ? "\n" : "") + line + "\n").getBytes(UTF_8));
      torn = false;
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }

  @Override
  public void close() {
    try {
      if (out != null) {
        out.close();
      }
    } catch (IOException e) {
      throw Messages.cannot("write", file, e);
    }
  }
}
