package io.graphflux.files.internal.neo;

import io.graphflux.files.internal.Folders;
import io.graphflux.files.internal.text.TextBytes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The databases whose bulk loaders take CSV files with typed headers. */
public enum Dialect {
  NEO4J(
      "Neo4j import data",
      "a header needs one :ID, or one :START_ID and one :END_ID. Fix it, and join a composite id"
          + " into one column",
      "it has no Neo4j header, and no NAME_header.csv shares its NAME"),
  NEPTUNE(
      "Neptune's Gremlin CSV",
      "a header needs one ~id, or one ~from and one ~to. Fix it",
      "its header has no ~id");

  static final Pattern ENDING = Pattern.compile("(?i)\\.[ct]sv(\\.gz)?$");

  private static final Pattern NEO4J_MARK =
      Pattern.compile("(?i):(ID|START_ID(:\\w+)?)\\s*([({\",;|\t]|$)");
  private static final Pattern NEPTUNE_MARK =
      Pattern.compile("(?i)(^|,)[ \"]*~(id|from)(:string)?[ \"]*(,|$)");

  final String title;
  final String headerRule;
  final String whyNotRead;

  Dialect(String title, String headerRule, String whyNotRead) {
    this.title = title;
    this.headerRule = headerRule;
    this.whyNotRead = whyNotRead;
  }

  /** Neptune pays no heed to the names of files. */
  boolean mayRead(Path file) {
    return this == NEPTUNE
        ? Files.isRegularFile(file)
        : ENDING.matcher(Folders.nameOf(file)).find();
  }

  boolean hasHeader(Path file) {
    return mayRead(file)
        && (this == NEPTUNE ? NEPTUNE_MARK : NEO4J_MARK).matcher(TextBytes.firstLine(file)).find();
  }
}
