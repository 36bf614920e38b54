package io.graphflux.files.internal.columnar;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The columnar formats, by how their files start. */
enum Magic {
  /** Then comes a Thrift field, which tells it from a text table whose first id is PAR1. */
  PARQUET("PAR1[^\\t\\r\\n -~]"),
  ARROW_FILE("ARROW1\0\0"),
  ARROW_STREAM("\\xff{4}"),
  FEATHER_V1("FEA1\0");

  private static final int LONGEST = 8;

  @SuppressWarnings("ImmutableEnumChecker") // A pattern never changes.
  private final Pattern start;

  Magic(String start) {
    this.start = Pattern.compile(start);
  }

  /** Empty for any other file, and for one that cannot be read. */
  static Optional<Magic> of(Path file) {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      String bytes = new String(in.readNBytes(LONGEST), StandardCharsets.ISO_8859_1);
      return Arrays.stream(values())
          .filter(each -> each.start.matcher(bytes).lookingAt())
          .findAny();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
