package io.graphflux.live.internal.event;

import io.graphflux.frame.ColumnType;
import io.graphflux.frame.internal.CategoryNames;
import io.graphflux.graph.internal.Names;
import io.graphflux.internal.Messages;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides whether a name can be a further class of a column. */
public final class NewClasses {
  private static final int MOST = 1 << 16;

  /** Numbers and words for a missing value are more likely a mistake than a class. */
  private static final Pattern NO_NAME =
      Pattern.compile("(?is)[+-]?[0-9.]*|nan|null|none|n/?a|<na>|\\s.*|.*\\s");

  private NewClasses() {}

  /** Whether an event may bring it as a class. */
  static boolean isName(String text) {
    return !NO_NAME.matcher(text).matches();
  }

  /**
   * The type with one more class.
   *
   * @throws IllegalArgumentException if the column is full, or has a class that is spelled nearly
   *     alike
   */
  public static ColumnType add(String column, ColumnType type, String name) {
    Names.check("class", name);
    String start = "Column " + Messages.quote(column);
    if (type.classes().isEmpty()) {
      throw new IllegalArgumentException(
          start + " is " + type + ", and has no classes to add one to.");
    }
    int most =
        switch (type.element()) {
          case BOOL -> 2;
          case INT8 -> Byte.MAX_VALUE + 1;
          case UINT8 -> 1 << Byte.SIZE;
          case INT16 -> Short.MAX_VALUE + 1;
          default -> MOST;
        };
    if (type.classes().size() >= most) {
      throw new IllegalArgumentException(
          start
              + " has all the "
              + Messages.count(most)
              + " classes that it can have, and "
              + Messages.quote(name)
              + " is none of them. Keep such values in a text column.");
    }
    String merged = CategoryNames.merged(name);
    for (String known : type.classes()) {
      if (CategoryNames.merged(known).equals(merged)) {
        throw new IllegalArgumentException(
            start + ": the classes " + CategoryNames.differ(known, name) + ". Spell them alike.");
      }
    }
    return type.withClasses(Stream.concat(type.classes().stream(), Stream.of(name)).toList());
  }
}
