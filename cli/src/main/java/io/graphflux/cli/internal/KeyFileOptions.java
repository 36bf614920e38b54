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
      description = "Create the split --name from a file of keys, or of key pairs for edges.")
  @Nullable Path file;

  @Option(
      names = "--header",
      paramLabel = "yes|no",
      description = "Whether --keys-file has a header (default: detected).")
  @Nullable YesNo header;

  @Option(
      names = "--separator",
      paramLabel = "CHAR",
      description = "The separator of --keys-file (default: detected).")
  @Nullable String separator;

  @Option(
      names = "--comments",
      paramLabel = "yes|no",
      description = "Whether --keys-file has comments (default: detected).")
  @Nullable YesNo comments;

  @Option(
      names = "--quotes",
      paramLabel = "yes|no",
      description = "Whether --keys-file has quoting (default: yes).")
  @Nullable YesNo quotes;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of --keys-file (default: UTF-8).")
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
