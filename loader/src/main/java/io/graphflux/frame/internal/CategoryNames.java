package io.graphflux.frame.internal;

import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the categories in a cell, and names that differ only in how they were typed. */
public final class CategoryNames {
  private static final Set<String> MISSING = Set.of("", "NaN", "nan", "null", "NULL");
  private static final Pattern WHOLE = Pattern.compile("(-?[0-9]+)\\.0+");

  /** An item of a list in brackets: quoted in either way, or bare. */
  private static final Pattern ITEM = Pattern.compile("'([^']*+)'|\"([^\"]*+)\"|([^,\\s][^,]*+)");

  private final Map<String, String> firstSpellings = new HashMap<>();

  /** The one spelling of all names that are alike: NFKC in lower case, with no last "." or ".0". */
  public static String merged(String name) {
    boolean isPlain = Normalizer.isNormalized(name, Normalizer.Form.NFKC);
    String plain =
        (isPlain ? name : Normalizer.normalize(name, Normalizer.Form.NFKC))
            .toLowerCase(Locale.ROOT);
    int point = plain.length() - (plain.endsWith(".0") ? 2 : plain.endsWith(".") ? 1 : 0);
    return point > 0 ? plain.substring(0, point) : plain;
  }

  /**
   * The categories of {@code a}, {@code a|b} or {@code ['a', 'b']}. A whole number with a gap in
   * its column is saved as {@code 1.0} by pandas, which is the category {@code 1}.
   */
  public static List<String> in(String cell, Recipe.Similar similar) {
    return (cell.startsWith("[") && cell.endsWith("]")
            ? ITEM.matcher(cell.substring(1, cell.length() - 1))
                .results()
                .map(item -> item.group(item.group(1) != null ? 1 : item.group(2) != null ? 2 : 3))
            : Arrays.stream(cell.split("\\|")))
        .map(String::strip)
        .filter(name -> !MISSING.contains(name))
        .map(name -> WHOLE.matcher(name).matches() ? name.substring(0, name.indexOf('.')) : name)
        .map(name -> similar == Recipe.Similar.MERGE ? merged(name) : name)
        .toList();
  }

  /** Notes a name, and gives an earlier one that is alike but not the same. */
  public Optional<String> add(String name) {
    return Optional.ofNullable(firstSpellings.putIfAbsent(merged(name), name))
        .filter(first -> !first.equals(name));
  }

  public int size() {
    return firstSpellings.size();
  }

  /** The name that was added and is alike, if any is. */
  public Optional<String> find(String name) {
    return Optional.ofNullable(firstSpellings.get(merged(name)));
  }

  /** A clause that names both, and shows the code points where they look the same. */
  public static String differ(String one, String other) {
    boolean lookSame =
        Normalizer.normalize(one, Normalizer.Form.NFC)
            .equals(Normalizer.normalize(other, Normalizer.Form.NFC));
    return lookSame
        ? escaped(one) + " and " + escaped(other) + " differ only in Unicode composition"
        : Messages.quote(one)
            + " and "
            + Messages.quote(other)
            + " differ only in "
            + (one.equalsIgnoreCase(other) ? "letter case" : "case, width or a last point");
  }

  /** As {@link #differ}, with the ways out of an import. It has no last full stop. */
  public static String refusal(String one, String other) {
    return differ(one, other)
        + ". Spell them alike, or pass "
        + Setting.SIMILAR_NAMES.to("merge or keep");
  }

  private static String escaped(String name) {
    return Messages.quote(name)
        + name.codePoints()
            .filter(point -> point > 0x7f)
            .limit(8)
            .mapToObj(point -> String.format(Locale.ROOT, "U+%04X", point))
            .collect(Collectors.joining(" ", " (", ")"));
  }
}
