package io.graphflux.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Where the bearer token comes from. No flag takes the token itself, since others can read a
 * command line.
 */
final class TokenOptions {
  private static final String VARIABLE = "GRAPHFLUX_TOKEN";
  private static final int LARGEST_FILE = 4096;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description =
          "A file with the workers' bearer token (default: the variable GRAPHFLUX_TOKEN).")
  @Nullable Path file;

  private @Nullable String read;

  /** The file is read once, since it may be a pipe. */
  Optional<String> token() {
    if (file == null) {
      return Optional.ofNullable(System.getenv(VARIABLE))
          .map(String::strip)
          .filter(token -> !token.isEmpty());
    }
    if (read == null) {
      try (InputStream in = Files.newInputStream(file)) {
        read = new String(in.readNBytes(LARGEST_FILE), UTF_8).replace("\ufeff", "").strip();
      } catch (IOException e) {
        throw Messages.cannot("read", file, e);
      }
    }
    return Optional.of(read);
  }
}
