package io.graphflux.files.internal.document;

import com.fasterxml.jackson.databind.JsonNode;
import io.graphflux.frame.ElementType;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** An attribute's value as a table's cell, with the type that the file gives it. */
record Value(Kind kind, String text) {
  private static final Pattern DATE = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
  private static final Pattern WHOLE = Pattern.compile("\\s*[-+]?[0-9]+\\s*");

  enum Kind {
    BOOL,
    INTEGER,
    REAL,
    TEXT,
    /** A date or a list, whose type the table importer finds. */
    UNTYPED,
    /** An empty value, which fits any column. */
    EMPTY;

    /** The kind of a column that has values of both. */
    Kind with(Kind other) {
      if (this == other || this == EMPTY || other == EMPTY) {
        return this == EMPTY ? other : this;
      }
      return EnumSet.of(this, other).equals(EnumSet.of(INTEGER, REAL)) ? REAL : TEXT;
    }

    /** Always 64 bits, since NetworkX declares NumPy's int64 and float64 as int and float. */
    Optional<ElementType> element() {
      return switch (this) {
        case BOOL -> Optional.of(ElementType.BOOL);
        case INTEGER -> Optional.of(ElementType.INT64);
        case REAL -> Optional.of(ElementType.FLOAT64);
        case TEXT -> Optional.of(ElementType.TEXT);
        case UNTYPED, EMPTY -> Optional.empty();
      };
    }
  }

  Value {
    kind = text.isEmpty() ? Kind.EMPTY : kind;
  }

  static Value ofText(String text) {
    return new Value(DATE.matcher(text).lookingAt() ? Kind.UNTYPED : Kind.TEXT, text);
  }

  /** A value of a type that GraphML or GEXF names. NetworkX names only that of the first value. */
  static Value declared(String type, String text) {
    return switch (type.toLowerCase(Locale.ROOT)) {
      case "boolean" -> new Value(Kind.BOOL, text.strip());
      case "byte", "short", "int", "integer", "long" ->
          new Value(WHOLE.matcher(text).matches() ? Kind.INTEGER : Kind.REAL, text.strip());
      case "float", "double" -> new Value(Kind.REAL, text.strip());
      case "listbyte", "listshort", "listinteger", "listlong", "listfloat", "listdouble" ->
          new Value(Kind.UNTYPED, text.strip());
      default -> ofText(text);
    };
  }

  /** Any value but an object. A list that holds more than numbers is its JSON text. */
  static Value of(JsonNode json) {
    if (json.isArray()) {
      boolean numbers = true;
      for (JsonNode item : json) {
        numbers &= item.isNumber();
      }
      return new Value(numbers ? Kind.UNTYPED : Kind.TEXT, json.toString());
    }
    if (json.isBoolean()) {
      return new Value(Kind.BOOL, json.asText());
    }
    if (json.isFloatingPointNumber()) {
      return new Value(Kind.REAL, json.asText());
    }
    return json.isIntegralNumber() && json.canConvertToLong()
        ? new Value(Kind.INTEGER, json.asText())
        : ofText(json.asText(""));
  }
}
