package io.graphflux.files.internal.neo;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One column of a header, in Neo4j's terms. Its type is in lower case, its id space is empty for
 * the global one, and its options are what stands in braces.
 */
record Field(String name, String type, String space, String options) {
  static final String ID = "id";
  static final String START = "start_id";
  static final String END = "end_id";
  static final String LABEL = "label";
  static final String TYPE = "type";
  static final String EDGE_ID = "~id";

  /** {@code name:type(space){options}}, with any part left out. */
  private static final Pattern NEO4J =
      Pattern.compile("([^({]*?):(\\w+(?:\\[])?)(?:\\((.*)\\))?\\s*(?:\\{(.*)})?");

  /** {@code name:type(cardinality)[]}, where a colon in the name has a backslash before it. */
  private static final Pattern NEPTUNE =
      Pattern.compile("(?i)(.*[^\\\\]):(\\w+)(?:\\((?:single|set)\\))?(\\[])?");

  private static final Map<String, String> OF_VERTICES = Map.of("~id", ID, "~label", LABEL);
  private static final Map<String, String> OF_EDGES =
      Map.of("~id", EDGE_ID, "~label", TYPE, "~from", START, "~to", END);

  Field {
    name = type.equals(LABEL) ? "labels" : name;
  }

  static Field ofNeo4j(String text) {
    // A type after an edge's end has no meaning.
    Matcher parts =
        NEO4J.matcher(text.replaceFirst("(?i)(:(?:START|END)_ID(?:\\([^)]*\\))?):\\w+", "$1"));
    if (!parts.matches()) {
      return new Field(text, "string", "", "");
    }
    return new Field(
        parts.group(1).isEmpty() ? text : parts.group(1),
        parts.group(2).toLowerCase(Locale.ROOT),
        Objects.toString(parts.group(3), ""),
        Objects.toString(parts.group(4), ""));
  }

  static Field ofNeptune(String text, boolean ofEdges) {
    Matcher parts = NEPTUNE.matcher(text);
    boolean typed = parts.matches();
    String name = (typed ? parts.group(1) : text).replace("\\:", ":");
    String type =
        typed
            ? parts.group(2).toLowerCase(Locale.ROOT).replaceFirst("^bool$", "boolean")
                + Objects.toString(parts.group(3), "")
            : "string";
    return new Field(
        name,
        (ofEdges ? OF_EDGES : OF_VERTICES).getOrDefault(name.toLowerCase(Locale.ROOT), type),
        "",
        "");
  }

  Optional<String> option(String key) {
    Matcher value =
        Pattern.compile("(?i)(?:^|,)[\\s'\"]*" + key + "[\\s'\"]*:[\\s'\"]*([^,'\"]*)")
            .matcher(options);
    return value.find() ? Optional.of(value.group(1).strip()) : Optional.empty();
  }
}
