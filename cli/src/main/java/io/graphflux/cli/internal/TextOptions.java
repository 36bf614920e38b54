package io.graphflux.cli.internal;

import io.graphflux.files.GraphImport;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.internal.Messages;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how a text table is written, where that cannot be detected. */
final class TextOptions {
  enum DecimalMark {
    POINT,
    COMMA
  }

  @Option(
      names = "--date-format",
      paramLabel = "PATTERN",
      description = "The pattern of dates that do not start with the year, such as dd/MM/yyyy.")
  @Nullable String dateFormat;

  @Option(
      names = "--epoch-unit",
      paramLabel = "s|ms|us|ns",
      description = "The unit of times written as numbers (default: the store's).")
  @Nullable String epochUnit;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether the first row holds column names (default: detected).")
  @Nullable YesNo header;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "One character, tab, or space for any run of blanks (default: detected).")
  @Nullable String separator;

  @Option(
      names = "--comments",
      paramLabel = "yes|no",
      description = "Whether lines that start with # or %% are comments (default: detected).")
  @Nullable YesNo comments;

  @Option(
      names = "--quotes",
      paramLabel = "yes|no",
      description = "Whether cells may be quoted (default: yes).")
  @Nullable YesNo quotes;

  @Option(
      names = "--decimal",
      paramLabel = "point|comma",
      description = "The decimal mark (default: detected).")
  @Nullable DecimalMark decimal;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of files with no byte-order mark (default: UTF-8).")
  @Nullable String encoding;

  boolean isGiven() {
    return Stream.of(dateFormat, epochUnit, header, separator, comments, quotes, decimal, encoding)
        .anyMatch(Objects::nonNull);
  }

  GraphImport applyTo(GraphImport files) {
    Optional.ofNullable(dateFormat).ifPresent(files::dateFormat);
    Optional.ofNullable(epochUnit).map(TimeUnits::parse).ifPresent(files::epochUnit);
    Optional.ofNullable(header).map(YesNo.YES::equals).ifPresent(files::header);
    Optional.ofNullable(comments).map(YesNo.YES::equals).ifPresent(files::comments);
    Optional.ofNullable(quotes).map(YesNo.YES::equals).ifPresent(files::quotes);
    Optional.ofNullable(decimal).map(DecimalMark.COMMA::equals).ifPresent(files::decimalCommas);
    Optional.ofNullable(separator).map(TextOptions::separatorOf).ifPresent(files::separator);
    Optional.ofNullable(encoding).map(TextOptions::charsetOf).ifPresent(files::encoding);
    return files;
  }

  static char separatorOf(String text) {
    String character = Map.of("tab", "\t", "\\t", "\t", "space", " ").getOrDefault(text, text);
    if (character.length() != 1) {
      throw new IllegalArgumentException(
          "--separator is one character, tab or space, not " + Messages.quote(text) + ".");
    }
    return character.charAt(0);
  }

  static Charset charsetOf(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "--encoding "
              + Messages.quote(name)
              + " is unknown. Usual ones are windows-1252 and UTF-16LE.",
          e);
    }
  }
}
