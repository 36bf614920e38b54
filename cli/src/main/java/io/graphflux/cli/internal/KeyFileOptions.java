package io.graphflux.cli.internal;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.KeyFile;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a file of keys, and say how it is written. */
final class KeyFileOptions {
  @Option(
      names = "--keys-file",
      paramLabel = "FILE",
      description = "Make the split --name of the keys in a file; for edges, pairs of keys.")
  @Nullable Path file;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether that file starts with names (detected).")
  @Nullable YesNo header;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "Its separator: one character, tab or space (detected).")
  @Nullable String separator;

  @Option(
      names = "--comments",
      paramLabel = "yes|no",
      description = "Whether # and %% start comments in it (detected).")
  @Nullable YesNo comments;

  @Option(
      names = "--quotes",
      paramLabel = "yes|no",
      description = "Whether its cells may be quoted (yes).")
  @Nullable YesNo quotes;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Its encoding (UTF-8, else windows-1252).")
  @Nullable String encoding;

  KeyFile open(Console console) {
    KeyFile keys = KeyFile.of(requireNonNull(file)).notices(console::notice);
    Optional.ofNullable(header).map(YesNo.YES::equals).ifPresent(keys::header);
    Optional.ofNullable(comments).map(YesNo.YES::equals).ifPresent(keys::comments);
    Optional.ofNullable(quotes).map(YesNo.YES::equals).ifPresent(keys::quotes);
    Optional.ofNullable(separator).map(TextOptions::separatorOf).ifPresent(keys::separator);
    Optional.ofNullable(encoding).map(TextOptions::charsetOf).ifPresent(keys::encoding);
    return keys;
  }
}
