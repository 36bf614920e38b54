package io.graphflux.files.internal.table;

import io.graphflux.files.MissingNodes;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user said about the tables. A null is left to detection, or means none. */
public final class TableOptions {
  public @Nullable Path edges;
  public @Nullable Path nodes;
  public @Nullable Boolean header;
  public @Nullable Character separator;
  public @Nullable Charset encoding;
  public @Nullable Boolean comments;
  public @Nullable String features;
  public @Nullable String label;
  public @Nullable MissingNodes missingNodes;

  public boolean isSet() {
    return Stream.of(
            edges, nodes, header, separator, encoding, comments, features, label, missingNodes)
        .anyMatch(Objects::nonNull);
  }
}
