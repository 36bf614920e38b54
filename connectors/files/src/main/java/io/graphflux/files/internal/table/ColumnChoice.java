package io.graphflux.files.internal.table;

import io.graphflux.files.internal.cell.TableSource;
import io.graphflux.internal.Messages;
import io.graphflux.internal.SettingException;
import java.nio.file.Path;
import java.util.Arrays;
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

  static int[] list(TableSource table, Object setting, String choice) {
    return list(table.path(), table.names(), setting, choice);
  }

  public static int[] list(Path file, List<String> names, Object setting, String choice) {
    if (names.contains(choice)) {
      return new int[] {one(file, names, setting, choice)};
    }
    return Arrays.stream(choice.split(",", -1))
        .flatMapToInt(
            part -> {
              int dots = names.contains(part) ? -1 : part.indexOf("..");
              if (dots < 0) {
                return IntStream.of(one(file, names, setting, part));
              }
              int first = one(file, names, setting, part.substring(0, dots));
              int last = one(file, names, setting, part.substring(dots + 2));
              if (last < first) {
                throw new SettingException(
                    setting + ": the range " + Messages.quote(part) + " runs backwards.");
              }
              return IntStream.rangeClosed(first, last);
            })
        .toArray();
  }

  public static int one(TableSource table, Object setting, String choice) {
    return one(table.path(), table.names(), setting, choice);
  }

  private static int one(Path file, List<String> names, Object setting, String choice) {
    String name = choice.strip();
    int column =
        POSITION.matcher(name).matches()
            ? Integer.parseInt(name) - 1
            : names.contains(name)
                ? names.indexOf(name)
                : IntStream.range(0, names.size())
                    .filter(i -> names.get(i).equalsIgnoreCase(name))
                    .findFirst()
                    .orElse(-1);
    if (column < 0 || column >= names.size()) {
      throw new SettingException(
          String.format(
              "%s: %s has no column %s. Give a position from 1 to %s, or one of: %s.",
              setting, file, Messages.quote(name), names.size(), Messages.list(names)));
    }
    return column;
  }
}
