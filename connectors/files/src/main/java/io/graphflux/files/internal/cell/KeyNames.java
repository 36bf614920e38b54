package io.graphflux.files.internal.cell;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The usual names of columns of keys, in any case. */
public final class KeyNames {
  private static final String SUFFIX = "([ _-]?node)?([ _-]?id)?";
  private static final Pattern SOURCE = Pattern.compile("(?i)~?(src|source|from)" + SUFFIX);
  private static final Pattern DESTINATION =
      Pattern.compile("(?i)~?(dst|dest|destination|target|to)" + SUFFIX);
  private static final Pattern NODE =
      Pattern.compile("(?i)~?id|key|(node|vertex)([ _-]?(id|key))?");

  /** Once case and all but letters are taken out. An empty name is how pandas heads its index. */
  private static final Pattern KEY =
      Pattern.compile(
          "~?(src|source|from|dst|dest|destination|target|to|head|tail|start|end|sender|receiver|citing|cited|key|name|relation|rel|predicate|subject|object|index|idx|id|)(node|vertex)?(id|key)?");

  /** These also occur as ids, with a number, so they count only as they stand. */
  private static final Pattern PLAIN_KEY =
      Pattern.compile("(?i:user|item|[a-z]+[_ :-]id|:\\w+)|[a-zA-Z]*[a-z]I[dD]");

  /** Words for the part that a node plays in an edge, which do not say what kind of thing it is. */
  private static final Pattern ROLE =
      Pattern.compile(
          ".?|(src|source|from|dst|dest|target|to(?![a-z])|head|tail|start|end|origin|send|receiv|recipient|cit(ing|ed|er|es)|ref|subject|object|left|right|row|col|first|second|other|parent|child|friend|follow|trust|neighbo|partner|contact|boss|manager|mentor|spouse|pay[ae]|call|rater|ratee|winner|loser|who|node|vertex|in(?![a-z])|out(?![a-z])).*");

  private KeyNames() {}

  public static boolean isSource(String name) {
    return SOURCE.matcher(name).matches();
  }

  public static boolean isDestination(String name) {
    return DESTINATION.matcher(name).matches();
  }

  static boolean belongTogether(String source, String destination) {
    return (source + "," + destination)
        .matches("(?i)~?(src.*,~?de?st|source.*,~?(target|dest)|from.*,~?to).*");
  }

  public static boolean namesBoth(List<String> names) {
    return names.stream().anyMatch(KeyNames::isSource)
        && names.stream().anyMatch(KeyNames::isDestination);
  }

  /** Whether the name can only mean a node's own key. */
  public static boolean isNode(String name) {
    return NODE.matcher(name).matches();
  }

  /** Whether the name is usual for keys of any kind. */
  public static boolean isKey(String name) {
    return KEY.matcher(name.toLowerCase(Locale.ROOT).replaceAll("[ _:-]", "")).matches()
        || PLAIN_KEY.matcher(name).matches();
  }

  /** Whether ends such as {@code userId} and {@code movieId} seem to be of two node types. */
  public static boolean nameTwoTypes(String source, String destination) {
    List<String> first = words(source);
    List<String> second = words(destination);
    return !first.isEmpty()
        && !second.isEmpty()
        && Collections.disjoint(first, second)
        && Stream.concat(first.stream(), second.stream()).noneMatch(ROLE.asMatchPredicate());
  }

  private static List<String> words(String name) {
    return Pattern.compile("[^\\p{L}]+|(?<=\\p{Ll})(?=\\p{Lu})")
        .splitAsStream(name)
        .map(word -> word.toLowerCase(Locale.ROOT).replaceAll("(id|key|idx|index)$", ""))
        .filter(word -> !word.isEmpty())
        .toList();
  }
}
