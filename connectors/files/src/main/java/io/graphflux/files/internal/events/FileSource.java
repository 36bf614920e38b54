package io.graphflux.files.internal.events;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file as a source in the log, where its name is {@code PATH#SIZE:CHECKSUM@COMMIT}.
 *
 * @param commit the latest when it was first opened
 * @param line the last that the log has
 */
record FileSource(String path, Fingerprint contents, long commit, long line) {
  private static final Pattern NAME =
      Pattern.compile("(?s)(.*)#([0-9]{1,18}):([0-9a-f]{8})@([0-9]{1,18})");

  /** Empty if the source is no file. */
  static Optional<FileSource> parse(String source, long line) {
    Matcher name = NAME.matcher(source);
    if (!name.matches()) {
      return Optional.empty();
    }
    Fingerprint contents =
        new Fingerprint(Long.parseLong(name.group(2)), Long.parseLong(name.group(3), 16));
    return Optional.of(
        new FileSource(name.group(1), contents, Long.parseLong(name.group(4)), line));
  }

  String name() {
    return String.format(
        Locale.ROOT, "%s#%d:%08x@%d", path, contents.size(), contents.checksum(), commit);
  }

  /** Whether it had this path, but for what gzip adds. */
  boolean wasAt(String other) {
    return path.equals(other) || path.equals(other + ".gz") || other.equals(path + ".gz");
  }
}
