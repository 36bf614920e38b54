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
      description = "Of dates that are not year first, such as dd/MM/yyyy.")
  @Nullable String dateFormat;

  @Option(
      names = "--epoch-unit",
      paramLabel = "s|ms|us|ns",
      description = "Of times written as numbers (the store's).")
  @Nullable String epochUnit;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether text tables start with names (detected).")
  @Nullable YesNo header;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "One character, tab, or space for any blanks (detected).")
  @Nullable String separator;

  @Option(
      names = "--comments",
      paramLabel = "yes|no",
      description = "Whether # and %% start comments (detected).")
  @Nullable YesNo comments;

  @Option(
      names = "--quotes",
      paramLabel = "yes|no",
      description = "Whether a cell that starts with a quote is quoted (yes).")
  @Nullable YesNo quotes;

  @Option(
      names = "--decimal",
      paramLabel = "point|comma",
      description = "The decimal mark (detected).")
  @Nullable DecimalMark decimal;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of text with no byte-order mark (UTF-8).")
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
