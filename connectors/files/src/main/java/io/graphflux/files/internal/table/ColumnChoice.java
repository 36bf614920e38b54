package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that an option lists: names, positions from 1, and ranges of either, as {@code
 * 2..9}.
 */
public final class ColumnChoice {
  private static final Pattern POSITION = Pattern.compile("[0-9]{1,9}");

  private ColumnChoice() {}

  /** The names that the choices mention, which can only be in a header. */
  static List<String> namesIn(Stream<@Nullable String> choices) {
    return choices
        .filter(Objects::nonNull)
        .flatMap(Pattern.compile(",|\\.\\.")::splitAsStream)
        .map(String::strip)
        .filter(part -> !part.isEmpty() && !POSITION.matcher(part).matches())
        .toList();
  }

  public static IntStream list(TableSource table, Object setting, String choice) {
    return Stream.of(table.names().contains(choice) ? new String[] {choice} : choice.split(",", -1))
        .flatMapToInt(part -> range(table, setting, part));
  }

  private static IntStream range(TableSource table, Object setting, String part) {
    String[] ends = part.split("\\.\\.", table.names().contains(part) ? 1 : 2);
    int first = one(table, setting, ends[0]);
    int last = one(table, setting, ends[ends.length - 1]);
    if (last < first) {
      throw new SettingException(
          setting + ": the range " + Messages.quote(part) + " runs backwards.");
    }
    return IntStream.rangeClosed(first, last);
  }

  public static int one(TableSource table, Object setting, String choice) {
    List<String> names = table.names();
    String name = choice.strip();
    String spelt =
        names.contains(name)
            ? name
            : names.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
    int column =
        POSITION.matcher(name).matches() ? Integer.parseInt(name) - 1 : names.indexOf(spelt);
    if (column < 0 || column >= names.size()) {
      throw new SettingException(
          String.format(
              "%s: %s has no column %s. Give a position from 1 to %s, or one of: %s.",
              setting, table.path(), Messages.quote(name), names.size(), Messages.list(names)));
    }
    return column;
  }
}
