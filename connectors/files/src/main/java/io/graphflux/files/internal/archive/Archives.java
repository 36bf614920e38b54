package io.graphflux.files.internal.archive;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.columnar.ColumnarTables;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Finds the one dataset or table in a zip archive. */
public final class Archives {
  private static final Pattern ABOUT_THE_DATA =
      Pattern.compile("(?i)(read_?me|licen[cs]e|copying|citation)([._-].*)?|.*\\.(md|html?|pdf)");

  private Archives() {}

  /**
   * The table that a user's path stands for: the path itself, or an archive's only table, which
   * lasts as long as the job's scratch space. {@link ForeignFiles} are refused.
   */
  public static Path tableAt(Path path, ImportJob job) {
    return job.tables().computeIfAbsent(path, unseen -> sourceAt(path, entry -> false, job));
  }

  /** As {@link #tableAt}, but a file or folder in a known format comes before any table. */
  public static Path sourceAt(Path path, Predicate<Path> isKnown, ImportJob job) {
    if (isKnown.test(path)) {
      return path;
    }
    ForeignFiles.refuse(path);
    if (!ZipArchive.recognises(path)) {
      return path;
    }
    Path found = find(ZipArchive.unpack(path, job), isKnown, job);
    if (!isKnown.test(found)) {
      ForeignFiles.refuse(found);
      if (ZipArchive.recognises(found)) {
        throw new GraphFluxException(
            found + " is an archive inside an archive. Unpack the outer one, and import that.");
      }
    }
    return found;
  }

  private static Path find(Path folder, Predicate<Path> isKnown, ImportJob job) {
    if (!Files.isDirectory(folder) || isKnown.test(folder)) {
      return folder;
    }
    List<Path> all = Folders.list(folder);
    List<Path> known = all.stream().filter(isKnown).toList();
    List<Path> data =
        known.isEmpty()
            ? all.stream()
                .filter(entry -> !ABOUT_THE_DATA.matcher(Folders.nameOf(entry)).matches())
                .toList()
            : known;
    // The only partition of a table has a column in its name.
    if (data.size() == 1 && !(Files.isDirectory(data.get(0)) && isPartition(data.get(0)))) {
      if (all.size() > 1) {
        job.notice(
            folder
                + ": these are left out: "
                + namesOf(all.stream().filter(entry -> !data.contains(entry)).toList())
                + ".");
      }
      return find(data.get(0), isKnown, job);
    }
    if (known.isEmpty() && ColumnarTables.recognises(folder) && areParts(data)) {
      return folder;
    }
    throw new GraphFluxException(
        folder
            + " does not hold just one dataset or table. It has: "
            + namesOf(all)
            + ". Unpack it, and import one of them, or name tables with "
            + Setting.EDGES
            + " and "
            + Setting.NODES
            + ".");
  }

  private static boolean isPartition(Path folder) {
    return Folders.nameOf(folder).contains("=");
  }

  /** Parts of one table differ in their numbers, unlike nodes.parquet and edges.parquet. */
  private static boolean areParts(List<Path> entries) {
    return entries.stream().map(Folders::nameOf).allMatch(name -> name.matches("_.*|.*[0-9=].*"));
  }

  private static String namesOf(List<Path> entries) {
    return Messages.list(entries.stream().map(Folders::nameOf).toList());
  }

  /**
   * Runs a step whose errors, notices and progress name archives, and not where they lie unpacked.
   */
  public static <T> T naming(ImportJob job, Supplier<T> step) {
    UnaryOperator<String> shown = job.scratch()::shown;
    ImportOptions options = job.options();
    Consumer<String> notices = options.notices;
    ObjDoubleConsumer<String> progress = options.progress;
    options.notices = line -> notices.accept(shown.apply(line));
    options.progress = (name, share) -> progress.accept(shown.apply(name), share);
    try {
      return step.get();
    } catch (GraphFluxException e) {
      String message = Objects.toString(e.marked(), "");
      throw shown.apply(message).equals(message)
          ? e
          : new GraphFluxException(shown.apply(message), e);
    } finally {
      options.notices = notices;
      options.progress = progress;
    }
  }
}
