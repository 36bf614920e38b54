package io.graphflux.files.internal.events;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.files.internal.text.TextLines;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.live.LiveGraph;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line at which to resume feeding a file. The log identifies a file by its path and its
 * unzipped contents, even if it has grown. If the two disagree, an error asks the user for the
 * line.
 */
public final class FedFile {
  private static final Comparator<FileSource> BY_AGE = Comparator.comparingLong(FileSource::commit);

  private final Path file;
  private final String path;
  private final @Nullable Charset encoding;
  private final List<FileSource> known = new ArrayList<>();
  private final Fingerprint.Pass text;

  /** The log may also know a gzipped file by its bytes as they are stored. */
  private final Fingerprint.Pass stored;

  private final long lineCount;
  private final FileSource source;
  private final @Nullable Unfinished unfinished;

  private record Unfinished(long line, String then, String now) {}

  /** A {@code chosen} line comes before the log's. */
  public FedFile(Path file, @Nullable Charset encoding, LiveGraph graph, @Nullable Long chosen) {
    this.file = file;
    this.encoding = encoding;
    path = file.toAbsolutePath().normalize().toString();
    Map<String, Long> offsets = chosen == null ? graph.offsets() : Map.of();
    offsets.forEach((name, line) -> FileSource.parse(name, line).ifPresent(known::add));
    List<Fingerprint> sought = known.stream().map(FileSource::contents).toList();
    try {
      LineCount counted = new LineCount(bytes(true));
      text = Fingerprint.take(counted, sought);
      lineCount = counted.lines();
      stored = TextBytes.isGzipped(file) ? Fingerprint.take(bytes(false), sought) : text;
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
    FileSource earlier = earlier(known.size() == offsets.size());
    long after = earlier == null ? Objects.requireNonNullElse(chosen, 0L) : earlier.line();
    source =
        earlier != null && isWhole(earlier)
            ? earlier
            : new FileSource(path, text.whole(), graph.latest(), after);
    unfinished = earlier == null || isWhole(earlier) ? null : unfinishedIn(earlier.contents());
  }

  /** Its name in the log. */
  public String source() {
    return source.name();
  }

  /** The last line that the log has. */
  public long after() {
    return source.line();
  }

  /** Tells a graph's metrics how many lines its log lacks, up to the file's last or an earlier. */
  public void showLag(LiveGraph graph, long lastLine) {
    long end = Math.min(lineCount, lastLine);
    String name = source();
    graph
        .history()
        .activity()
        .setSourceLag(
            "lines", () -> Math.max(0, end - graph.offsets().getOrDefault(name, after())));
  }

  /** Tells the user why those lines are passed over. */
  public String describe() {
    return String.format(
        "%s was fed up to line %s before%s, so this goes on after it.",
        file, after(), source.wasAt(path) ? "" : ", as " + Messages.printable(source.path()));
  }

  /** The lines that it had when it was found, and none that a writer has added since. */
  public TextLines open() {
    return lines(text.whole());
  }

  /** Refuses an event that the log has, from one line to another, if it was only partly written. */
  public void checkFed(long firstLine, long lastLine) {
    if (unfinished != null && firstLine <= unfinished.line() && unfinished.line() <= lastLine) {
      throw new GraphFluxException(
          String.format(
              "%s, line %s was fed before its writer had finished it: as %s, and it is now %s. Undo"
                  + " that event unless it was rejected, and pass %s to feed it whole.",
              file,
              unfinished.line(),
              Messages.quote(unfinished.then()),
              Messages.quote(unfinished.now()),
              Setting.AFTER_LINE.to(firstLine - 1)));
    }
  }

  /** The source whose lines this file starts with, or null if it is new. */
  private @Nullable FileSource earlier(boolean onlyFilesWereFed) {
    FileSource namesake = known.stream().filter(each -> each.wasAt(path)).max(BY_AGE).orElse(null);
    Set<Fingerprint> starts = new HashSet<>(text.starts());
    starts.addAll(stored.starts());
    FileSource match =
        known.stream()
            .filter(each -> starts.contains(each.contents()))
            .filter(each -> namesake == null || each.commit() >= namesake.commit())
            .max(
                Comparator.comparingLong(FileSource::line)
                    .thenComparing(each -> each.equals(namesake))
                    .thenComparing(BY_AGE))
            .orElse(null);
    if (match == null) {
      if (namesake != null) {
        throw ask("differs from the file of that name that", namesake, "it was mended");
      }
      return null;
    }
    // After other events, the same lines may well be meant again.
    boolean isRepeat =
        isWhole(match)
            && onlyFilesWereFed
            && known.stream().allMatch(each -> each.commit() <= match.commit());
    if (!match.equals(namesake) && !isRepeat) {
      throw ask(
          "starts with the lines of " + Messages.printable(match.path()) + ", which",
          match,
          "it is that file, moved or copied");
    }
    return match;
  }

  private boolean isWhole(FileSource other) {
    return other.contents().equals(text.whole()) || other.contents().equals(stored.whole());
  }

  private GraphFluxException ask(String likeness, FileSource other, String otherwise) {
    return new GraphFluxException(
        String.format(
            "%s %s was fed up to line %s. Pass %s if it is a new file, or %s if %s.",
            file,
            likeness,
            other.line(),
            Setting.AFTER_LINE.to("0"),
            Setting.AFTER_LINE.to(other.line()),
            otherwise));
  }

  /** The last line of a start of the file, if its writer has gone on with it. */
  private @Nullable Unfinished unfinishedIn(Fingerprint start) {
    try (TextLines before = lines(start);
        TextLines now = open()) {
      while (before.advance() && now.advance()) {
        if (before.length() != now.length()) {
          return new Unfinished(now.number(), before.text(), now.text());
        }
      }
      return null;
    }
  }

  private TextLines lines(Fingerprint start) {
    boolean isOfText = start.equals(text.whole()) || text.starts().contains(start);
    try {
      return TextLines.ofFile(file, start.within(bytes(isOfText)), encoding);
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    }
  }

  private InputStream bytes(boolean unzipped) throws IOException {
    InputStream in = TextBytes.open(file);
    return unzipped ? TextBytes.unzipped(in) : in;
  }
}
