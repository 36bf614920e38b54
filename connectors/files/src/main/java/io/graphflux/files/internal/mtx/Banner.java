package io.graphflux.files.internal.mtx;

import io.graphflux.GraphFluxException;
import io.graphflux.files.internal.text.TextBytes;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What a Matrix Market file's first line says of the rest. */
record Banner(boolean dense, Values values, Symmetry symmetry) {
  private static final Pattern START = Pattern.compile("(?i)\\s*%{1,2}MatrixMarket\\b");

  enum Values {
    REAL,
    INTEGER,
    PATTERN
  }

  enum Symmetry {
    GENERAL,
    SYMMETRIC,
    SKEW
  }

  static boolean starts(Path file) {
    return START.matcher(TextBytes.firstLine(file)).lookingAt();
  }

  static Banner of(Path file) {
    List<String> words =
        List.of(TextBytes.firstLine(file).strip().toLowerCase(Locale.ROOT).split("\\s+"));
    if (!starts(file) || words.size() != 5 || !words.get(1).equals("matrix")) {
      throw new GraphFluxException(
          file
              + ", line 1: it is not a banner such as \"%%MatrixMarket matrix coordinate real"
              + " general\". Fix it, or import the file as a table with "
              + Setting.EDGES
              + ".");
    }
    Banner banner =
        new Banner(
            choose(file, words, 2, Map.of("coordinate", false, "array", true)),
            choose(
                file,
                words,
                3,
                Map.of(
                    "real",
                    Values.REAL,
                    "double",
                    Values.REAL,
                    "integer",
                    Values.INTEGER,
                    "unsigned-integer",
                    Values.INTEGER,
                    "pattern",
                    Values.PATTERN)),
            choose(
                file,
                words,
                4,
                Map.of(
                    "general",
                    Symmetry.GENERAL,
                    "symmetric",
                    Symmetry.SYMMETRIC,
                    "skew-symmetric",
                    Symmetry.SKEW)));
    if (banner.dense && banner.values == Values.PATTERN) {
      throw new GraphFluxException(
          file
              + ", line 1: an array has values, so it cannot be a pattern. Write real or integer.");
    }
    return banner;
  }

  private static <T> T choose(Path file, List<String> words, int index, Map<String, T> choices) {
    T choice = choices.get(words.get(index));
    if (choice == null) {
      throw new GraphFluxException(
          file
              + ", line 1, column "
              + (index + 1)
              + ": "
              + Messages.quote(words.get(index))
              + " matrices are not read. Save it as one of: "
              + Messages.list(new TreeSet<>(choices.keySet()))
              + ".");
    }
    return choice;
  }
}
